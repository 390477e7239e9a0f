package grib2

import (
	"cmp"
	"math"
)

// position is a place along an axis. Only a layer has a second number.
type position struct {
	value, bottom float64
	layer         bool
}

// fieldAxis is a way in which the fields of a variable differ.
type fieldAxis struct {
	name       string
	attributes []Attribute
	position   func(*Field) position
	integer    bool // its values are whole numbers
	descending bool // as pressure is, so that the lowest level comes first
}

func (a *fieldAxis) compare(x, y position) int {
	order := cmp.Or(cmp.Compare(x.value, y.value), cmp.Compare(x.bottom, y.bottom))
	if a.descending {
		return -order
	}
	return order
}

func timeAttributes(standardName string) []Attribute {
	return []Attribute{
		{"standard_name", standardName},
		{"units", "seconds since 1970-01-01T00:00:00"},
		{"calendar", "proleptic_gregorian"},
	}
}

// durationAttributes has the attribute by which xarray tells a duration.
func durationAttributes(name Attribute) []Attribute {
	return []Attribute{name, {"units", "seconds"}, {"dtype", "timedelta64[ns]"}}
}

var (
	memberAxis = &fieldAxis{
		name: "number", integer: true, attributes: []Attribute{{"standard_name", "realization"}, {"units", "1"}},
		position: func(f *Field) position { return position{value: float64(f.Product.Member)} },
	}
	timeAxis = &fieldAxis{
		name: "time", integer: true, attributes: timeAttributes("forecast_reference_time"),
		position: func(f *Field) position { return position{value: float64(f.ReferenceTime.Unix())} },
	}
	stepAxis = &fieldAxis{
		name: "step", integer: true, attributes: durationAttributes(Attribute{"standard_name", "forecast_period"}),
		position: func(f *Field) position { return position{value: f.Product.Step.Seconds()} },
	}
	// keyAxes are the keys whose values make an axis.
	keyAxes = []string{"percentileValue", "directionNumber", "frequencyNumber"}
)

// axesOf returns the axes of a field's variable, in the order of its dimensions.
func axesOf(f *Field, levelType string) (axes []*fieldAxis) {
	if f.Product.Member != noMember {
		axes = append(axes, memberAxis)
	}
	if f.dated() {
		axes = append(axes, timeAxis)
	}
	if f.Product.err == nil {
		axes = append(axes, stepAxis)
	}
	if f.Product.unknown == "" {
		axes = append(axes, levelAxis(f, levelType))
	}
	for _, name := range keyAxes {
		if f.Product.keys.has(name) {
			axes = append(axes, &fieldAxis{name: name, integer: true, position: func(f *Field) position {
				return position{value: float64(f.Product.keys.number(name))}
			}})
		}
	}
	return axes
}

// levelMeaning is CF's attributes of a kind of level.
type levelMeaning struct {
	units, positive, standardName string
}

var (
	pressureLevel = levelMeaning{"hPa", "down", "air_pressure"}
	altitudeLevel = levelMeaning{"m", "up", "altitude"}
	heightLevel   = levelMeaning{"m", "up", "height"}
	depthLevel    = levelMeaning{"m", "down", "depth"}
	thetaLevel    = levelMeaning{"K", "up", ""}
	modelLevel    = levelMeaning{"1", "", ""}
)

func (m levelMeaning) in(units string) levelMeaning {
	m.units = units
	return m
}

// levelMeanings is by edition, and then by edition 1's table 3 or edition 2's table 4.5.
var levelMeanings = map[int]map[int]levelMeaning{
	1: {
		100: pressureLevel, 101: pressureLevel.in("kPa"), 103: altitudeLevel, 104: altitudeLevel.in("hm"),
		105: heightLevel, 106: heightLevel.in("hm"), 109: modelLevel, 111: depthLevel.in("cm"),
		112: depthLevel.in("cm"), 113: thetaLevel, 116: {"hPa", "up", ""}, 160: depthLevel, 210: pressureLevel.in("Pa"),
	},
	2: {
		20: {"K", "", ""}, 100: pressureLevel, 102: altitudeLevel, 103: heightLevel, 104: {"1", "down", ""},
		105: modelLevel, 106: depthLevel, 107: thetaLevel, 108: {"Pa", "up", ""}, 109: {"K m2 kg-1 s-1", "", ""},
		160: depthLevel,
	},
}

func levelAxis(f *Field, levelType string) *fieldAxis {
	meaning := levelMeanings[f.Edition][f.Product.Level.Surface]
	attributes := attributeList{{"long_name", levelType}}
	attributes.add("units", meaning.units)
	attributes.add("positive", meaning.positive)
	attributes.add("standard_name", meaning.standardName)
	return &fieldAxis{
		name:       levelType,
		attributes: attributes,
		descending: meaning.standardName == pressureLevel.standardName,
		position: func(f *Field) position {
			level := f.Product.Level
			return position{orZero(level.Value), orZero(level.Bottom), !math.IsNaN(level.Bottom)}
		},
	}
}
