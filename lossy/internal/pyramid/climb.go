package pyramid

import (
	"math"
	"math/bits"

	"github.com/gridpress/gridpress/internal/coding/bitcoder"
)

// stepUnit is the denominator of stored steps.
const stepUnit = 128

// climb is what the encoder and the decoder share: the way from the root back to the whole planes.
type climb struct {
	splits          []split
	holes           []uint64 // nil, or a bit for each point
	values, sizes   [2]grid  // at the even points of a split, by its index modulo 2
	strip           strip
	odd, merged     []float32
	side            bitcoder.Coder // steps, weights, tables and the root
	models          models
	step            int32
	interpolations  [2]weights // of the last split by columns, and by rows
	missPredictions [2]weights
	tables          tableMap
}

// models are those of the side information.
type models struct {
	step, root, weight, scale, run, escape bitcoder.Number
	sameTable                              [2]bitcoder.Bit
	shape                                  [shapes]bitcoder.Bit
}

// Rows receives or supplies consecutive rows of the planes, starting at a point.
type Rows func(first int, values []float32)

func (c *climb) reset(shape Shape, holes []uint64, side bitcoder.Coder) {
	c.splits, c.side, c.models, c.step = appendSplits(c.splits[:0], shape), side, models{}, 0
	c.holes, c.interpolations, c.missPredictions = holes, [2]weights{cubic, cubic}, [2]weights{}
	for context := range c.tables {
		c.tables[context] = firstTable(context)
	}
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
func (c *climb) codeStep(step int32) float32 {
	c.step = max(1, min(8*stepUnit, c.step+int32(c.side.Int(&c.models.step, int64(step-c.step)))))
	return float32(c.step) / stepUnit
}

// codeRoot codes the first point of each plane as the change from the one before. The decoder has no targets.
func (c *climb) codeRoot(targets []float32, step int32) {
	last := len(c.splits) - 1
	values, sizes, size := &c.values[last%2], &c.sizes[last%2], c.codeStep(step)
	values.reset(c.splits[last])
	sizes.reset(c.splits[last])
	clear(sizes.data)
	var whole int64
	for plane := range values.Planes {
		var change int64
		if targets != nil && abs(targets[plane]) <= largestResidual {
			change = int64(math.RoundToEven(float64(targets[plane]/size))) - whole
		}
		whole += c.side.Int(&c.models.root, change)
		values.data[values.at(plane, 0)] = float32(int32(whole)) * size
		values.fillSides(plane, 0, 1)
	}
}

// codeWeights codes the first n of next as the change from current, which it updates.
func (c *climb) codeWeights(current *weights, next weights, n int) {
	for i := range n {
		change := c.side.Int(&c.models.weight, int64(next[i]-current[i])/weightStep) % largestWeight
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

// leastFitted is the fewest points in a band that has weights of its own.
const leastFitted = 256

// codeTables codes the tables that change with a band.
func (c *climb) codeTables(next *tableMap) {
	changed := 0
	for context, old := range c.tables {
		if c.side.Flag(&c.models.sameTable[changed], next[context] == old) {
			changed = 0
			continue
		}
		scale := int64(old/shapes) + c.side.Int(&c.models.scale, int64(next[context]/shapes)-int64(old/shapes))%scales
		high := c.side.Bit(&c.models.shape[0], uint32(next[context]>>1&1))
		shape := 2*high + c.side.Bit(&c.models.shape[1+high], uint32(next[context]&1))
		c.tables[context], changed = uint8(max(0, min(scales-1, scale)))*shapes+uint8(shape), 1
	}
}

// eachPlane calls visit for the part in each plane of n rows of a band, which are counted through all its planes.
// offset is the part's first point among those rows.
func (s Shape) eachPlane(first, n int, visit func(plane, row, rows, offset int)) {
	for plane, row, done := first/s.Rows, first%s.Rows, 0; done < n; plane, row = plane+1, 0 {
		rows := min(n-done, s.Rows-row)
		visit(plane, row, rows, done*s.Cols)
		done += rows
	}
}

// silence is an activity that no neighbours make up for, so that a point's context is 0.
const silence = -0x1p100

// silenceHoles gives the holes in rows of a band the context of the quietest points. Their residuals are nearly all zero.
func (c *climb) silenceHoles(activity []float32, s *split, plane, row, rows int) {
	full := c.splits[0].whole
	first := s.colPitch / 2
	if s.byRows {
		first = s.rowPitch / 2 * full.Cols
	}
	for r := range rows {
		point := first + (plane*full.Rows+(row+r)*s.rowPitch)*full.Cols
		line := activity[r*s.odd.Cols:][:s.odd.Cols]
		for col := 0; col < len(line); col, point = col+1, point+s.colPitch {
			if word := c.holes[point>>6]; word>>(point&63)&1 != 0 {
				line[col] = silence
			} else if word == 0 && s.colPitch <= 16 {
				skipped := (63 - point&63) >> bits.TrailingZeros(uint(s.colPitch))
				col, point = col+skipped, point+skipped*s.colPitch
			}
		}
	}
}

// band rebuilds split k from its even points. code must set the residuals, sizes and misses of each strip.
// The finest split goes to emit.
func (c *climb) band(k int, code func(s *strip, misses, context *stencil), emit Rows) {
	s, st := &c.splits[k], &c.strip
	margin, stripRows := s.odd.margin(), min(s.odd.stripRows(), s.odd.Planes*s.odd.Rows)
	st.misses, st.sizes = room(st.misses, margin+s.odd.len()), room(st.sizes, margin+s.odd.len())
	clear(st.misses[:margin])
	clear(st.sizes[:margin])
	points := stripRows * s.odd.Cols
	st.residuals, st.activity, c.odd = room(st.residuals, points), room(st.activity, points), room(c.odd, points)
	// Each band's sizes count twice those of the band before, so older ones fade without being touched.
	st.gain = float32(uint64(1) << (len(c.splits) - k))
	st.batch = max(width, min(mostBatch, (s.odd.Cols-2)/2)&^(2*width-1))
	st.together = s.odd.Cols - 1
	values, sizes, nextValues, nextSizes := &c.values[k%2], &c.sizes[k%2], &c.values[1-k%2], &c.sizes[1-k%2]
	if k > 0 {
		nextValues.reset(c.splits[k-1])
		nextSizes.reset(c.splits[k-1])
	} else {
		c.merged = room(c.merged, stripRows*s.whole.Cols)
	}
	interpolation, activity := s.stencils(values, c.interpolations[s.axis()].interpolation(1)), s.activityStencil(sizes, st.gain)
	misses, context := s.odd.missStencil(c.missPredictions[s.axis()]), s.odd.contextStencil(st.gain)

	for first := 0; first < s.odd.Planes*s.odd.Rows; first += stripRows {
		n := min(stripRows, s.odd.Planes*s.odd.Rows-first)
		st.at, st.n = margin+first*s.odd.Cols, (n*s.odd.Cols+width-1)&^(width-1)
		s.odd.eachPlane(first, n, func(plane, row, rows, offset int) {
			filter(&filtering{st.activity[offset:], nil, sizes.data, sizes.at(plane, row), 0, sizes.stride, rows, s.odd.Cols}, &activity)
			if c.holes != nil {
				c.silenceHoles(st.activity[offset:], s, plane, row, rows)
			}
		})
		clear(st.activity[n*s.odd.Cols : st.n])
		code(st, &misses, &context)
		s.odd.eachPlane(first, n, func(plane, row, rows, offset int) {
			filter(&filtering{c.odd, st.misses[st.at+offset:], values.data, values.at(plane, row), s.odd.Cols, values.stride, rows, s.odd.Cols}, interpolation.of(plane))
			if k > 0 {
				s.mergeInto(nextValues, values, c.odd, plane, row, rows)
				s.mergeInto(nextSizes, sizes, st.sizes[st.at+offset:], plane, row, rows)
			} else {
				s.merge(c.merged[offset/s.odd.Cols*s.whole.Cols:], s.whole.Cols, values, c.odd, plane, row, rows)
			}
		})
		if k == 0 {
			emit(first*s.whole.Cols, c.merged[:n*s.whole.Cols])
		}
	}
}
