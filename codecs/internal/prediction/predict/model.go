package predict

import (
	"slices"

	"github.com/gridpress/gridpress/codecs/internal/entropy/varbits"
	"github.com/gridpress/gridpress/internal/simd"
)

const (
	fractionBits = 12
	// A stored weight counts in units of 2^-10, which leaves the two low bits of a sum free for a cell's flags.
	weightShift = fractionBits - 10
	maxWeight   = 1<<(15-weightShift) - 1
)

type offset struct{ up, right int }

var (
	// nearTaps are the gradients that are used in the plane. The wavefront kernel has them built in.
	nearTaps = [...]offset{{0, -1}, {1, -1}, {1, 0}, {1, 1}}
	// farTaps are those that are used in each earlier plane.
	farTaps = [...]offset{{0, 0}, {0, -1}, {1, 0}, {0, 1}, {-1, 0}, {1, 1}}
)

const (
	maxTaps    = len(nearTaps) + 2*len(farTaps)
	maxWeights = 2 * maxTaps
)

// weights has two for each tap: that of the step from the left, and that of the step from above.
type weights [maxWeights]int32

// lorenzoWeights, which the first group's are written against, say that a step is the same as the one above it.
var lorenzoWeights = weights{4: 1 << (fractionBits - weightShift)}

// model says which planes are used, and which rows share weights.
type model struct {
	lags      [2]int // how many planes back each earlier plane is, or 0
	groupRows int
	// stacked says that above a plane stands the first row of the plane before, and not its last.
	stacked bool
}

func (m *model) weightCount() int {
	return 2 * (len(nearTaps) + len(farTaps)*(min(m.lags[0], 1)+min(m.lags[1], 1)))
}

// startsGroup reports whether new weights begin at a row, which counts from 1. Small planes share theirs, but the first
// plane has none before it and keeps to itself.
func (g *grid) startsGroup(plane, row int) bool {
	if g.groupRows < g.Rows {
		return (row-1)%g.groupRows == 0
	}
	return row == 1 && (plane == 0 || (plane-1)%(g.groupRows/g.Rows) == 0)
}

// rowsLeft returns how many rows from this one on are in its plane and group.
func (g *grid) rowsLeft(row int) int {
	return min(g.planeRows-row, g.groupRows-(row-1)%g.groupRows)
}

// weightOrder is the Golomb order of a weight's change from the group before.
const weightOrder = 6

func (w *weights) write(out *varbits.Writer, previous *weights, count int) {
	for i, weight := range w[:count] {
		out.PutSigned(weight-previous[i], weightOrder)
	}
}

func (w *weights) read(in *varbits.Reader, count int) {
	for i := range count {
		w[i] = clampWeight(w[i] + in.Signed(weightOrder))
	}
}

func clampWeight(weight int32) int32 { return max(-maxWeight, min(weight, maxWeight)) }

// tap is one term of the filter. The kernels know the layout.
type tap struct {
	offset  int32 // in the ring of gradients
	weights [2]int16
}

// setTaps fills g.taps and g.scales for a plane, the near taps first. A plane that lacks an earlier one reads itself
// with a scale of 0. fresh says that the weights are not those of the last call.
func (g *grid) setTaps(plane int, w *weights, fresh bool) {
	g.taps = g.tapRoom[:g.weightCount()/2]
	if fresh {
		g.aim(0, nearTaps[:], 0)
		g.weigh(0, len(nearTaps), w, 1)
	}
	first := len(nearTaps)
	for _, lag := range g.lags {
		if lag == 0 {
			continue
		}
		from, scale := 0, float32(0)
		if lag <= plane {
			from = g.gradientAt(plane-lag, 0) - g.gradientAt(plane, 0)
			scale = g.scale(plane-lag, plane)
		}
		g.aim(first, farTaps[:], from)
		if fresh || scale != g.scales[first] {
			g.weigh(first, len(farTaps), w, scale)
		}
		first += len(farTaps)
	}
}

// aim points the taps from first on at their cells, in the plane that starts from cells away in the ring.
func (g *grid) aim(first int, offsets []offset, from int) {
	for k, o := range offsets {
		g.taps[first+k].offset = int32(from - o.up*g.stride + o.right)
	}
}

// weigh gives count taps from first on their weights, times scale.
func (g *grid) weigh(first, count int, w *weights, scale float32) {
	for k := first; k < first+count; k++ {
		for half := range 2 {
			scaled := int32(float32(w[2*k+half]) * scale)
			g.taps[k].weights[half] = int16(clampWeight(scaled) << weightShift)
		}
		g.scales[k] = scale
	}
}

// maxScale bounds the ratio of two planes' units. Past it, the earlier plane is not used.
const maxScale = 256

func (g *grid) scale(earlier, plane int) float32 {
	if g.Steps == nil {
		return 1
	}
	ratio := g.Steps[earlier] / g.Steps[plane]
	if ratio > 0 && ratio <= maxScale {
		return ratio
	}
	return 0
}

func dot(gradient uint32, weights [2]int16) uint32 {
	return uint32(int32(int16(gradient))*int32(weights[0]) + int32(gradient)>>16*int32(weights[1]))
}

// filter sets the first n sums, and maybe slack more, to one half plus the taps' terms for the cells from at on.
func (g *grid) filter(sums []uint32, n, at int, taps []tap) {
	if simd.Active != simd.Portable {
		filterVector(sums[:n+slack][:n], g.gradients, at, taps)
		return
	}
	sums = sums[:n]
	for i := range sums {
		sums[i] = 1 << (fractionBits - 1)
	}
	for ; len(taps) >= 2; taps = taps[2:] { // Taps come in even numbers.
		a := g.gradients[at+int(taps[0].offset):][:len(sums)]
		b := g.gradients[at+int(taps[1].offset):][:len(sums)]
		wa, wb := taps[0].weights, taps[1].weights
		for i := range sums {
			sums[i] += dot(a[i], wa) + dot(b[i], wb)
		}
	}
}

// reaching returns the taps without the last earlier planes, where those have no weight.
func (g *grid) reaching() []tap {
	hasWeight := func(t tap) bool { return t.weights != [2]int16{} }
	n := len(g.taps)
	for n > len(nearTaps) && !slices.ContainsFunc(g.taps[n-len(farTaps):n], hasWeight) {
		n -= len(farTaps)
	}
	return g.taps[:n]
}
