package check

import (
	"math"
	"slices"

	"github.com/gridpress/gridpress/lossy/internal/requirement"
	"github.com/gridpress/gridpress/lossy/internal/tile"
)

// Judge decides the pointwise terms, exactly. In its methods x is an original value and y the decoded one.
type Judge struct {
	// Whole sums up the variable, and gives the range for range terms.
	Whole Statistics

	clauses []requirement.Clause
	zero    float64
	// exactErrors says that float64 holds the difference of any two values.
	exactErrors bool
}

// Judge returns the judge of s's chunk, in a variable with those statistics.
// It holds the values to the further terms as well as to the requirement.
func (s *Source) Judge(whole Statistics, further ...requirement.Term) Judge {
	t := s.Chunk.Type
	j := Judge{Whole: whole, zero: s.Zero, exactErrors: !t.IsFloat() && t.Size() < 8}
	stored := s.Require.Map(func(t requirement.Term) requirement.Term {
		if t.Kind == requirement.Missing {
			t.Value = s.asStored(t.Value)
		}
		return t
	})
	for _, c := range stored.And(requirement.Of(further...)).Clauses() {
		// A relative mean has a pointwise side: zeros stay zero.
		if c[0].Kind.Pointwise() || c[0].Kind == requirement.MeanRelative {
			j.clauses = append(j.clauses, c)
		}
	}
	return j
}

// Accepts reports whether every pointwise term holds where the finite x became the finite y.
func (j *Judge) Accepts(x, y float64) bool { return j.firstBroken(j.clauses, x, y) == nil }

// appendUndecided appends the clauses that a quick look at a tile does not show to hold.
func (j *Judge) appendUndecided(dst []requirement.Clause, d tile.Differences, x, y []float64) []requirement.Clause {
	for _, c := range j.clauses {
		holds := slices.ContainsFunc(c, func(t requirement.Term) bool {
			return j.surelyHolds(t, d) ||
				t.Kind == requirement.Minimum && noneLeaves(x, y, t.Value, lowEnd) ||
				t.Kind == requirement.Maximum && noneLeaves(x, y, t.Value, highEnd)
		})
		if !holds {
			dst = append(dst, c)
		}
	}
	return dst
}

// noneLeaves reports whether every point that was within a lower or an upper limit still is.
// On a plateau that test is as good as random from point to point, so it is made on sign bits, without a branch.
func noneLeaves(x, y []float64, limit, end float64) bool {
	var left uint64
	y = y[:len(x)]
	for i := range x {
		// Adding zero turns -0 into 0.
		before := math.Float64bits(float64((x[i]-limit)*end) + 0)
		after := math.Float64bits(float64((y[i]-limit)*end) + 0)
		left |= after &^ before
	}
	return left>>63 == 0
}

// surelyHolds reports whether a tile's extremes show that a term holds at all its points.
func (j *Judge) surelyHolds(t requirement.Term, d tile.Differences) bool {
	// No original lies across a value from its decoded one, if all decoded ones are well to one side of that value.
	farFromValue := max(d.Low-t.Value, t.Value-d.High) > 2*d.Max
	switch t.Kind {
	case requirement.Absolute:
		return d.Max < t.Value || d.Max == t.Value && j.exactErrors
	case requirement.RangeRelative:
		return d.Max < t.Value*j.Whole.Range()*(1-RoundingMargin)
	case requirement.Relative:
		return d.MaxRelative < t.Value*(1-RoundingMargin)
	case requirement.MeanRelative:
		// A zero that changed has an infinite relative error.
		return d.MaxRelative <= math.MaxFloat64
	case requirement.Minimum:
		return farFromValue || d.Low >= t.Value
	case requirement.Maximum:
		return farFromValue || d.High <= t.Value
	case requirement.ValidMinimum:
		return farFromValue || min(d.Low, j.Whole.Min) >= t.Value
	case requirement.ValidMaximum:
		return farFromValue || max(d.High, j.Whole.Max) <= t.Value
	case requirement.Isovalue, requirement.Missing:
		return farFromValue
	}
	return false
}

// firstBroken returns the first of clauses that does not hold where the finite x became the finite y, or nil.
func (j *Judge) firstBroken(clauses []requirement.Clause, x, y float64) requirement.Clause {
nextClause:
	for _, c := range clauses {
		for i := range c {
			if j.holds(&c[i], x, y) {
				continue nextClause
			}
		}
		return c
	}
	return nil
}

func (j *Judge) holds(t *requirement.Term, x, y float64) bool {
	v := t.Value
	switch t.Kind {
	case requirement.Lossless:
		return math.Float64bits(x) == math.Float64bits(y)
	case requirement.Minimum:
		return x < v || y >= v
	case requirement.Maximum:
		return x > v || y <= v
	case requirement.ValidMinimum:
		return (x < v) == (y < v)
	case requirement.ValidMaximum:
		return (x > v) == (y > v)
	case requirement.Isovalue:
		return (x < v) == (y < v) && (x > v) == (y > v)
	case requirement.Missing:
		return (x == v) == (y == v)
	case requirement.MeanRelative:
		return x != j.zero || y == x
	case requirement.Absolute, requirement.KeepBits:
		// These two bounds are exact in float64.
		return within(x, y, j.Bound(t, x))
	}
	return x == y || j.withinRoundedBound(t, x, y)
}
