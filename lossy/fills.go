package lossy

import (
	"slices"

	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/lossy/internal/tile"
)

const (
	// samples is how many points a quick look at a block takes.
	samples = 512
	// mostFills is how many undeclared fill values are looked for.
	mostFills = 2
	// defaultFill is netCDF's for floats, which its readers mask though no attribute names it.
	defaultFill = 0x1.ep122
)

// sample returns values from all over the block, which last until the next tile is read. None is absent, or a known fill.
func (e *Encoder) sample() []float64 {
	values := e.source.y[:min(samples, e.n, e.n/32+32)]
	for i := range values {
		values[i] = e.original(span{start: ints.Spread(i, len(values), 1, e.n), n: 1})[0]
	}
	return slices.DeleteFunc(values, func(x float64) bool { return !finite(x) || slices.Contains(e.fills, x) })
}

// findFills looks for extremes that lie far from all other values, such as 1e20, though no term calls them missing.
// The families keep them as they are, and size their grids for the rest.
func (e *Encoder) findFills() {
	e.field, e.fills = e.own, e.fills[:0]
	if e.field.Max == defaultFill {
		e.addFill(defaultFill, 0)
	}
	for range mostFills {
		if extreme, apart := e.suspect(); apart == 0 || !e.addFill(extreme, apart) {
			return
		}
	}
}

// suspect returns an extreme that a sample shows to lie that many times the others' spread from them, or 0 times.
func (e *Encoder) suspect() (extreme, apart float64) {
	values := e.sample()
	lowTwice, highTwice := occursTwice(values, e.field.Min), occursTwice(values, e.field.Max)
	tile.Blank(values, e.field.Min)
	tile.Blank(values, e.field.Max)
	inner, extreme, common := surveyOf(values, e.Zero), e.field.Max, highTwice
	below, above := inner.Min-e.field.Min, e.field.Max-inner.Max
	if below > above {
		extreme, common = e.field.Min, lowTwice
	}
	// A lone peak, as rain has, is no fill.
	if apart = 1000; common {
		apart = 2
	}
	if inner.spread() == 0 || max(below, above) < apart*inner.spread() {
		return 0, 0
	}
	return extreme, apart
}

// addFill takes an extreme for a fill, if it lies as far apart from all other values.
func (e *Encoder) addFill(extreme, apart float64) bool {
	fills := append(e.fills, extreme)
	rest, levels := Survey{}, make([]Survey, e.levels)
	for at := range e.spans() {
		part := surveyOf(e.without(fills, at), e.Zero)
		rest.Merge(part)
		levels[at.level].Merge(part)
	}
	if max(rest.Min-extreme, extreme-rest.Max) < apart*rest.spread() {
		return false
	}
	// A fill would swell the standard deviation, and so hide from the guard that the rest was erased.
	e.fills, e.field = fills, rest
	for i := range e.byLevel {
		e.byLevel[i].values = levels[i]
	}
	return true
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
