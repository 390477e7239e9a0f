package check

import (
	"math"
	"math/big"

	"github.com/gridpress/gridpress/lossy/internal/finite"
	"github.com/gridpress/gridpress/lossy/internal/requirement"
)

const (
	// RoundingMargin is a relative error that no bound exceeds when it is computed in float64.
	// Closer calls are settled with fractions.
	RoundingMargin = 0x1p-40
	// Between these two errors, none of a quadratic bound's products can have underflowed or overflowed.
	leastSafeError = 0x1p-300
	mostSafeError  = 0x1p300
)

// Bound returns the error that a term allows at x, rounded to float64. It is zero for terms that bound no error.
func (j *Judge) Bound(t *requirement.Term, x float64) float64 {
	switch t.Kind {
	case requirement.Absolute:
		return t.Value
	case requirement.Relative:
		return t.Value * math.Abs(x-j.zero)
	case requirement.RangeRelative:
		if width := j.Whole.Max - j.Whole.Min; finite.Is(width) {
			return t.Value * width
		}
		return float64(t.Value*j.Whole.Max) - float64(t.Value*j.Whole.Min)
	case requirement.Quadratic:
		return quadraticBound(t, x)
	case requirement.KeepBits:
		return halfLastKeptBit(x, int(t.Value))
	}
	return 0
}

func quadraticBound(t *requirement.Term, x float64) float64 {
	width := t.High - t.Low
	if !finite.Is(width) {
		return math.Inf(1)
	}
	if x <= t.Low || x >= t.High {
		return 0
	}
	return 4 * ((x - t.Low) / width) * ((t.High - x) / width) * t.Value
}

// halfLastKeptBit returns the largest error that rounding x to so many mantissa bits can cause.
func halfLastKeptBit(x float64, kept int) float64 {
	const (
		exponentMask = 0x7ff << 52
		// Above this power of two, the quick division cannot underflow.
		leastQuickPower = 0x1p-900
	)
	power := math.Float64frombits(math.Float64bits(x) & exponentMask)
	if power > leastQuickPower {
		return power / float64(int64(2)<<kept)
	}
	if x == 0 {
		return 0
	}
	_, exponent := math.Frexp(x)
	return math.Ldexp(1, exponent-kept-2)
}

// within reports whether the exact distance from x to y is at most bound.
func within(x, y, bound float64) bool {
	d := y - x
	if math.Abs(d) != bound || d == 0 {
		return math.Abs(d) <= bound
	}
	// The rounded distance is the bound itself, so the rounding error of the subtraction decides.
	// Knuth's two-sum gives that error exactly.
	part := d - y
	lost := (y - (d - part)) - (x + part)
	return lost == 0 || (lost < 0) == (d > 0)
}

// withinRoundedBound decides a term whose bound float64 can only approximate.
func (j *Judge) withinRoundedBound(t *requirement.Term, x, y float64) bool {
	bound := j.Bound(t, x)
	e := math.Abs(y - x)
	// A single product loses at most the smallest float to underflow. The quadratic's several products may lose more.
	accurate := finite.Is(bound) && (t.Kind != requirement.Quadratic || leastSafeError < e && e < mostSafeError)
	if accurate && math.Abs(e-bound) > RoundingMargin*e+2*math.SmallestNonzeroFloat64 {
		return e < bound
	}
	exactError := difference(y, x)
	return exactError.Abs(exactError).Cmp(j.exactBound(t, x)) <= 0
}

// exactBound is Bound as a fraction, for a relative, range or quadratic term.
func (j *Judge) exactBound(t *requirement.Term, x float64) *big.Rat {
	bound := new(big.Rat).SetFloat64(t.Value)
	switch {
	case t.Kind == requirement.Relative:
		return bound.Abs(bound.Mul(bound, difference(x, j.zero)))
	case t.Kind == requirement.RangeRelative:
		return bound.Mul(bound, difference(j.Whole.Max, j.Whole.Min))
	case x <= t.Low || x >= t.High:
		return new(big.Rat)
	}
	width := difference(t.High, t.Low)
	bound.Mul(bound, difference(x, t.Low))
	bound.Mul(bound, difference(t.High, x))
	bound.Mul(bound, big.NewRat(4, 1))
	return bound.Quo(bound, width.Mul(width, width))
}

// difference returns a - b exactly.
func difference(a, b float64) *big.Rat {
	return new(big.Rat).Sub(new(big.Rat).SetFloat64(a), new(big.Rat).SetFloat64(b))
}
