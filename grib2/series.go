package grib2

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// A key of the headers tells variables apart, unless it is in one of these sets.
var (
	// positionKeys are given by a field's place along its variable's dimensions.
	positionKeys = setOf("scaleFactorOfFirstFixedSurface", "scaledValueOfFirstFixedSurface", "scaleFactorOfSecondFixedSurface",
		"scaledValueOfSecondFixedSurface", "level", "topLevel", "bottomLevel", "indicatorOfUnitForTimeRange", "lengthOfTimeRange",
		"percentileValue", "directionNumber", "frequencyNumber")

	// labelKeys may change within a variable, as the type does from an analysis to the forecast after it.
	labelKeys = []string{
		"marsType", "typeOfProcessedData", "marsStream", "marsClass", "typeOfEnsembleForecast", "typeOfGeneratingProcess",
		"generatingProcessIdentifier", "backgroundProcess", "numberOfForecastsInEnsemble", "productionStatusOfProcessedData",
		"significanceOfReferenceTime", "tablesVersion", "localTablesVersion", "timeRangeIndicator", "typeOfTimeIncrement",
		"numberIncludedInAverage", "modelVersionDate",
	}
	isLabelKey = setOf(labelKeys...)
)

func setOf(names ...string) map[string]bool {
	set := map[string]bool{}
	for _, name := range names {
		set[name] = true
	}
	return set
}

// series is the fields of one variable, no two of them at one position.
type series struct {
	fields    []*Field
	parameter Parameter
	levelType string
	split     string // what sets it apart from fields at the same positions
	name      string

	extents []*extent
	cells   []*Field
	flat    bool // the fields are listed along one dimension, as they repeat or would fill little of the extents' product
}

func (s *series) grid() *Grid { return s.fields[0].Grid }

// identity is what the fields of a variable have in common.
type identity struct {
	parameter           Parameter
	levelType, stepType string
	origin              origin
	keys                string
}

// origin is the part of an identity that is no key and no name.
type origin struct {
	edition, centre, subCentre, template int
	ensemble                             bool
	grid                                 *Grid
	coefficients                         *float64
	fault                                string
}

func originOf(f *Field) origin {
	p := &f.Product
	o := origin{edition: f.Edition, centre: f.Centre, subCentre: f.SubCentre, template: p.Template, ensemble: p.Member >= 0, grid: f.Grid}
	if len(p.Coefficients) > 0 {
		o.coefficients = &p.Coefficients[0]
	}
	if p.err != nil {
		o.fault = p.err.Error() + p.unknown
	}
	return o
}

func identityOf(f *Field) identity {
	var text []byte
	for _, key := range f.Product.keys {
		if slices.Contains(keyAxes, key.name) {
			text = append(text, key.name...)
		} else if !positionKeys[key.name] && !isLabelKey[key.name] {
			text = strconv.AppendInt(append(text, key.name...), int64(key.value), 10)
		}
	}
	return identity{f.Parameter(), f.LevelType(), f.StepType(), originOf(f), string(text)}
}

func splitIntoSeries(fields []*Field) (all []*series) {
	// Fields that differ only in time or member have the same keys, so few need their names looked up.
	type headers struct {
		origin
		kind *Kind
	}
	known := map[headers]*identity{}
	unique := map[identity]*identity{}
	identify := func(f *Field) *identity {
		h := headers{originOf(f), f.Product.Kind}
		if known[h] == nil {
			id := identityOf(f)
			unique[id] = cmp.Or(unique[id], &id)
			known[h] = unique[id]
		}
		return known[h]
	}
	for _, alike := range partition(fields, identify) {
		id := identify(alike[0])
		s := series{fields: alike, parameter: id.parameter, levelType: id.levelType}
		for _, part := range s.separate() {
			part.arrange()
			all = append(all, part)
		}
	}
	return all
}

// separate splits a series for as long as two of its fields have one position: by a label in which they differ, or
// else by rank, so that the longest windows stay together and even exact duplicates are kept.
func (s series) separate() (parts []*series) {
	crowds := s.crowds()
	if !slices.ContainsFunc(crowds, func(crowd []*Field) bool { return len(crowd) > 1 }) {
		return []*series{&s}
	}
	part := func(fields []*Field, suffix string) series {
		return series{fields: fields, parameter: s.parameter, levelType: s.levelType, split: strings.Trim(s.split+"_"+suffix, "_")}
	}
	for _, label := range labels {
		if label.name != windowLabel && slices.ContainsFunc(crowds, label.varies) {
			for _, fields := range partition(s.fields, label.text) {
				parts = append(parts, part(fields, label.name+label.text(fields[0])).separate()...)
			}
			return parts
		}
	}
	const mostVariables = 8 // beyond this, the fields are listed in one
	if s.flat = slices.ContainsFunc(crowds, func(crowd []*Field) bool { return len(crowd) > mostVariables }); s.flat {
		return []*series{&s}
	}
	for _, crowd := range crowds {
		slices.SortStableFunc(crowd, func(a, b *Field) int { return cmp.Compare(b.Product.Window, a.Product.Window) })
		for rank, f := range crowd {
			if rank == len(parts) {
				parts = append(parts, new(part(nil, "")))
			}
			parts[rank].fields = append(parts[rank].fields, f)
		}
	}
	return parts
}

// crowds gathers the fields that have one position.
func (s series) crowds() (crowds [][]*Field) {
	axes := axesOf(s.fields[0], s.levelType)
	compare := func(a, b *Field) (order int) {
		for i := 0; order == 0 && i < len(axes); i++ {
			order = axes[i].compare(axes[i].position(a), axes[i].position(b))
		}
		return order
	}
	sorted := slices.Clone(s.fields)
	slices.SortStableFunc(sorted, compare)
	for start, end := 0, 1; start < len(sorted); end++ {
		if end == len(sorted) || compare(sorted[start], sorted[end]) != 0 {
			crowds, start = append(crowds, sorted[start:end]), end
		}
	}
	return crowds
}

// arrange finds the series' extents, and each field's cell.
func (s *series) arrange() {
	const leastFill = 16 // one in so many cells
	cells, indexes := 1, make([]int, len(s.fields))
	for _, axis := range axesOf(s.fields[0], s.levelType) {
		values := make([]position, len(s.fields))
		for i, f := range s.fields {
			values[i] = axis.position(f)
		}
		slices.SortFunc(values, axis.compare)
		e := &extent{axis: axis, values: slices.Clone(slices.CompactFunc(values, func(a, b position) bool { return axis.compare(a, b) == 0 }))}
		s.extents = append(s.extents, e)
		if cells *= len(e.values); cells > leastFill*len(s.fields) {
			s.flat, cells = true, 1
		}
		for i, f := range s.fields {
			index, _ := slices.BinarySearchFunc(e.values, axis.position(f), axis.compare)
			indexes[i] = indexes[i]*len(e.values) + index
		}
	}
	if s.cells = s.fields; !s.flat {
		s.cells = make([]*Field, cells)
		for i, f := range s.fields {
			s.cells[indexes[i]] = f
		}
	}
}
