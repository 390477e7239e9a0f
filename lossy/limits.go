package lossy

import (
	"math"
	"slices"

	"github.com/gridpress/gridpress/codecs/ints"
	"github.com/gridpress/gridpress/lossy/internal/tile"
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

const (
	// samples is how many points a quick look at a block takes.
	samples = 512
	// mostFills is how many undeclared fill values are looked for.
	mostFills = 2
)

// sample returns values from all over the block, which last until the next tile is read. Some may be absent.
func (e *Encoder) sample() []float64 {
	values := e.source.y[:min(samples, e.n, e.n/32+32)]
	for i := range values {
		values[i] = e.original(span{start: ints.Spread(i, len(values), 1, e.n), n: 1})[0]
	}
	return values
}

// findFills looks for extremes that lie far from all other values, such as 1e20, though no term calls them missing.
// The families keep them as they are, and size their grids for the rest.
func (e *Encoder) findFills() {
	e.field, e.fills = e.own, e.fills[:0]
	for range mostFills {
		values := e.sample()
		for _, fill := range e.fills {
			tile.Blank(values, fill)
		}
		lowTwice, highTwice := occursTwice(values, e.field.Min), occursTwice(values, e.field.Max)
		tile.Blank(values, e.field.Min)
		tile.Blank(values, e.field.Max)
		inner, extreme, common := surveyOf(values, e.Zero), e.field.Max, highTwice
		below, above := inner.Min-e.field.Min, e.field.Max-inner.Max
		if below > above {
			extreme, common = e.field.Min, lowTwice
		}
		// A lone peak, as rain has, is no fill.
		apart := 1000.0
		if common {
			apart = 2
		}
		if inner.spread() == 0 || max(below, above) < apart*inner.spread() {
			return
		}
		e.fills = append(e.fills, extreme)
		rest, levels := Survey{}, make([]Survey, e.levels)
		for at := range e.spans() {
			part := surveyOf(e.without(e.fills, at), e.Zero)
			rest.Merge(part)
			levels[at.level].Merge(part)
		}
		if max(rest.Min-extreme, extreme-rest.Max) < apart*rest.spread() {
			e.fills = e.fills[:len(e.fills)-1]
			return
		}
		// A fill would swell the standard deviation, and so hide from the guard that the rest was erased.
		e.field = rest
		for i := range e.byLevel {
			e.byLevel[i].values = levels[i]
		}
	}
}

func occursTwice(values []float64, value float64) bool {
	return slices.Contains(values[slices.Index(values, value)+1:], value)
}

// without is original, with those values absent too.
func (e *Encoder) without(values []float64, at span) []float64 {
	x := e.original(at)
	for _, value := range values {
		tile.Blank(x, value)
	}
	return x
}
