package grib2

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/gridpress/gridpress/grib2/internal/names"
)

// Parameter is the quantity in a field, named as ecCodes and cfgrib name it. One that they do not know is named after
// its numbers, such as param_209_9_0, and has no ID or units.
type Parameter struct {
	ID           int    // in ECMWF's parameter database
	ShortName    string // such as 2t
	VariableName string // such as t2m
	Name         string
	Units        string // of the values: a probability of a temperature has % and not K
	StandardName string // CF's, if there is one and the values are the quantity itself

	derivation string // how the values are derived from the quantity, such as "probability"; usually empty
	baseUnits  string // of the quantity itself, where the values have others
}

// parameterNumbers returns the numbers that stand for the field's quantity in its edition.
func (f *Field) parameterNumbers() []int {
	keys := f.Product.keys
	if f.Edition == 1 {
		return []int{keys.number("table2Version"), keys.number("indicatorOfParameter")}
	}
	return []int{keys.number("discipline"), keys.number("parameterCategory"), keys.number("parameterNumber")}
}

// Parameter looks up what the field holds.
func (f *Field) Parameter() Parameter {
	numbers := f.parameterNumbers()
	found := f.findName(names.Parameter, numbers...)
	if found == "" {
		found = f.findName(names.LegacyParameter, numbers...)
	}
	columns := strings.Split(found+"\t\t\t", "\t")
	p := Parameter{ShortName: columns[1], Units: columns[2], Name: columns[3]}
	p.ID, _ = strconv.Atoi(columns[0]) // stays 0 for an unknown parameter
	p.StandardName = f.findName(names.StandardName, numbers...)
	if p.ShortName == "" || p.ShortName == "~" || p.ShortName == "unknown" {
		p.ShortName = "param"
		for _, number := range numbers {
			p.ShortName += "_" + strconv.Itoa(number)
		}
		p.Name = cmp.Or(p.Name, fmt.Sprintf("Parameter %v of centre %d", numbers, f.Centre))
	}
	p.VariableName = identifier(cmp.Or(f.findName(names.VariableName, numbers...), p.ShortName))
	if how, found := f.derivation(); found {
		p.derive(how)
	}
	return p
}

// identifier makes a name fit for a variable. As in ecCodes, one that starts with a digit gets a p before it.
func identifier(name string) string {
	name = strings.Map(func(r rune) rune {
		if r == '-' || isLetterOrDigit(r) {
			return r
		}
		return '_'
	}, name)
	if name[0] <= '9' {
		return "p" + name
	}
	return name
}

// LevelType returns what ecCodes calls the field's kind of level, such as isobaricInhPa, or a name from its numbers.
func (f *Field) LevelType() string {
	surface := f.Product.Level.Surface
	if name := f.findName(names.LevelType, surface); name != "" {
		return identifier(name)
	}
	if second, found := f.Product.keys.get("typeOfSecondFixedSurface"); found && second != noSurface {
		return fmt.Sprintf("layer_%d_%d", surface, second)
	}
	return fmt.Sprint("level_", surface)
}

const instant = "instant"

// statistics is code table 4.10.
var statistics = map[int]string{
	0: "avg", 1: "accum", 2: "max", 3: "min", 4: "diff", 5: "rms", 6: "sd", 7: "cov", 8: "sdiff", 9: "ratio",
	10: "stdanom", 11: "sum", 100: "severity", 101: "mode", 102: "index", 255: instant,
}

// StepType returns the statistic over the field's window, such as accum, avg or max; or instant.
func (f *Field) StepType() string {
	if indicator, found := f.Product.keys.get("timeRangeIndicator"); found {
		if indicator == rangeAverageBefore || indicator == rangeAverageAround { // ecCodes has no name for these
			return "avg"
		}
		return cmp.Or(f.findName(names.StepType, indicator), fmt.Sprint("range", indicator))
	}
	if code, found := f.Product.keys.get("typeOfStatisticalProcessing"); found {
		return cmp.Or(statistics[code], fmt.Sprint("statistic", code))
	}
	return instant
}

// dataSets have names of their own, by code table 1.3.
var dataSets = map[int]string{4: "tigge", 5: "tigge", 6: "s2s", 7: "s2s", 8: "uerra", 9: "uerra"}

func (f *Field) dataSet() string {
	return dataSets[f.Product.keys.number("productionStatusOfProcessedData")]
}

// findName tries the names of the field's data set or centre, and then ECMWF's.
func (f *Field) findName(concept names.Concept, selector ...int) string {
	query := names.Query{Edition: f.Edition, Missing: missingKey, Key: f.namingKey}
	own := cmp.Or(f.dataSet(), strconv.Itoa(f.Centre))
	ecmwf := strconv.Itoa(centreECMWF)
	name := query.Find(concept, own, selector...)
	if name == "" && own != ecmwf {
		return query.Find(concept, ecmwf, selector...)
	}
	return name
}

// impliedBy has, for ecCodes' kinds of template, the key that only such templates have.
var impliedBy = map[string]string{
	"is_aerosol":         "aerosolType",
	"is_aerosol_optical": "typeOfWavelengthInterval",
	"is_chemical":        "constituentType",
}

// namingKey adds to the field's keys those that ecCodes derives for its rules.
func (f *Field) namingKey(name string) (int, bool) {
	keys := f.Product.keys
	switch {
	case name == "centre":
		return f.Centre, true
	case name == "gridDefinitionTemplateNumber":
		return f.Grid.Template, true
	case name == "numberOfGridInReference":
		return f.Grid.reference, f.Grid.reference != 0
	case (name == "topLevel" || name == "bottomLevel") && !keys.has(name):
		return keys.get("level")
	case name == "era":
		return f.namingEra(), true
	case strings.HasPrefix(name, "is_"):
		return 1, keys.has(impliedBy[name])
	}
	return keys.get(name)
}

// namingEra returns 0 for a field that keeps the names from before ECMWF renamed its parameters, and otherwise 1.
func (f *Field) namingEra() int {
	const lastOldVersion = 33
	version := f.Product.keys.number("tablesVersion")
	affected := f.fromECMWF() || f.dataSet() != ""
	if affected && (version <= lastOldVersion || f.findName(names.Era, version) == "0") {
		return 0
	}
	return 1
}
