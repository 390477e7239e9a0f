package grib2

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// positionKeys are given by a field's place along its variable's dimensions.
var positionKeys = setOf(
	"scaleFactorOfFirstFixedSurface", "scaledValueOfFirstFixedSurface", "scaleFactorOfSecondFixedSurface",
	"scaledValueOfSecondFixedSurface", "level", "topLevel", "bottomLevel", "indicatorOfUnitForTimeRange",
	"lengthOfTimeRange", "percentileValue", "directionNumber", "frequencyNumber",
)

// isIdentityKey reports whether fields that differ in a key always belong to different variables.
func isIdentityKey(name string) bool { return !positionKeys[name] && !isLabelKey[name] }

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

	varying []label      // the labels that are coordinates
	unread  unreadOctets // those that all its fields share

	alongTime bool // later runs may be appended
	extents   []*extent
	cells     []*Field // in C order of the extents
	flat      bool     // the fields are listed along one dimension, as they repeat or would fill few of the cells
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
	coefficients                         *float64 // equal lists are shared, so the first one's address tells them apart
	fault                                string
}

func originOf(f *Field) origin {
	p := &f.Product
	o := origin{
		edition:   f.Edition,
		centre:    f.Centre,
		subCentre: f.SubCentre,
		template:  p.Template,
		ensemble:  p.Member != noMember,
		grid:      f.Grid,
	}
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
		if slices.Contains(keyAxes, key.name) { // having the axis counts, but not the place along it
			text = append(text, key.name...)
		} else if isIdentityKey(key.name) {
			text = append(text, key.name...)
			text = strconv.AppendInt(text, int64(key.value), 10)
		}
	}
	return identity{f.Parameter(), f.LevelType(), f.StepType(), originOf(f), string(text)}
}

func splitIntoSeries(fields []*Field) (all []*series) {
	// Fields that differ only in time or member have the same kind, so few need their names looked up.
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
		s := &series{fields: alike, parameter: id.parameter, levelType: id.levelType}
		all = append(all, s.separate()...)
	}
	return all
}

// part returns a series of some of the fields, with a suffix that says what sets them apart.
func (s *series) part(fields []*Field, suffix string) *series {
	split := strings.Trim(s.split+"_"+suffix, "_")
	return &series{fields: fields, parameter: s.parameter, levelType: s.levelType, split: split}
}

// mostRanks is the most variables that fields with the same headers are dealt out to. More are listed in one.
const mostRanks = 8

// separate splits a series for as long as two of its fields have one position: by a label or an unread octet in which
// they differ, or else by rank, so that the longest windows stay together and even exact duplicates are kept.
func (s *series) separate() (parts []*series) {
	crowds := s.crowds()
	largest := len(slices.MaxFunc(crowds, func(a, b []*Field) int { return len(a) - len(b) }))
	if largest == 1 {
		return []*series{s}
	}
	if label, found := s.splittingLabel(crowds); found {
		for _, fields := range partition(s.fields, label.text) {
			parts = append(parts, s.part(fields, label.name+label.text(fields[0])).separate()...)
		}
		return parts
	}
	if largest > mostRanks {
		s.flat = true
		return []*series{s}
	}
	for range largest {
		parts = append(parts, s.part(nil, ""))
	}
	for _, crowd := range crowds {
		slices.SortStableFunc(crowd, func(a, b *Field) int { return cmp.Compare(b.Product.Window, a.Product.Window) })
		for rank, f := range crowd {
			parts[rank].fields = append(parts[rank].fields, f)
		}
	}
	return parts
}

// splittingLabel returns a label in which fields with one position and one window differ, or false.
//
// Fields with different windows are told apart by those, whatever else follows from the window, such as the number of
// fields in a mean.
func (s *series) splittingLabel(crowds [][]*Field) (label, bool) {
	crowds = slices.DeleteFunc(slices.Clone(crowds), func(crowd []*Field) bool { return len(crowd) == 1 })
	for _, label := range labels {
		if slices.ContainsFunc(crowds, label.varies) {
			return label, true
		}
	}
	var sameWindow [][]*Field
	for _, crowd := range crowds {
		sameWindow = append(sameWindow, partition(crowd, windowLabel.value)...)
	}
	return splittingOctet(sameWindow, s.fields)
}

// crowds gathers the fields that have one position.
func (s *series) crowds() (crowds [][]*Field) {
	axes := axesOf(s.fields[0], s.levelType)
	compare := func(a, b *Field) int {
		for _, axis := range axes {
			if order := axis.compare(axis.position(a), axis.position(b)); order != 0 {
				return order
			}
		}
		return 0
	}
	sorted := slices.Clone(s.fields)
	slices.SortStableFunc(sorted, compare)
	start := 0
	for end := 1; end <= len(sorted); end++ {
		if end == len(sorted) || compare(sorted[start], sorted[end]) != 0 {
			crowds = append(crowds, sorted[start:end])
			start = end
		}
	}
	return crowds
}

// mostCellsPerField is how sparse a variable may be. Beyond it the fields are listed, and not padded with NaN.
const mostCellsPerField = 16

// arrange finds the series' extents, and each field's cell.
func (s *series) arrange(alongTime bool) {
	cells := 1
	indexes := make([]int, len(s.fields))
	for _, axis := range axesOf(s.fields[0], s.levelType) {
		e := newExtent(axis, s.fields)
		if alongTime && axis == timeAxis {
			e.isDimension, s.alongTime = true, true
		}
		s.extents = append(s.extents, e)
		cells *= len(e.values)
		s.flat = s.flat || cells > mostCellsPerField*len(s.fields)
		if s.flat {
			continue
		}
		for i, f := range s.fields {
			index, _ := slices.BinarySearchFunc(e.values, axis.position(f), axis.compare)
			indexes[i] = indexes[i]*len(e.values) + index
		}
	}
	if s.flat {
		s.cells = s.fields
		return
	}
	s.cells = make([]*Field, cells)
	for i, f := range s.fields {
		s.cells[indexes[i]] = f
	}
}
