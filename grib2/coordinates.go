package grib2

import (
	"cmp"
	"math"
	"slices"
	"strings"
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
	integer    bool
	descending bool
}

func (a *fieldAxis) compare(x, y position) int {
	order := cmp.Or(cmp.Compare(x.value, y.value), cmp.Compare(x.bottom, y.bottom))
	if a.descending {
		return -order
	}
	return order
}

func timeAttributes(standardName string) []Attribute {
	return []Attribute{{"standard_name", standardName}, {"units", "seconds since 1970-01-01T00:00:00"}, {"calendar", "proleptic_gregorian"}}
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
	keyAxes = []string{"percentileValue", "directionNumber", "frequencyNumber"}
)

func axesOf(f *Field, levelType string) (axes []*fieldAxis) {
	if f.Product.Member >= 0 {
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
				return position{value: float64(f.keyValues(name)[0])}
			}})
		}
	}
	return axes
}

// levelUnits has, by edition and surface, the units of a level and which way it counts.
var levelUnits = map[[2]int][3]string{
	{2, 20}: {"K"}, {2, 100}: {"hPa", "down", "air_pressure"}, {2, 102}: {"m", "up", "altitude"}, {2, 103}: {"m", "up", "height"},
	{2, 104}: {"1", "down"}, {2, 105}: {"1"}, {2, 106}: {"m", "down", "depth"}, {2, 107}: {"K", "up"}, {2, 108}: {"Pa", "up"},
	{2, 109}: {"K m2 kg-1 s-1"}, {2, 160}: {"m", "down", "depth"},
	{1, 100}: {"hPa", "down", "air_pressure"}, {1, 101}: {"kPa", "down", "air_pressure"}, {1, 103}: {"m", "up", "altitude"},
	{1, 104}: {"hm", "up", "altitude"}, {1, 105}: {"m", "up", "height"}, {1, 106}: {"hm", "up", "height"}, {1, 109}: {"1"},
	{1, 111}: {"cm", "down", "depth"}, {1, 112}: {"cm", "down", "depth"}, {1, 113}: {"K", "up"}, {1, 116}: {"hPa", "up"},
	{1, 160}: {"m", "down", "depth"}, {1, 210}: {"Pa", "down", "air_pressure"},
}

func levelAxis(f *Field, levelType string) *fieldAxis {
	axis := &fieldAxis{name: levelType, attributes: []Attribute{{"long_name", levelType}}, position: func(f *Field) position {
		level := f.Product.Level
		return position{orZero(level.Value), orZero(level.Bottom), !math.IsNaN(level.Bottom)}
	}}
	known := levelUnits[[2]int{f.Edition, f.Product.Level.Surface}]
	for i, name := range []string{"units", "positive", "standard_name"} {
		if known[i] != "" {
			axis.attributes = append(axis.attributes, Attribute{name, known[i]})
		}
	}
	axis.descending = known[2] == "air_pressure"
	return axis
}

// extent is the positions that a series has along an axis. A single one makes a scalar coordinate.
type extent struct {
	axis   *fieldAxis
	values []position

	name      string
	users     int
	auxiliary []string // its coordinates that a variable has to name
}

func (e *extent) dimensions() []Dimension {
	if len(e.values) == 1 {
		return nil
	}
	return []Dimension{{e.name, len(e.values)}}
}

func (e *extent) weight() int {
	if len(e.values) == 1 {
		return 0
	}
	return e.users
}

func mapped[T any](items []T, number func(T) float64) []float64 {
	numbers := make([]float64, len(items))
	for i, item := range items {
		numbers[i] = number(item)
	}
	return numbers
}

// describeExtent adds the coordinates of positions. A layer has its top as its value, and its bottom beside it.
func (b *builder) describeExtent(name string, axis *fieldAxis, dimensions []Dimension, positions []position) (auxiliary []string) {
	values := mapped(positions, func(p position) float64 { return p.value })
	if slices.ContainsFunc(positions, func(p position) bool { return p.layer }) {
		bottoms := mapped(positions, func(p position) float64 { return p.bottom })
		auxiliary = append(auxiliary, b.add(&Coordinate{Name: b.claim(name + "_bottom"), Dimensions: dimensions, Values: bottoms}))
		if len(slices.Compact(slices.Clone(values))) < len(values) {
			name = b.claim(name + "_top") // an index must not repeat
		}
	}
	b.add(&Coordinate{name, dimensions, axis.attributes, axis.integer, values})
	if len(dimensions) == 0 || dimensions[0].Name != name {
		auxiliary = append(auxiliary, name)
	}
	return auxiliary
}

// describeSeries returns a series' dimensions before the grid's and its auxiliary coordinates, and adds those that
// only it has.
func (b *builder) describeSeries(s *series) (dimensions []Dimension, coordinates []string) {
	if s.flat {
		dimensions = []Dimension{{b.claim(s.name + "_field"), len(s.cells)}}
	}
	for i, e := range s.extents {
		if s.flat {
			positions := make([]position, len(s.cells))
			for j, f := range s.cells {
				positions[j] = e.axis.position(f)
			}
			coordinates = append(coordinates, b.describeExtent(b.claim(e.axis.name+"_"+s.name), e.axis, dimensions, positions)...)
			continue
		}
		dimensions, coordinates = append(dimensions, e.dimensions()...), append(coordinates, e.auxiliary...)
		if e.axis == stepAxis {
			coordinates = append(coordinates, b.validTime(s.extents[i-1], e))
		}
	}
	for _, label := range labels {
		if label.varies(s.fields) {
			coordinates = append(coordinates, b.describeLabel(s, label, dimensions))
		}
	}
	return dimensions, coordinates
}

func (b *builder) validTime(times, steps *extent) string {
	pair := [2]*extent{times, steps}
	if b.validTimes[pair] == "" {
		c := &Coordinate{Name: "valid_time", Dimensions: append(times.dimensions(), steps.dimensions()...), Attributes: timeAttributes("time"), Integer: true}
		if suffix := cmp.Or(strings.TrimPrefix(steps.name, "step"), strings.TrimPrefix(times.name, "time")); suffix != "" {
			c.Name = b.claim(c.Name + suffix)
		}
		for _, time := range times.values {
			c.Values = append(c.Values, mapped(steps.values, func(step position) float64 { return time.value + step.value })...)
		}
		b.validTimes[pair] = b.add(c)
	}
	return b.validTimes[pair]
}

// describeLabel adds a coordinate for a label that varies: along one dimension if that decides it, or else along all.
// Texts are numbered, with CF's flags to say which is which; -1 stands for no value.
func (b *builder) describeLabel(s *series, l label, dimensions []Dimension) string {
	c := &Coordinate{Name: b.claim(s.name + "_" + l.name), Dimensions: dimensions, Integer: true, Attributes: []Attribute{{"long_name", l.name}}}
	var texts []string
	c.Values = mapped(s.cells, func(f *Field) float64 {
		if f == nil {
			return -1
		}
		switch value := l.value(f).(type) {
		case int:
			return float64(value)
		case float64:
			return value
		case string:
			if !slices.Contains(texts, value) {
				texts = append(texts, value)
			}
			return float64(slices.Index(texts, value))
		}
		return -1
	})
	if l.name == windowLabel {
		c.Attributes = durationAttributes(Attribute{"long_name", "length of the window that ends at the step"})
	}
	if texts != nil {
		numbers := mapped(texts, func(text string) float64 { return float64(slices.Index(texts, text)) })
		c.Integer, c.Attributes = false, append(c.Attributes, Attribute{"flag_values", numbers}, Attribute{"flag_meanings", strings.Join(texts, " ")})
	}
	stride := len(s.cells)
	for _, dimension := range dimensions {
		stride /= dimension.Size
		if values := alongOne(s.cells, c.Values, stride, dimension.Size); values != nil {
			c.Dimensions, c.Values = []Dimension{dimension}, values
			break
		}
	}
	c.Dimensions = slices.Clone(c.Dimensions)
	return b.add(c)
}

// alongOne returns the cells' values along one dimension, or nil if they vary along another too.
func alongOne(cells []*Field, values []float64, stride, size int) []float64 {
	along, seen := make([]float64, size), make([]bool, size)
	for i, value := range values {
		if cells[i] == nil {
			continue
		}
		index := i / stride % size
		if seen[index] && along[index] != value {
			return nil
		}
		along[index], seen[index] = value, true
	}
	return along
}
