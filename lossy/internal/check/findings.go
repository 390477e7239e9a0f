package check

import (
	"math"
	"slices"

	"github.com/gridpress/gridpress/internal/cf"
)

// plateauShare is the share of the points that must lie on zero or on an end of the range, for that value to be kept.
const plateauShare = 0.01

// Findings is what a survey shows of a whole variable.
type Findings struct {
	// Whole leaves out the outliers. Only its counts, its range and its least magnitude are set.
	Whole Statistics
	// Outliers stay as they are, and count in no statistic.
	Outliers []float64
	// Plateaus holds zero and the ends of the range where many points lie on them, commonest first.
	Plateaus []float64
	// Orders lists the axes along which the values never fall.
	Orders []OrderedAxis

	// GuardTolerance is an error that rounding may reach on every level and still pass the guard.
	// Like the fields below, it is known only if there are Orders and the variable has a survey.
	GuardTolerance float64
	// Resolution is about the least gap between values, or 0.
	Resolution float64
	// Roundings lists rising steps, with the errors that each would cause over the whole variable.
	Roundings []Rounding
}

// OrderedAxis is an axis along which each value is at least LeastRise above the one before.
type OrderedAxis struct {
	Axis      int
	LeastRise float64
}

func (s *Survey) findings(rule outlierRule, zero float64) Findings {
	if len(s.Lowest) == 0 || len(s.Highest) == 0 {
		return Findings{}
	}
	if s.Lowest[0].Value == cf.DefaultFloatFill {
		return Findings{Outliers: []float64{cf.DefaultFloatFill}}
	}
	low, high := rule.countOutliers(s.Lowest, s.Highest)
	lowest, highest := s.Lowest[low], s.Highest[high]
	f := Findings{Resolution: s.Resolution, GuardTolerance: math.Inf(1)}
	f.Whole = Statistics{
		Count: s.Values.Count, Nonzero: s.Values.Nonzero, Min: lowest.Value, Max: highest.Value, Least: s.Values.Least,
	}
	for _, outlier := range slices.Concat(s.Lowest[:low], s.Highest[:high]) {
		f.Outliers = append(f.Outliers, outlier.Value)
		f.Whole.Count -= outlier.Count
		if outlier.Value != zero {
			f.Whole.Nonzero -= outlier.Count
		}
	}

	candidates := []Extreme{{zero, f.Whole.Count - f.Whole.Nonzero}, lowest, highest}
	slices.SortStableFunc(candidates, func(a, b Extreme) int { return b.Count - a.Count })
	for _, c := range candidates {
		if float64(c.Count) >= plateauShare*float64(f.Whole.Count) && !slices.Contains(f.Plateaus, c.Value) {
			f.Plateaus = append(f.Plateaus, c.Value)
		}
	}

	for axis, order := range s.Orders {
		if order != nil && order.neverFalls(f.Outliers) {
			f.Orders = append(f.Orders, OrderedAxis{axis, order.LeastRise})
		}
	}
	if len(s.Roundings) > 0 && s.Roundings[0].Count == s.Values.Count {
		f.Roundings = s.Roundings
	}
	for _, spread := range s.Spreads {
		if spread.Nonzero > 0 || spread.Count > 0 && zero != 0 {
			f.GuardTolerance = min(f.GuardTolerance, spread.guardTolerance())
		}
	}
	return f
}

// Open starts on a chunk that has been validated. If the variable has no survey, the chunk stands for all of it.
func (s *Source) Open(v *Variable, c Chunk) {
	s.open(v, c)
	survey := v.Survey
	if survey == nil || survey.Values.Count == 0 {
		survey = new(s.surveyValues())
		if s.Encoding && !v.BoundOnly() {
			survey.Orders = s.surveyOrders()
		}
	}
	// The encoder may keep more points exact than a reader's check expects, since that only makes it stricter.
	s.Findings = survey.findings(outlierRule{repeated: !v.BoundOnly(), lone: s.Encoding}, v.Zero)
	s.Findings.Orders = slices.DeleteFunc(s.Findings.Orders, func(o OrderedAxis) bool {
		return o.Axis < 0 || o.Axis >= len(v.Shape) // The survey may have come as JSON.
	})
	s.blanks = append(s.blanks, s.Findings.Outliers...)
}

// Whole returns the statistics of the variable that a chunk is held to, given the chunk's own.
func (s *Source) Whole(own Statistics) Statistics {
	whole := s.Findings.Whole
	if own.Count > 0 {
		whole.Min = min(whole.Min, own.Min)
		whole.Max = max(whole.Max, own.Max)
	}
	return whole
}
