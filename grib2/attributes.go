package grib2

import (
	"math"
	"slices"
	"strings"
)

// cellMethods are CF's names for statistics.
var cellMethods = map[string]string{
	"avg": "mean", "accum": "sum", "max": "maximum", "min": "minimum", "sd": "standard_deviation",
}

// commonKeys are the keys that every variable has as attributes, beside those of its template.
var commonKeys = []string{
	"paramId", "shortName", "name", "units", "parameterUnits", "cfVarName", "typeOfLevel", "stepType", "gridType",
	"numberOfPoints", "uvRelativeToGrid", "edition", "centre", "subCentre", "productDefinitionTemplateNumber",
}

type attributeList []Attribute

// add leaves out a value that is nil or an empty text.
func (l *attributeList) add(name string, value any) {
	if value != nil && value != "" {
		*l = append(*l, Attribute{name, value})
	}
}

// attributes describes what all the series' fields share: first in CF's terms, and then by GRIB's keys.
func (s *series) attributes() []Attribute {
	f, all := s.fields[0], s.cfAttributes()
	keys := f.Keys()
	for _, name := range commonKeys {
		all.add("GRIB_"+name, keys[name])
	}
	for _, key := range f.Product.keys {
		if isIdentityKey(key.name) {
			all.add("GRIB_"+key.name, keys[key.name])
		}
	}
	for _, label := range labels {
		if !s.hasCoordinate(label) {
			all.add("GRIB_"+label.name, label.value(f))
		}
	}
	level := f.Product.Level.Value
	onOtherLevel := func(f *Field) bool { return f.Product.Level.Value != level }
	if !math.IsNaN(level) && !slices.ContainsFunc(s.fields, onOtherLevel) {
		all.add("GRIB_level", level)
	}
	if len(f.Product.Coefficients) > 0 {
		all.add("GRIB_pv", f.Product.Coefficients)
	}
	if !s.unread.blank() || s.split != "" {
		all.add("GRIB_otherOctets", s.unread.text())
	}
	all.add("GRIB_productDefinitionOctets", f.Product.unknown)
	if f.Product.err != nil {
		all.add("GRIB_notUnderstood", f.Product.err.Error())
	}
	return all
}

func (s *series) cfAttributes() (all attributeList) {
	f, parameter := s.fields[0], s.parameter
	if component := f.Component(); component != "" && f.Grid.RelativeWinds {
		all.add("comment", "Along the grid's "+component+" axis, which does not point east or north")
		if strings.HasSuffix(parameter.StandardName, "ward_wind") {
			parameter.StandardName = component + "_wind"
		}
	}
	if parameter.derivation != "" {
		parameter.Name += " (" + parameter.derivation + ")"
	}
	all.add("long_name", parameter.Name)
	all.add("units", parameter.Units)
	all.add("standard_name", parameter.StandardName)
	// A probability that a sum passes a threshold is not itself a sum.
	how, _ := f.derivation()
	if method := cellMethods[f.StepType()]; method != "" && f.Product.Window != 0 && how != asProbability {
		all.add("cell_methods", "time: "+method)
	}
	return all
}
