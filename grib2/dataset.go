package grib2

import (
	"fmt"
	"slices"
	"strings"
)

// Dataset is variables on one grid, with their coordinates, after the CF conventions.
type Dataset struct {
	Name        string // empty if it is the only one
	Filter      Filter // selects its fields
	Grid        *Grid
	Attributes  []Attribute
	Coordinates []*Coordinate
	Variables   []*Variable
}

// Attribute is a named string, int, float64 or []float64.
type Attribute struct {
	Name  string
	Value any
}

// Dimension is a named length.
type Dimension struct {
	Name string
	Size int
}

// Variable is the fields of one quantity.
type Variable struct {
	Name       string
	Dimensions []Dimension // those that tell its fields apart, then the grid's
	Attributes []Attribute
	Fields     []*Field // in C order of the dimensions before the grid's; nil where the file has none
}

// Coordinate is a variable that describes others.
type Coordinate struct {
	Name       string
	Dimensions []Dimension
	Attributes []Attribute
	Integer    bool      // the values are whole numbers
	Values     []float64 // nil for the latitude or longitude of every point, which [Grid.LatLons] gives
}

// Group arranges fields as variables. Each field lands in exactly one place. There is one dataset if the fields share
// a grid and no name occurs on two kinds of level; otherwise there is one for each grid and kind of level.
func Group(fields []*Field) []*Dataset { return group(fields, false) }

// GroupAlongTime is [Group] for a store to which later runs are appended. The time is a dimension even if there is only
// one, and everything that may differ from run to run is a coordinate along it.
func GroupAlongTime(fields []*Field) []*Dataset { return group(fields, true) }

func group(fields []*Field, alongTime bool) []*Dataset {
	all := splitIntoSeries(fields)
	for _, s := range all {
		s.arrange(alongTime)
		s.findLabels()
	}
	grids := map[*Grid]int{}          // their numbers, from 1
	levelTypes := map[string]string{} // by the name of a variable
	mixed := false
	for _, s := range all {
		if grids[s.grid()] == 0 {
			grids[s.grid()] = len(grids) + 1
		}
		earlier, seen := levelTypes[s.parameter.VariableName]
		mixed = mixed || seen && earlier != s.levelType
		levelTypes[s.parameter.VariableName] = s.levelType
	}
	if len(grids) == 1 && !mixed {
		return []*Dataset{newDataset("", all)}
	}
	var datasets []*Dataset
	name := func(s *series) string {
		if len(grids) == 1 {
			return s.levelType
		}
		return fmt.Sprint(s.levelType, "_grid", grids[s.grid()])
	}
	for _, part := range partition(all, name) {
		dataset := newDataset(name(part[0]), part)
		dataset.Filter = Filter{"typeOfLevel": {part[0].levelType}}
		if len(grids) > 1 {
			dataset.Filter["gridId"] = []any{part[0].grid().id}
		}
		datasets = append(datasets, dataset)
	}
	return datasets
}

// partition gathers items with equal keys, in the order of their first appearance.
func partition[T any, K comparable](items []T, key func(T) K) (parts [][]T) {
	indexes := map[K]int{}
	for _, item := range items {
		k := key(item)
		if _, found := indexes[k]; !found {
			indexes[k] = len(parts)
			parts = append(parts, nil)
		}
		parts[indexes[k]] = append(parts[indexes[k]], item)
	}
	return parts
}

// builder fills a dataset, and gives everything in it a name of its own.
type builder struct {
	*Dataset
	taken      map[string]int        // how often each name has been asked for
	validTimes map[[2]*extent]string // the name of the coordinate for each pair of times and steps
}

// add adds a coordinate, and returns its name.
func (b *builder) add(c *Coordinate) string {
	b.Coordinates = append(b.Coordinates, c)
	return c.Name
}

func newDataset(name string, all []*series) *Dataset {
	first := all[0].fields[0]
	b := &builder{&Dataset{Name: name, Grid: first.Grid}, map[string]int{}, map[[2]*extent]string{}}
	b.Attributes = []Attribute{
		{"Conventions", "CF-1.9"}, {"GRIB_edition", first.Edition}, {"GRIB_centre", first.Centre},
	}
	gridDimensions, gridCoordinates, mapping := b.describeGrid()
	// No variable may take the name of an axis.
	for _, s := range all {
		for _, e := range s.extents {
			b.taken[e.axis.name] = 1
		}
	}
	b.taken["valid_time"] = 1
	b.nameSeries(all)
	b.shareExtents(all)
	for _, s := range all {
		dimensions, coordinates := b.describeSeries(s)
		attributes := attributeList(s.attributes())
		// CDO reads only the first few names, so the grid's come first.
		attributes.add("coordinates", strings.Join(slices.Concat(gridCoordinates, coordinates), " "))
		attributes.add("grid_mapping", mapping)
		b.Variables = append(b.Variables, &Variable{s.name, append(dimensions, gridDimensions...), attributes, s.cells})
	}
	return b.Dataset
}

// shareExtents makes series with equal extents share one, and names them. Of several along one axis, the most used
// has the axis' name and the others add their first variable's. A scalar never has the plain name then, as it would
// seem to hold for all variables.
func (b *builder) shareExtents(all []*series) {
	extents := mergeEqualExtents(all)
	for _, along := range partition(extents, func(e *extent) string { return e.axis.name }) {
		main := slices.MaxFunc(along, func(a, b *extent) int { return a.weight() - b.weight() })
		for _, e := range along {
			if e == main && (len(along) == 1 || e.isDimension) {
				e.name = e.axis.name
			} else {
				e.name = b.claim(e.name)
			}
			e.auxiliary = b.describeExtent(e.name, e.axis, e.dimensions(), e.values)
		}
	}
}

// mergeEqualExtents returns the different extents that are dimensions or scalars of any series.
func mergeEqualExtents(all []*series) (extents []*extent) {
	known := map[string][]*extent{} // by axis, length and ends
	for _, s := range all {
		if s.flat {
			continue
		}
		for i, e := range s.extents {
			key := fmt.Sprint(e.axis.name, e.axis.attributes, len(e.values), e.values[0], e.values[len(e.values)-1])
			equal := slices.IndexFunc(known[key], func(other *extent) bool {
				return slices.Equal(other.values, e.values)
			})
			if equal >= 0 {
				s.extents[i] = known[key][equal]
			} else {
				e.name = e.axis.name + "_" + s.name
				known[key] = append(known[key], e)
				extents = append(extents, e)
			}
			s.extents[i].users++
		}
	}
	return extents
}
