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
	Name, Units  string
	StandardName string // CF's, if there is one
}

// Parameter looks up what the field holds.
func (f *Field) Parameter() Parameter {
	numbers := f.keyValues("discipline", "parameterCategory", "parameterNumber")
	if f.Edition == 1 {
		numbers = f.keyValues("table2Version", "indicatorOfParameter")
	}
	found := f.findName(names.Parameter, numbers...)
	if found == "" {
		found = f.findName(names.LegacyParameter, numbers...)
	}
	columns := strings.Split(found+"\t\t\t", "\t")
	p := Parameter{ShortName: columns[1], Units: columns[2], Name: columns[3], StandardName: f.findName(names.StandardName, numbers...)}
	p.ID, _ = strconv.Atoi(columns[0])
	if p.ShortName == "" || p.ShortName == "~" || p.ShortName == "unknown" {
		p.ShortName = "param_" + strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", "_")
		p.Name = cmp.Or(p.Name, fmt.Sprintf("Parameter %v of centre %d", numbers, f.Centre))
	}
	p.VariableName = identifier(cmp.Or(f.findName(names.VariableName, numbers...), p.ShortName))
	return p
}

// identifier makes a name fit for a variable. As in ecCodes, one that starts with a digit gets a p before it.
func identifier(name string) string {
	name = strings.Map(func(r rune) rune {
		if r != '-' && printable([]byte(string(r))) == "" {
			return '_'
		}
		return r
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

// statistics is code table 4.10.
var statistics = map[int]string{
	0: "avg", 1: "accum", 2: "max", 3: "min", 4: "diff", 5: "rms", 6: "sd", 7: "cov", 8: "sdiff", 9: "ratio",
	10: "stdanom", 11: "sum", 100: "severity", 101: "mode", 102: "index", 255: "instant",
}

// StepType returns the statistic over the field's window, such as accum, avg or max; or instant.
func (f *Field) StepType() string {
	if indicator, found := f.Product.keys.get("timeRangeIndicator"); found {
		return cmp.Or(f.findName(names.StepType, indicator), fmt.Sprint("range", indicator))
	}
	if code, found := f.Product.keys.get("typeOfStatisticalProcessing"); found {
		return cmp.Or(statistics[code], fmt.Sprint("statistic", code))
	}
	return "instant"
}

// dataSets have names of their own, by code table 1.3.
var dataSets = map[int]string{4: "tigge", 5: "tigge", 6: "s2s", 7: "s2s", 8: "uerra", 9: "uerra"}

// findName tries the names of the field's data set or centre, and then ECMWF's.
func (f *Field) findName(concept names.Concept, selector ...int) string {
	query := names.Query{Edition: f.Edition, Missing: missingKey, Key: f.namingKey}
	status, _ := f.Product.keys.get("productionStatusOfProcessedData")
	if name := query.Find(concept, cmp.Or(dataSets[status], strconv.Itoa(f.Centre)), selector...); name != "" || f.Centre == centreECMWF && dataSets[status] == "" {
		return name
	}
	return query.Find(concept, strconv.Itoa(centreECMWF), selector...)
}

// impliedBy has, for ecCodes' kinds of template, the key that only such templates have.
var impliedBy = map[string]string{"is_aerosol": "aerosolType", "is_aerosol_optical": "typeOfWavelengthInterval", "is_chemical": "constituentType"}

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
		const lastOldVersion = 33
		version, _ := keys.get("tablesVersion")
		status, _ := keys.get("productionStatusOfProcessedData")
		renamed := f.Centre == centreECMWF || f.SubCentre == centreECMWF || dataSets[status] != ""
		if renamed && (version <= lastOldVersion || f.findName(names.Era, version) == "0") {
			return 0, true
		}
		return 1, true
	case strings.HasPrefix(name, "is_"):
		return 1, keys.has(impliedBy[name])
	}
	return keys.get(name)
}
