package families

import (
	"slices"

	"github.com/gridpress/gridpress/internal/cf"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/lossy/internal/check"
	"github.com/gridpress/gridpress/lossy/internal/finite"
	"github.com/gridpress/gridpress/lossy/internal/tile"
)

const (
	// sampleSize is how many points a quick look at a large block takes.
	sampleSize = 512
	// mostFills is how many undeclared fill values are looked for.
	mostFills = 2
	// A fill lies this many times the range of the other values away from them. A lone peak, as rain has, needs more.
	repeatedFillGap = 2
	loneFillGap     = 1000
)

// sample returns values from all over the block, none of them absent. They last until a family renders.
func (b *Block) sample() []float64 {
	values := b.scratch[:min(sampleSize, b.Len, b.Len/32+32)]
	for i := range values {
		values[i] = b.Values(check.Point(ints.Spread(i, len(values), 1, b.Len)))[0]
	}
	return slices.DeleteFunc(values, func(x float64) bool { return !finite.Is(x) })
}

// findFills looks for extremes that lie far from all other values, such as 1e20, though no term calls them missing.
// The families keep them as they are, and size their grids for the rest.
func (b *Block) findFills() {
	b.Field = b.Own
	b.fills = b.fills[:0]
	if b.Field.Max == cf.DefaultFloatFill {
		b.addFill(cf.DefaultFloatFill, 0)
	}
	for range mostFills {
		extreme, gap := b.suspectFill()
		if gap == 0 || !b.addFill(extreme, gap) {
			return
		}
	}
}

// suspectFill returns an extreme that a sample shows to lie gap times the others' range from them, or a gap of 0.
func (b *Block) suspectFill() (extreme, gap float64) {
	values := b.sample()
	lowRepeats := occursTwice(values, b.Field.Min)
	highRepeats := occursTwice(values, b.Field.Max)
	tile.Blank(values, b.Field.Min)
	tile.Blank(values, b.Field.Max)
	inner := check.Measure(values, b.Zero)
	below := inner.Min - b.Field.Min
	above := b.Field.Max - inner.Max
	extreme, repeats := b.Field.Max, highRepeats
	if below > above {
		extreme, repeats = b.Field.Min, lowRepeats
	}
	gap = loneFillGap
	if repeats {
		gap = repeatedFillGap
	}
	if inner.Range() == 0 || max(below, above) < gap*inner.Range() {
		return 0, 0
	}
	return extreme, gap
}

// addFill takes an extreme for a fill, if it lies as far from all the other values as the sample showed.
func (b *Block) addFill(extreme, gap float64) bool {
	fills := append(b.fills, extreme)
	var rest check.Statistics
	levels := make([]check.Statistics, b.LevelCount)
	for at := range b.Spans() {
		part := check.Measure(b.without(fills, at), b.Zero)
		rest.Merge(part)
		levels[at.Level].Merge(part)
	}
	if max(rest.Min-extreme, extreme-rest.Max) < gap*rest.Range() {
		return false
	}
	b.fills = fills
	b.Field = rest
	// A fill would swell the standard deviation, and so hide from the guard that the rest was erased.
	for i := range b.Levels {
		b.Levels[i].Values = levels[i]
	}
	return true
}

func occursTwice(values []float64, value float64) bool {
	return slices.Contains(values[slices.Index(values, value)+1:], value)
}
