package grib2

import (
	"cmp"
	"slices"
	"strings"
)

// extent is the positions that a series has along an axis. A single one usually makes a scalar coordinate.
type extent struct {
	axis        *fieldAxis
	values      []position
	isDimension bool

	name      string
	users     int      // how many series share it
	auxiliary []string // its coordinates that a variable has to name
}

func newExtent(axis *fieldAxis, fields []*Field) *extent {
	values := mapped(fields, axis.position)
	slices.SortFunc(values, axis.compare)
	values = slices.CompactFunc(values, func(a, b position) bool { return axis.compare(a, b) == 0 })
	return &extent{axis: axis, values: slices.Clone(values), isDimension: len(values) > 1}
}

func (e *extent) dimensions() []Dimension {
	if !e.isDimension {
		return nil
	}
	return []Dimension{{e.name, len(e.values)}}
}

// weight is the extent's claim to the plain name of its axis.
func (e *extent) weight() int {
	if !e.isDimension {
		return 0
	}
	return e.users
}

func mapped[From, To any](items []From, convert func(From) To) []To {
	results := make([]To, len(items))
	for i, item := range items {
		results[i] = convert(item)
	}
	return results
}

// describeExtent adds the coordinates of positions, and returns those that are not a dimension's own. A layer has its
// top as its value, and its bottom beside it.
func (b *builder) describeExtent(name string, axis *fieldAxis, dimensions []Dimension, positions []position) []string {
	var auxiliary []string
	values := mapped(positions, func(p position) float64 { return p.value })
	if slices.ContainsFunc(positions, func(p position) bool { return p.layer }) {
		bottom := &Coordinate{Name: b.claim(name + "_bottom"), Dimensions: dimensions}
		bottom.Values = mapped(positions, func(p position) float64 { return p.bottom })
		auxiliary = append(auxiliary, b.add(bottom))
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
			name := b.claim(e.axis.name + "_" + s.name)
			positions := mapped(s.cells, e.axis.position)
			coordinates = append(coordinates, b.describeExtent(name, e.axis, dimensions, positions)...)
			continue
		}
		dimensions = append(dimensions, e.dimensions()...)
		coordinates = append(coordinates, e.auxiliary...)
		if e.axis == stepAxis { // which always comes straight after the time
			coordinates = append(coordinates, b.validTime(s.extents[i-1], e))
		}
	}
	for _, label := range s.varying {
		coordinates = append(coordinates, b.describeLabel(s, label, dimensions))
	}
	return dimensions, coordinates
}

// validTime returns the name of the coordinate that sums times and steps, and adds it if it is new.
func (b *builder) validTime(times, steps *extent) string {
	pair := [2]*extent{times, steps}
	if name, found := b.validTimes[pair]; found {
		return name
	}
	c := &Coordinate{
		Name:       "valid_time",
		Dimensions: append(times.dimensions(), steps.dimensions()...),
		Attributes: timeAttributes("time"),
		Integer:    true,
	}
	suffix := cmp.Or(strings.TrimPrefix(steps.name, stepAxis.name), strings.TrimPrefix(times.name, timeAxis.name))
	if suffix != "" {
		c.Name = b.claim(c.Name + suffix)
	}
	for _, time := range times.values {
		for _, step := range steps.values {
			c.Values = append(c.Values, time.value+step.value)
		}
	}
	b.validTimes[pair] = b.add(c)
	return c.Name
}

// noLabel is the value of a label's coordinate where there is no field, or the field lacks the label.
const noLabel = -1

// describeLabel adds the coordinate of a label. Texts are numbered, with CF's flags to say which is which.
func (b *builder) describeLabel(s *series, l label, dimensions []Dimension) string {
	c := &Coordinate{Name: b.claim(s.name + "_" + l.name), Integer: true}
	c.Attributes = []Attribute{{"long_name", l.name}}
	var texts []string
	var numbers []float64
	numberOf := map[string]float64{}
	values := mapped(s.cells, func(f *Field) float64 {
		if f == nil {
			return noLabel
		}
		switch value := l.value(f).(type) {
		case int:
			return float64(value)
		case float64:
			return value
		case string:
			if _, found := numberOf[value]; !found {
				numberOf[value] = float64(len(texts))
				texts = append(texts, value)
				numbers = append(numbers, numberOf[value])
			}
			return numberOf[value]
		}
		return noLabel
	})
	c.Dimensions, c.Values = dimensions, values
	if !s.alongTime {
		c.Dimensions, c.Values = fewestDimensions(s.cells, values, dimensions)
	}
	c.Dimensions = slices.Clone(c.Dimensions)
	if l.name == windowLabel.name {
		c.Attributes = durationAttributes(Attribute{"long_name", "length of the window that ends at the step"})
	}
	if texts != nil {
		c.Integer = false // CF wants the type of flag_values, and lists of attributes are floats
		c.Attributes = append(c.Attributes, Attribute{"flag_values", numbers})
		c.Attributes = append(c.Attributes, Attribute{"flag_meanings", strings.Join(texts, " ")})
	}
	return b.add(c)
}

// fewestDimensions returns the values of cells as a scalar or along one dimension if that loses nothing, and otherwise
// along all.
func fewestDimensions(cells []*Field, values []float64, dimensions []Dimension) ([]Dimension, []float64) {
	if scalar := alongOne(cells, values, 1, 1); scalar != nil {
		return nil, scalar
	}
	stride := len(cells)
	for _, dimension := range dimensions {
		stride /= dimension.Size
		if along := alongOne(cells, values, stride, dimension.Size); along != nil {
			return []Dimension{dimension}, along
		}
	}
	return dimensions, values
}

// alongOne returns the cells' values along one dimension, or nil if they vary along another too.
func alongOne(cells []*Field, values []float64, stride, size int) []float64 {
	along := make([]float64, size)
	seen := make([]bool, size)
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
