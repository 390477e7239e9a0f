package check

import (
	"maps"
	"math"
	"slices"

	"github.com/gridpress/gridpress/lossy/internal/tile"
)

// mostClasses is how many distinct whole numbers a variable may have to be taken for classes or a mask.
const mostClasses = 64

// Survey is what must be known of a whole variable before any chunk of it is encoded or checked.
// The zero value stands for no values. Its fields are exported only so that it can travel as JSON.
type Survey struct {
	// Values includes the outliers, which are known only once all chunks are in.
	Values  Statistics `json:"values"`
	Lowest  extremes   `json:"lowest"`
	Highest extremes   `json:"highest"`
	// Distinct is gathered only for a variable that may be spared, and stops at one value too many for classes.
	Distinct distinct `json:"distinct,omitempty"`
	// Orders is indexed by axis. It leaves out the vertical one.
	Orders map[int]*Order `json:"orders,omitempty"`

	// The rest is gathered only while an order may hold.
	Spreads   map[int]Spread `json:"spreads,omitempty"`
	Roundings []Rounding     `json:"roundings,omitempty"`
	// Resolution is the least gap that was seen between neighbours that differ, or 0.
	Resolution float64 `json:"resolution,omitempty"`
}

// SurveyChunk returns the survey of one chunk. The variable's survey is those of all its chunks, merged.
func (v *Variable) SurveyChunk(c Chunk) (Survey, error) {
	if err := v.Validate(c); err != nil {
		return Survey{}, err
	}
	s := new(Source)
	s.open(v, c)
	survey := s.surveyValues()
	if v.BoundOnly() {
		return survey, nil
	}
	for at := range s.fullSpans() {
		if !v.Unnamed || len(survey.Distinct) > mostClasses {
			break
		}
		x := s.Original(at)
		survey.Distinct.add(x, x, mostClasses+1)
	}
	survey.Orders = s.surveyOrders()
	if !slices.ContainsFunc(
		slices.Collect(maps.Values(survey.Orders)),
		func(o *Order) bool { return !o.surelyFalls() },
	) {
		return survey, nil
	}
	survey.Resolution = s.surveyResolution()
	survey.Roundings = s.surveyRoundings()
	if v.Guarded() {
		survey.Spreads = s.surveySpreads(survey.suspects())
	}
	return survey, nil
}

// surveyValues returns the chunk's statistics and extremes.
func (s *Source) surveyValues() Survey {
	var survey Survey
	// The tiles' own extremes first show how far out the chunk's lie, so that few tiles need be searched for them.
	s.tileRanges = s.tileRanges[:0]
	for at := range s.fullSpans() {
		values := Measure(s.Original(at), s.Zero)
		survey.Values.Merge(values)
		if values.Count == 0 {
			continue
		}
		s.tileRanges = append(s.tileRanges, tileRange{at, values.Min, values.Max, values.Nonzero < values.Count})
		survey.Lowest.add(values.Min, 0, lowEnd)
		survey.Highest.add(values.Max, 0, highEnd)
	}
	// Zeros are often most of a field, and have been counted already.
	if zeros := survey.Values.Count - survey.Values.Nonzero; zeros > 0 {
		survey.Lowest.add(s.Zero, zeros, lowEnd)
		survey.Highest.add(s.Zero, zeros, highEnd)
	}
	for _, t := range s.tileRanges {
		reachesLow := t.min <= survey.Lowest.reach(lowEnd)
		reachesHigh := t.max >= survey.Highest.reach(highEnd)
		if !reachesLow && !reachesHigh {
			continue
		}
		x := s.Original(t.Span)
		if t.hasZeros {
			tile.Blank(x, s.Zero)
		}
		if reachesLow {
			survey.Lowest.addTile(x, lowEnd)
		}
		if reachesHigh {
			survey.Highest.addTile(x, highEnd)
		}
	}
	return survey
}

type tileRange struct {
	Span
	min, max float64
	hasZeros bool
}

// surveyOrders looks along every axis that may be one of time. Files name theirs in too many ways to rely on, and
// arrays do not name them at all. Only the vertical axis is left out, along which pressure and height always rise.
func (s *Source) surveyOrders() map[int]*Order {
	orders := map[int]*Order{}
	for axis, length := range s.Shape {
		if length > 1 && s.Len > 0 && (s.LevelAxis == nil || *s.LevelAxis != axis) {
			orders[axis] = new(s.surveyOrder(axis))
		}
	}
	return orders
}

// suspects returns the values that may be outliers.
func (s *Survey) suspects() (values []float64) {
	for _, end := range []extremes{s.Lowest, s.Highest} {
		for _, e := range end[:min(mostOutliers, len(end))] {
			values = append(values, e.Value)
		}
	}
	return values
}

// Merge adds the values that other covers.
func (s *Survey) Merge(other Survey) {
	s.Values.Merge(other.Values)
	for _, e := range other.Lowest {
		s.Lowest.add(e.Value, e.Count, lowEnd)
	}
	for _, e := range other.Highest {
		s.Highest.add(e.Value, e.Count, highEnd)
	}
	s.Distinct.add(other.Distinct, other.Distinct, mostClasses+1)
	if s.Orders == nil {
		s.Orders = map[int]*Order{}
	}
	for axis, order := range other.Orders {
		if s.Orders[axis] == nil {
			s.Orders[axis] = &Order{LeastRise: math.MaxFloat64}
		}
		if order != nil {
			s.Orders[axis].merge(*order)
		}
	}
	if s.Spreads == nil {
		s.Spreads = map[int]Spread{}
	}
	for level, spread := range other.Spreads {
		s.Spreads[level] = s.Spreads[level].merged(spread)
	}
	s.mergeRoundings(other.Roundings)
	if s.Resolution == 0 || other.Resolution > 0 && other.Resolution < s.Resolution {
		s.Resolution = other.Resolution
	}
}

// Outliers returns the values that stand for missing data which nobody declared, such as -9999.
func (s *Survey) Outliers() []float64 { return s.findings(outlierRule{repeated: true}, 0).Outliers }

// Spares reports whether the variable is to stay exact after all. That is so where no requirement names it, and it
// holds a few whole numbers, as classes and masks do.
func (s *Survey) Spares() bool {
	if len(s.Distinct) == 0 || len(s.Distinct) > mostClasses {
		return false
	}
	outliers := s.Outliers()
	return !slices.ContainsFunc(s.Distinct, func(value float64) bool {
		return value != math.Trunc(value) && !slices.Contains(outliers, value)
	})
}
