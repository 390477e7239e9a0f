package lossy

import (
	"math"
	"math/big"
	"slices"

	"github.com/gridpress/gridpress/lossy/internal/tile"
)

// doubt is a relative error that no bound computed in float64 exceeds. Closer calls are settled with fractions.
const doubt = 0x1p-40

// judge decides the pointwise terms, exactly.
type judge struct {
	clauses []clause
	zero    float64
	whole   Survey // gives the range
	// exactErrors says that float64 holds the difference of any two values.
	exactErrors bool
}

func (s *source) judge(whole Survey) judge {
	j := judge{zero: s.Zero, whole: whole, exactErrors: !s.chunk.Type.IsFloat() && s.chunk.Type.Size() < 8}
	for _, c := range s.Require.clauses {
		c = slices.Clone(c)
		for i, t := range c {
			if t.kind == missing {
				c[i].value = s.asStored(t.value)
			}
		}
		if c[0].kind.pointwise() || c[0].kind == meanRelative {
			j.clauses = append(j.clauses, c)
		}
	}
	return j
}

// doubtful appends to open the clauses that a tile's extremes do not show to hold.
func (j *judge) doubtful(open []clause, d tile.Differences) []clause {
	for _, c := range j.clauses {
		if !slices.ContainsFunc(c, func(t term) bool { return j.surelyHolds(t, d) }) {
			open = append(open, c)
		}
	}
	return open
}

func (j *judge) surelyHolds(t term, d tile.Differences) bool {
	switch t.kind {
	case absolute:
		return d.Max < t.value || d.Max == t.value && j.exactErrors
	case rangeRelative:
		return d.Max < t.value*j.whole.spread()*(1-doubt)
	case relative:
		return d.MaxRelative < t.value*(1-doubt)
	case meanRelative:
		return finite(d.MaxRelative)
	case minimum:
		return d.Low >= t.value
	case maximum:
		return d.High <= t.value
	case validMinimum, validMaximum, isovalue, missing:
		// Both x and y are inside the limit, or all on one side of the value.
		return t.kind == validMinimum && min(d.Low, j.whole.Min) >= t.value || t.kind == validMaximum && max(d.High, j.whole.Max) <= t.value ||
			max(d.Low-t.value, t.value-d.High) > 2*d.Max
	}
	return false
}

// broken returns the first of clauses that does not hold where the finite x became the finite y, or nil.
func (j *judge) broken(clauses []clause, x, y float64) clause {
next:
	for _, c := range clauses {
		for i := range c {
			if j.holds(&c[i], x, y) {
				continue next
			}
		}
		return c
	}
	return nil
}

func (j *judge) holds(t *term, x, y float64) bool {
	switch t.kind {
	case lossless:
		return math.Float64bits(x) == math.Float64bits(y)
	case minimum:
		return x < t.value || y >= t.value
	case maximum:
		return x > t.value || y <= t.value
	case validMinimum:
		return x < t.value == (y < t.value)
	case validMaximum:
		return x > t.value == (y > t.value)
	case isovalue:
		return x < t.value == (y < t.value) && x > t.value == (y > t.value)
	case missing:
		return x == t.value == (y == t.value)
	case meanRelative:
		return x != j.zero || y == x
	case absolute, keepBits:
		return within(x, y, j.bound(t, x))
	}
	if x == y {
		return true
	}
	// One product loses at most the least float to underflow. The quadratic's several may lose more, far from 1.
	bound, e := j.bound(t, x), math.Abs(y-x)
	if finite(bound) && (t.kind != quadratic || 0x1p-300 < e && e < 0x1p300) && math.Abs(e-bound) > doubt*e+2*math.SmallestNonzeroFloat64 {
		return e < bound
	}
	return new(big.Rat).Abs(difference(y, x)).Cmp(j.exactBound(t, x)) <= 0
}

// within reports whether the exact distance from x to y is at most bound.
func within(x, y, bound float64) bool {
	d := y - x
	if math.Abs(d) != bound || d == 0 {
		return math.Abs(d) <= bound
	}
	// The subtraction's rounding error decides.
	part := d - y
	lost := (y - (d - part)) - (x + part)
	return lost == 0 || lost < 0 == (d > 0)
}

// bound returns the error that a term allows at x, nearly. It is zero for terms that bound no error.
func (j *judge) bound(t *term, x float64) float64 {
	switch t.kind {
	case absolute:
		return t.value
	case relative:
		return t.value * math.Abs(x-j.zero)
	case rangeRelative:
		if spread := j.whole.Max - j.whole.Min; finite(spread) {
			return t.value * spread
		}
		return float64(t.value*j.whole.Max) - float64(t.value*j.whole.Min)
	case quadratic:
		if width := t.high - t.low; !finite(width) {
			return math.Inf(1)
		} else if t.low < x && x < t.high {
			return 4 * ((x - t.low) / width) * ((t.high - x) / width) * t.value
		}
	case keepBits:
		const exponentBits = 0x7ff << mantissaBits
		if power := math.Float64frombits(math.Float64bits(x) & exponentBits); power > 0x1p-900 {
			return power / float64(int64(2)<<int(t.value))
		}
		if _, exponent := math.Frexp(x); x != 0 {
			return math.Ldexp(1, exponent-int(t.value)-2)
		}
	}
	return 0
}

func (j *judge) exactBound(t *term, x float64) *big.Rat {
	bound := new(big.Rat).SetFloat64(t.value)
	switch {
	case t.kind == relative:
		return bound.Abs(bound.Mul(bound, difference(x, j.zero)))
	case t.kind == rangeRelative:
		return bound.Mul(bound, difference(j.whole.Max, j.whole.Min))
	case x <= t.low || x >= t.high:
		return new(big.Rat)
	}
	width := difference(t.high, t.low)
	bound.Mul(bound, difference(x, t.low)).Mul(bound, difference(t.high, x)).Mul(bound, big.NewRat(4, 1))
	return bound.Quo(bound, width.Mul(width, width))
}

func difference(a, b float64) *big.Rat {
	return new(big.Rat).Sub(new(big.Rat).SetFloat64(a), new(big.Rat).SetFloat64(b))
}
