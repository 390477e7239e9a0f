package pyramid

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gridpress/gridpress/internal/coding/bitcoder"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/wire"
)

// Encoder keeps its buffers from one call to the next. The zero value is ready.
type Encoder struct {
	reconstructor
	// Effort is how many times the usual sample the predictors are fitted to; 0 means 1.
	Effort  int
	bands   [][]float32 // the odd points of each split
	evens   [2][]float32
	targets []float32 // what interpolation misses in the band at hand
	fitter  fitter
	tokens  tokens
	coded   []codedBand
	cost    uint64 // of the tokens, roughly, in cost units
	counts  [contexts][escape + 1]uint32
	coder   coder
	escaped []int32

	sideBytes, scratch []byte
}

// codedBand says where a band's tokens start, and their tables.
type codedBand struct {
	first  int
	tables tableMap
}

// Quantize takes planes of two columns or more from load, and passes to emit what they will decode to.
// That is within 1, but for float32's rounding. Points that are NaN do not matter. holes is nil, or a bitmap of them.
func (e *Encoder) Quantize(shape Shape, holes []uint64, goal Goal, load, emit Rows) {
	e.reset(shape, holes, bitcoder.NewEncoder(e.sideBytes[:0]))
	root := e.decompose(goal, load)
	_, step := goal.quantizer(len(e.splits))
	e.codeRoot(root, step)
	vectors := shape.len()/width + len(e.splits) + 1
	e.tokens = tokens{
		values: element.Resize(e.tokens.values, vectors*width),
		runs:   element.Resize(e.tokens.runs, vectors),
	}
	e.coded, e.cost = e.coded[:0], 0
	for k := len(e.splits) - 1; k >= 0; k-- {
		e.strip.tolerance, step = goal.quantizer(k)
		e.strip.step = e.codeStep(step)
		e.predict(k)
		first := e.tokens.count
		e.band(k, e.encodeStrip, emit)
		e.chooseTables(e.tokens.values[first:e.tokens.count])
		e.coded = append(e.coded, codedBand{first, e.tables})
	}
	e.sideBytes = e.side.Finish()
}

// decompose splits the planes into bands, and returns the root.
func (e *Encoder) decompose(goal Goal, load Rows) []float32 {
	e.bands = slices.Grow(e.bands[:0], len(e.splits))[:len(e.splits)]
	for k, s := range e.splits {
		e.bands[k] = room(e.bands[k], s.odd.len())
		e.evens[k%2] = room(e.evens[k%2], s.even.len())
		if k == 0 {
			e.partFinest(load)
		} else {
			s.part(e.evens[k%2], e.bands[k], e.evens[1-k%2], s.whole.Planes*s.whole.Rows)
		}
		if goal == Mean {
			tolerance, _ := goal.quantizer(k)
			e.odd = room(e.odd, s.even.Rows*s.even.Cols)
			s.smooth(e.evens[k%2], e.bands[k], e.odd, tolerance)
		}
	}
	return e.evens[(len(e.splits)-1)%2]
}

// partFinest loads the planes a strip at a time, and makes their first split.
func (e *Encoder) partFinest(load Rows) {
	s := e.splits[0]
	rows := s.whole.Planes * s.whole.Rows
	stripRows := min(rows, s.whole.stripRows())
	e.merged = room(e.merged, stripRows*s.whole.Cols)
	for first := 0; first < rows; first += stripRows {
		n := min(stripRows, rows-first)
		load(first*s.whole.Cols, e.merged[:n*s.whole.Cols])
		s.part(e.evens[0][first*s.even.Cols:], e.bands[0][first*s.odd.Cols:], e.merged, n)
	}
}

// predict chooses and codes the weights of split k, and sets the targets.
func (e *Encoder) predict(k int) {
	s, values, margin := &e.splits[k], &e.values[k%2], e.splits[k].odd.margin()
	interpolationCount, missCount := s.features()
	if s.odd.len() >= minFitted {
		e.codeWeights(&e.interpolations[s.axis()], e.fitInterpolation(k), interpolationCount)
	}
	e.targets = room(e.targets, margin+s.odd.len())
	clear(e.targets[:margin])
	negated := e.interpolations[s.axis()].interpolation(1)
	for i := range negated {
		negated[i] = -negated[i]
	}
	stencils := s.stencils(values, negated)
	s.odd.eachPlane(0, s.odd.Planes*s.odd.Rows, func(plane, _, rows, offset int) {
		job := s.filtering(e.targets[margin+offset:], e.bands[k][offset:], values, plane, 0, rows)
		filter(&job, stencils.of(plane))
	})
	// The points that fill the last vector count as holes.
	for i := range width {
		e.targets[margin+s.odd.len()+i] = float32(math.NaN())
	}
	if s.odd.len() >= minFitted {
		e.codeWeights(&e.missPredictions[s.axis()], e.fitMisses(s), missCount)
	}
}

func (e *Encoder) encodeStrip(s *strip, misses, context *stencil) {
	quantize(s, misses, e.targets[s.at:])
	classify(s, context, &e.tokens)
}

// Size returns about how many bytes Append will add.
func (e *Encoder) Size() int { return int(e.cost/costUnit/8) + e.tokens.runCount + len(e.sideBytes) }

// bytesPerGroup is how long a stream must be for each group of states, so that they cost under one percent.
const bytesPerGroup = 3000

// Append appends the planes that Quantize was last given.
func (e *Encoder) Append(dst []byte) []byte {
	doublings := min(maxGroups/2, bits.Len(uint(e.Size()/bytesPerGroup/2)))
	words := e.encodeTokens(width << doublings)
	dst = wire.AppendSection(dst, e.sideBytes)
	dst = wire.AppendSection(dst, e.encodeRuns())
	dst = wire.AppendSection(dst, e.encodeEscapes())
	dst = wire.AppendCount(dst, doublings)
	dst = append(dst, element.AsBytes(e.coder.states[:e.coder.stateCount])...)
	return append(dst, element.AsBytes(words)...)
}

// encodeTokens runs rANS over the tokens from the last to the first, and returns its words. It lists the escapes.
func (e *Encoder) encodeTokens(stateCount int) []uint16 {
	t, c := &e.tokens, &e.coder
	c.stateCount = stateCount
	c.group = t.count & (stateCount - 1)
	c.words = element.Resize(c.words, t.count+2*width)
	c.next = t.count + width
	for i := range c.states {
		c.states[i] = lowestState
	}
	e.escaped = e.escaped[:0]
	end := t.count
	for _, band := range slices.Backward(e.coded) {
		c.tables = band.tables
		for values := t.values[band.first:end]; len(values) > 0; {
			left := c.encode(values)
			for _, token := range slices.Backward(values[left : left+width]) {
				if c.entry(token)&escapeFlag != 0 {
					e.escaped = append(e.escaped, token>>contextBits)
				}
			}
			values = values[:left]
		}
		end = band.first
	}
	return c.words[c.next : t.count+width]
}

// encodeRuns returns the section of runs, in a buffer that encodeEscapes uses too.
func (e *Encoder) encodeRuns() []byte {
	t, section := &e.tokens, bitcoder.NewEncoder(e.scratch[:0])
	var model bitcoder.Number
	for _, run := range t.runs[:t.runCount] {
		section.Uint(&model, uint64(run))
	}
	section.Uint(&model, uint64(t.skipped))
	e.scratch = section.Finish()
	return e.scratch
}

func (e *Encoder) encodeEscapes() []byte {
	section := bitcoder.NewEncoder(e.scratch[:0])
	var model bitcoder.Number
	for _, residual := range slices.Backward(e.escaped) {
		section.Int(&model, int64(residual))
	}
	e.scratch = section.Finish()
	return e.scratch
}
