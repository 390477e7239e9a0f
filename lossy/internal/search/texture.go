package search

import (
	"math"
	"slices"

	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/lossy/internal/check"
	"github.com/gridpress/gridpress/lossy/internal/families"
	"github.com/gridpress/gridpress/lossy/internal/finite"
)

const (
	// texturePoints is how many places of a block are sampled.
	texturePoints = 128
	// runLength is how many neighbours in a row a second difference takes.
	runLength = 3
	// meanSteps is the step, in mean errors, at which a pointwise bound would favour the same family as a mean one.
	meanSteps = 7
)

// texture is what a sample says of how a block will code.
type texture struct {
	// bits is about how many bits a value takes beyond what rounding itself adds.
	bits float64
	// flat is the share of points that equal their neighbours, as the zeros of rain do.
	flat float64
	// crossings is the share of points that a grid would round to another value than their neighbour.
	crossings float64
}

// run is a value with its first and second differences along its row.
type run struct{ value, first, second float64 }

func runAt(b *families.Block, start int) run {
	x := b.Original(check.Span{Start: start, Len: runLength})
	return run{value: x[1], first: x[2] - x[1], second: x[2] - x[1] - (x[1] - x[0])}
}

// measureTexture samples what four simple predictors would leave, in units of the step that the requirement allows at
// each place. The best of them stands for the block.
func measureTexture(b *families.Block) texture {
	shape := b.Planes()
	// These distances lead to the row above and to the plane before. They are 0 where the block has no such axis.
	up := shape.Cols * min(1, shape.Rows-1)
	back := shape.Rows * shape.Cols * min(1, shape.Planes-1)
	neighbour := func(start, distance int) run {
		if distance == 0 {
			return run{}
		}
		return runAt(b, start-distance)
	}

	var costs [4]int
	counted, flat, crossings := 0, 0, 0.0
	places := b.Len - back - up - runLength
	points := min(texturePoints, places)
	for i := range points {
		start := back + up + ints.Spread(i, points, 1, places)
		here := runAt(b, start)
		above := neighbour(start, up)
		before := neighbour(start, back)
		aboveBefore := neighbour(start, back+up)
		if !finite.Is(here.second + above.second + before.second + aboveBefore.second) {
			continue
		}
		counted++
		if here.first == 0 && here.second == 0 {
			flat++
			continue
		}
		step := stepAt(b, here.value)
		slopes := math.Abs(here.first)
		if up > 0 {
			slopes += math.Abs(here.value - above.value)
		}
		crossings += min(1, finite.Clamp(slopes/2/step))

		residuals := [4]float64{here.first, here.first - above.first, here.second - above.second, here.second}
		if up > 0 && back > 0 {
			residuals[3] = here.first - above.first - (before.first - aboveBefore.first)
		}
		for k, residual := range residuals {
			costs[k] += costOf(math.Abs(residual) / step)
		}
	}
	n := float64(max(1, counted))
	bits := float64(slices.Min(costs[:])) / costsPerBit / n
	return texture{bits: bits, flat: float64(flat) / n, crossings: crossings / n}
}

// stepAt returns about the step that the requirement allows at a value.
func stepAt(b *families.Block, value float64) float64 {
	l := &b.Limits
	step := 2 * l.Ceiling
	for _, budget := range l.Budgets {
		if !budget.IsBias() {
			step = min(step, meanSteps*budget.Allowed/float64(max(1, b.Field.Nonzero)))
		}
	}
	if finite.Is(l.Relative) {
		step = min(step, 2*max(l.Floor, l.Relative*math.Abs(value-b.Zero)))
	}
	return step
}

// costsPerBit is the unit of ints.Log2.
const costsPerBit = 256

// costOf returns log2(1 + 2 * steps), in fixed point so that every machine chooses alike.
func costOf(steps float64) int {
	const one, largest = 16, 1 << 40
	scaled := uint64(min(finite.Clamp(steps*(2*one)), largest))
	return ints.Log2(scaled+one) - ints.Log2(one)
}
