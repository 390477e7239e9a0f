package pyramid

import (
	"math"

	"github.com/gridpress/gridpress/internal/coding/bitcoder"
)

// This file codes the side information of the format's section "Splits". Each function serves both directions: the
// encoder passes the value to be coded, and the decoder passes any value and gets the coded one.

const (
	// stepUnit is the denominator of stored steps, which stay within largestStep.
	stepUnit    = 128
	largestStep = 8 * stepUnit
)

// models are the adaptive models of the side information.
type models struct {
	step, root, weight, scale, run, escape bitcoder.Number
	sameTable                              [2]bitcoder.Bit
	shape                                  [shapes]bitcoder.Bit
}

// firstTable returns a context's table until a band changes it.
func firstTable(context int) uint8 {
	if context == quietContext {
		return shapes * 11
	}
	return uint8(shapes*(4+context*4/3) + 1)
}

// axis returns where a split's weights are kept.
func (s *split) axis() int {
	if s.byRows {
		return 1
	}
	return 0
}

// codeStep codes a step as the change from the one before.
func (r *reconstructor) codeStep(step int32) float32 {
	change := r.side.Int(&r.models.step, int64(step-r.step))
	r.step = max(1, min(largestStep, r.step+int32(change)))
	return float32(r.step) / stepUnit
}

// codeRoot codes the first point of each plane as the change from the one before. The decoder has no targets.
func (r *reconstructor) codeRoot(targets []float32, step int32) {
	last := len(r.splits) - 1
	values, sizes := &r.values[last%2], &r.sizes[last%2]
	stepSize := r.codeStep(step)
	values.reset(r.splits[last])
	sizes.reset(r.splits[last])
	clear(sizes.data)
	var steps int64
	for plane := range values.Planes {
		var change int64
		if targets != nil && abs(targets[plane]) <= largestResidual {
			change = int64(math.RoundToEven(float64(targets[plane]/stepSize))) - steps
		}
		steps += r.side.Int(&r.models.root, change)
		values.data[values.at(plane, 0)] = float32(int32(steps)) * stepSize
		values.fillSides(plane, 0, 1)
	}
}

// codeWeights codes the first n of next as the change from current, which it updates.
func (r *reconstructor) codeWeights(current *weights, next weights, n int) {
	for i := range n {
		change := r.side.Int(&r.models.weight, int64(next[i]-current[i])/weightStep) % largestWeight
		current[i] = max(-largestWeight, min(largestWeight, current[i]+int32(change)*weightStep))
	}
}

// weightStep is what stored weights are multiples of.
const weightStep = 2

// features returns how many weights the interpolation and the prediction of misses have in a band.
func (s *split) features() (interpolation, misses int) {
	if s.odd.Planes == 1 {
		return 4, earlierInPlane
	}
	return 5, len(earlierGroups)
}

// minFitted is the fewest points in a band that has weights of its own.
const minFitted = 256

// codeTables codes the tables that change with a band.
func (r *reconstructor) codeTables(next *tableMap) {
	changed := 0
	for context, old := range r.tables {
		if r.side.Flag(&r.models.sameTable[changed], next[context] == old) {
			changed = 0
			continue
		}
		oldScale := int64(old / shapes)
		scale := oldScale + r.side.Int(&r.models.scale, int64(next[context]/shapes)-oldScale)%scales
		high := r.side.Bit(&r.models.shape[0], uint32(next[context]>>1&1))
		shape := 2*high + r.side.Bit(&r.models.shape[1+high], uint32(next[context]&1))
		r.tables[context] = uint8(max(0, min(scales-1, scale)))*shapes + uint8(shape)
		changed = 1
	}
}
