// Package units converts between the units that weather data comes in, as CF, ecCodes and models spell them.
//
// It reads products of powers, such as "kg m-2", "m s**-1" and "W/m^2". Whatever it does not know, it refuses.
package units

import (
	"math"
	"strconv"
	"strings"
)

// dimensions holds the powers of length, mass, time, temperature and angle.
type dimensions [5]int

// unit is scale * base + offset, where base is the SI unit of its dimensions.
type unit struct {
	scale, offset float64
	dimensions    dimensions
}

var (
	length      = dimensions{1, 0, 0, 0, 0}
	mass        = dimensions{0, 1, 0, 0, 0}
	duration    = dimensions{0, 0, 1, 0, 0}
	temperature = dimensions{0, 0, 0, 1, 0}
	angle       = dimensions{0, 0, 0, 0, 1}
	pressure    = dimensions{-1, 1, -2, 0, 0}
	energy      = dimensions{2, 1, -2, 0, 0}
)

const (
	zeroCelsius  = 273.15
	waterDensity = 1000
)

// known lists each unit with its spellings, in lower case and with "_" for a blank.
var known = []struct {
	spellings string
	unit      unit
}{
	{"1 - ~ (0_-_1) (0-1) 0-1 fraction proportion dimensionless unitless numeric none", unit{scale: 1}},
	{"% percent", unit{scale: 0.01}},
	{"m meter meters metre metres m_of_water_equivalent m_of_water", unit{1, 0, length}},
	{"km", unit{1e3, 0, length}},
	{"cm", unit{1e-2, 0, length}},
	{"mm", unit{1e-3, 0, length}},
	{"kg kilogram", unit{1, 0, mass}},
	{"g gram", unit{1e-3, 0, mass}},
	{"s sec second seconds", unit{1, 0, duration}},
	{"min minute minutes", unit{60, 0, duration}},
	{"h hr hour hours", unit{3600, 0, duration}},
	{"d day days", unit{86400, 0, duration}},
	{"k kelvin degk deg_k degree_k degrees_k degree_kelvin degrees_kelvin", unit{1, 0, temperature}},
	{"c °c celsius degc deg_c degree_c degrees_c degree_celsius degrees_celsius", unit{1, zeroCelsius, temperature}},
	{"°f degf deg_f degree_f degrees_f fahrenheit", unit{5.0 / 9, zeroCelsius - 32*5.0/9, temperature}},
	{"rad radian radians", unit{1, 0, angle}},
	{"deg degree degrees degree_true degrees_true", unit{math.Pi / 180, 0, angle}},
	{"pa pascal pascals", unit{1, 0, pressure}},
	{"hpa mb mbar millibar millibars", unit{100, 0, pressure}},
	{"kpa", unit{1e3, 0, pressure}},
	{"j joule", unit{1, 0, energy}},
	{"kj", unit{1e3, 0, energy}},
	{"w watt", unit{1, 0, dimensions{2, 1, -3, 0, 0}}},
	{"n newton", unit{1, 0, dimensions{1, 1, -2, 0, 0}}},
	{"kt knot knots", unit{1852.0 / 3600, 0, dimensions{1, 0, -1, 0, 0}}},
	{"pvu", unit{1e-6, 0, dimensions{2, -1, -1, 1, 0}}},
}

func lookUp(spelling string) (unit, bool) {
	for _, entry := range known {
		if strings.Contains(" "+entry.spellings+" ", " "+spelling+" ") {
			return entry.unit, true
		}
	}
	return unit{}, false
}

// separators drops the signs before a power, and puts blanks between factors.
var separators = strings.NewReplacer("**", "", "^", "", "*", " ", ".", " ", "/", " /")

func parse(text string) (unit, bool) {
	text = strings.ToLower(strings.Trim(text, " \x00"))
	whole, found := lookUp(strings.ReplaceAll(text, " ", "_"))
	if found {
		return whole, true
	}
	product := unit{scale: 1}
	for factor := range strings.FieldsSeq(strings.ReplaceAll(separators.Replace(text), "/ ", "/")) {
		u, power, found := parseFactor(factor)
		if !found {
			return unit{}, false
		}
		product.scale *= math.Pow(u.scale, float64(power))
		for i := range product.dimensions {
			product.dimensions[i] += power * u.dimensions[i]
		}
	}
	return product, true
}

// parseFactor reads a unit with its power, such as "s-1" or "/m2".
func parseFactor(factor string) (u unit, power int, found bool) {
	factor, divides := strings.CutPrefix(factor, "/")
	name, power := strings.TrimRight(factor, "+-0123456789"), 1
	if name != "" && name != factor {
		var err error
		power, err = strconv.Atoi(factor[len(name):])
		if err != nil {
			return unit{}, 0, false
		}
		factor = name
	}
	if divides {
		power = -power
	}
	u, found = lookUp(factor)
	return u, power, found
}

// Conversion takes a value x to x * Scale + Offset.
type Conversion struct{ Scale, Offset float64 }

// Between returns the conversion from one unit to another, if both are known and measure the same thing.
// If ofWater is set, a depth in from may also become a mass per area.
func Between(from, to string, ofWater bool) (c Conversion, convertible bool) {
	source, sourceKnown := parse(from)
	target, targetKnown := parse(to)
	massPerArea := dimensions{-2, 1, 0, 0, 0}
	if ofWater && source.dimensions == length && target.dimensions == massPerArea {
		source.scale *= waterDensity
		source.dimensions = massPerArea
	}
	if !sourceKnown || !targetKnown || source.dimensions != target.dimensions {
		return Conversion{}, false
	}
	return Conversion{source.scale / target.scale, (source.offset - target.offset) / target.scale}, true
}
