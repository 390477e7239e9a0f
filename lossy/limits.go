package lossy

import (
	"math"
	"slices"
)

// limits is what a requirement allows in one block, as the families need it. Only the checker decides what holds.
type limits struct {
	// The least and the most error that the pointwise terms allow at a value other than zero.
	least, most float64
	// Under relative terms, the error may be relative * abs(x), but floor where that is less, and at most ceiling.
	relative, floor, ceiling float64
	budgets                  []budget
	// low and high are the block's range, within any limits that nearly all of it keeps to.
	low, high  float64
	keepsZeros bool
}

// budget is the share of a mean term that a block may spend.
type budget struct {
	term    term
	allowed float64
}

// margin keeps sums clear of their bounds, so that they hold in whatever order a checker adds them.
const margin = 1 - 0x1p-20

func (e *Encoder) findLimits() limits {
	inf := math.Inf(1)
	l := limits{least: inf, most: inf, relative: inf, floor: inf, ceiling: inf, budgets: e.limits.budgets[:0], low: e.field.Min, high: e.field.Max}
	for _, c := range e.Require.clauses {
		switch t := c[0]; {
		case t.kind == gradient:
			l.allow(clause{{kind: absolute, value: t.value * float64(t.stride) * margin}}, e)
		case !t.kind.pointwise():
			l.budgets = append(l.budgets, budget{t, e.share(t) * margin})
			l.keepsZeros = l.keepsZeros || t.kind == meanRelative
		case slices.ContainsFunc(c, func(t term) bool { return !t.kind.namesValue() }):
			l.allow(c, e)
		case t.kind == minimum && len(c) == 1 && t.value-l.low < 0x1p-12*(l.high-l.low):
			l.low = max(l.low, t.value)
		case t.kind == maximum && len(c) == 1 && l.high-t.value < 0x1p-12*(l.high-l.low):
			l.high = min(l.high, t.value)
		}
	}
	if !finite(l.most) && !slices.ContainsFunc(l.budgets, func(b budget) bool { return b.term.kind != bias }) {
		// A bias alone would allow any error, so it is taken for a bound on the mean error, which implies it.
		for _, b := range l.budgets {
			l.budgets = append(l.budgets, budget{term{kind: meanAbsolute}, b.allowed})
		}
	}
	return l
}

// allow narrows l to a clause that bounds the error.
func (l *limits) allow(c clause, e *Encoder) {
	var least, most, share, uniform float64
	for _, t := range c {
		low, high := e.rules.bound(&t, e.field.Min), e.rules.bound(&t, e.field.Max)
		low, high = min(low, high), max(low, high)
		switch t.kind {
		case relative:
			low, share = float64(t.value*e.field.Least), max(share, t.value)
		case keepBits:
			low = 0
		case quadratic:
			high = t.value
		case rangeRelative:
			low, high = low*margin, high*margin
		}
		if t.kind != relative {
			uniform = max(uniform, high)
		}
		least, most = max(least, low), max(most, high)
	}
	l.least, l.most = min(l.least, saturate(least)), min(l.most, saturate(most))
	if share > 0 {
		l.relative, l.floor = min(l.relative, share), min(l.floor, uniform)
		l.keepsZeros = l.keepsZeros || uniform == 0
	} else {
		l.ceiling = min(l.ceiling, uniform)
	}
}

// share returns the block's part of what a mean term allows. Zeros cost no error, so they earn no part.
func (e *Encoder) share(t term) float64 {
	whole := e.rules.whole
	if t.kind == meanRelative || whole.Nonzero < max(1, e.own.Nonzero) {
		return saturate(t.budget(e.own))
	}
	return saturate(t.budget(whole)) * (float64(e.own.Nonzero) / float64(whole.Nonzero))
}
