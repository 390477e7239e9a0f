package lossy

import (
	"math"

	"github.com/gridpress/gridpress/internal/ints"
)

const (
	// Grids win where a value takes more bits than rough, and the transform where it takes fewer than smooth.
	rough, smooth = 1.6, 1.1
	// smoothForMax is lower, because that level codes grids much better.
	smoothForMax = 0.2
	// A grid may win at any step where more points than flat equal their neighbours.
	flat = 0.2
	// Where crossings are rare, a grid takes about crossingBits for each.
	rare, crossingBits = 0.03, 4
	// meanSteps is the step, in mean errors, at which a pointwise bound would favour the same family as a mean one.
	meanSteps = 7
)

// texture is what a sample says of how a block will code.
type texture struct {
	// bits is about how many a value takes beyond what rounding itself adds.
	bits float64
	// flat is the share of points that equal their neighbour, as the zeros of rain do.
	flat float64
	// crossings is the share of points that a grid would round to another value than their neighbour.
	crossings float64
}

// texture samples the least of the differences of first and higher order, in rows and across planes, in units of the
// step that the requirement allows there.
func (e *Encoder) texture() texture {
	l := e.limits
	widest := 2 * l.ceiling
	for _, b := range l.budgets {
		if b.term.kind != bias {
			widest = min(widest, meanSteps*b.allowed/float64(max(1, e.own.Nonzero)))
		}
	}
	const points, run = 128, 3
	shape := e.shape()
	up, back := shape.Cols*min(1, shape.Rows-1), shape.Rows*shape.Cols*min(1, shape.Planes-1)
	reach := back + up + run
	var sums [4]int
	counted, equal, crossings := 0, 0, 0.0
	for i := range min(points, e.n-reach) {
		var middles, first, second [4]float64 // values and differences along this row, the row above, and both in the plane before
		start, step := back+up+ints.Spread(i, min(points, e.n-reach), 1, e.n-reach), widest
		for row, distance := range [...]int{0, up, back, back + up} {
			if x := e.without(e.fills, span{start: start - distance, n: run}); row == 0 || distance > 0 {
				middles[row] = x[1]
				first[row], second[row] = x[2]-x[1], x[2]-x[1]-(x[1]-x[0])
				if row == 0 && finite(l.relative) {
					step = min(step, 2*max(l.floor, l.relative*math.Abs(x[1]-e.Zero)))
				}
			}
		}
		if !finite(second[0] + second[1] + second[2] + second[3]) {
			continue
		}
		if counted++; first[0] == 0 && second[0] == 0 {
			equal++
			continue
		}
		crossings += min(1, saturate((math.Abs(first[0])+math.Abs(middles[0]-middles[min(1, up)]))/2/step))
		for k, difference := range [...]float64{first[0], first[0] - first[1], second[0] - second[1], first[0] - first[1] - (first[2] - first[3])} {
			if k == 3 && (up == 0 || back == 0) {
				difference = second[0]
			}
			sums[k] += ints.Log2(uint64(min(saturate(math.Abs(difference)/step*32), 1<<40))+16) - ints.Log2(16)
		}
	}
	n := float64(max(1, counted))
	return texture{float64(min(sums[0], sums[1], sums[2], sums[3])) / 256 / n, float64(equal) / n, crossings / n}
}
