package grib2

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// A label is something about a field that is kept as an attribute where a series agrees on it, and as a coordinate
// where it does not.
type label struct {
	name  string
	value func(*Field) any // nil if the field has none
}

const windowLabel = "window"

var labels = func() []label {
	all := []label{
		{windowLabel, func(f *Field) any { return f.Product.Window.Seconds() }},
		{"expver", func(f *Field) any { return unlessEmpty(f.Product.Experiment) }},
		{"dataType", func(f *Field) any { return unlessEmpty(f.dataType()) }},
	}
	for _, name := range labelKeys {
		all = append(all, label{name, func(f *Field) any {
			if value, found := f.Product.keys.get(name); found {
				return value
			}
			return nil
		}})
	}
	return all
}()

func unlessEmpty(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func (l label) text(f *Field) string {
	if value := l.value(f); value != nil {
		return fmt.Sprint(value)
	}
	return "none"
}

func (l label) varies(fields []*Field) bool {
	first := l.value(fields[0])
	return slices.ContainsFunc(fields[1:], func(f *Field) bool { return l.value(f) != first })
}

// cellMethods are CF's names for statistics.
var cellMethods = map[string]string{"avg": "mean", "accum": "sum", "max": "maximum", "min": "minimum", "sd": "standard_deviation"}

// attributes describes what all the series' fields share.
func (s *series) attributes() (all []Attribute) {
	f, parameter := s.fields[0], s.parameter
	add := func(name string, value any) {
		if value != nil && value != "" {
			all = append(all, Attribute{name, value})
		}
	}
	if component := f.Component(); component != "" && f.Grid.RelativeWinds {
		add("comment", "Along the grid's "+component+" axis, which does not point east or north")
		if strings.HasSuffix(parameter.StandardName, "ward_wind") {
			parameter.StandardName = component + "_wind"
		}
	}
	add("long_name", parameter.Name)
	add("units", parameter.Units)
	add("standard_name", parameter.StandardName)
	keys := f.Keys()
	if method := cellMethods[f.StepType()]; method != "" && f.Product.Window != 0 {
		add("cell_methods", "time: "+method)
	}
	for _, name := range []string{
		"paramId", "shortName", "name", "units", "cfVarName", "typeOfLevel", "stepType", "gridType", "numberOfPoints",
		"uvRelativeToGrid", "edition", "centre", "subCentre", "productDefinitionTemplateNumber",
	} {
		add("GRIB_"+name, keys[name])
	}
	for _, key := range f.Product.keys {
		if !positionKeys[key.name] && !isLabelKey[key.name] {
			add("GRIB_"+key.name, keys[key.name])
		}
	}
	for _, label := range labels {
		switch {
		case label.varies(s.fields):
		case label.name != windowLabel:
			add("GRIB_"+label.name, label.value(f))
		case f.Product.Window != 0:
			add("GRIB_windowInSeconds", f.Product.Window.Seconds())
		}
	}
	if level := f.Product.Level; !slices.ContainsFunc(s.fields, func(f *Field) bool { return f.Product.Level.Value != level.Value }) && !math.IsNaN(level.Value) {
		add("GRIB_level", level.Value)
	}
	if len(f.Product.Coefficients) > 0 {
		add("GRIB_pv", f.Product.Coefficients)
	}
	add("GRIB_productDefinitionOctets", f.Product.unknown)
	if f.Product.err != nil {
		add("GRIB_notUnderstood", f.Product.err.Error())
	}
	return all
}
