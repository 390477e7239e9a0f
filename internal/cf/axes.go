package cf

import (
	"path"
	"slices"
	"strings"
)

// verticalNames are the usual names of a vertical dimension that has no coordinate to say so.
var verticalNames = []string{
	"lev", "level", "levels", "plev", "ilev", "pressure", "pressure_level", "model_level", "model_level_number",
	"isobaric", "isobaricinhpa", "isobaricinpa", "hybrid", "height", "altitude", "depth", "z", "bottom_top",
	"bottom_top_stag", "nvertlevels", "sigma", "s_rho", "s_w", "soil_layers_stag", "num_metgrid_levels",
}

var pressureUnits = []string{"pa", "hpa", "mb", "mbar", "millibar", "millibars", "bar", "dbar", "decibar", "atm"}

func (v Variable) isPressure() bool { return slices.Contains(pressureUnits, v.word("units")) }

func (v Variable) isVertical() bool {
	// Files from the Climate Data Store give latitude and longitude the attribute "positive" too.
	if v.word("axis") == "x" || v.word("axis") == "y" || v.isPlace() {
		return false
	}
	return v.word("axis") == "z" || v.word("positive") != "" || v.isPressure()
}

func (v Variable) isTime() bool { return strings.Contains(v.word("units"), " since ") }

// coordinateIs reports whether one of v's dimensions has a coordinate variable that passes a test.
func (d Dataset) coordinateIs(v Variable, dim string, test func(Variable) bool) bool {
	return slices.ContainsFunc(d.find(v, dim), func(c Variable) bool { return c.isCoordinate() && test(c) })
}

// VerticalAxis returns the index of v's vertical dimension, or -1. Its coordinate decides, or failing that its name.
func (d Dataset) VerticalAxis(v Variable) int {
	axis := slices.IndexFunc(v.Dims, func(dim string) bool { return d.coordinateIs(v, dim, Variable.isVertical) })
	if axis >= 0 {
		return axis
	}
	return slices.IndexFunc(v.Dims, func(dim string) bool {
		return slices.Contains(verticalNames, strings.ToLower(path.Base(dim)))
	})
}

// LevelKind says what a variable's levels are, in the words of the published requirements.
type LevelKind string

// The kinds of level.
const (
	PressureLevels LevelKind = "pressure"
	SingleLevel    LevelKind = "single"
	OtherLevels    LevelKind = ""
)

// LevelKind returns the kind of v's levels. A field on one pressure level has that level as a scalar coordinate.
func (d Dataset) LevelKind(v Variable) LevelKind {
	if strings.HasPrefix(v.Text["GRIB_typeOfLevel"], "isobaric") {
		return PressureLevels
	}
	for _, name := range slices.Concat(v.Dims, strings.Fields(v.Text["coordinates"])) {
		if slices.ContainsFunc(d.find(v, name), Variable.isPressure) {
			return PressureLevels
		}
	}
	if axis := d.VerticalAxis(v); axis < 0 || v.Shape[axis] == 1 {
		return SingleLevel
	}
	return OtherLevels
}
