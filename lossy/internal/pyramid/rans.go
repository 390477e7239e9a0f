package pyramid

import (
	"math"

	"github.com/gridpress/gridpress/internal/simd"
)

// This file has the format's section "Residuals".

const (
	contextBits = 5
	contexts    = 1 << contextBits
	// quietContext is the context of a vector whose points all have context 0. Such a vector is skipped if it is zero.
	quietContext = contexts - 1
	// maxGroups is how many vectors of rANS states may take turns. More are quicker, and each costs about 24 bytes.
	maxGroups = 4
	// maxBatch is the most contexts that the kernels work out together.
	maxBatch = 64
	// lowestState is the least that a state is between symbols.
	lowestState = 1 << 16
)

// tableMap holds the table of each context.
type tableMap [contexts]uint8

// coder is the state of the interleaved rANS coder. Each vector that is coded takes the next group of states.
type coder struct {
	states     [maxGroups * width]uint32
	tables     tableMap
	words      []uint16 // with a vector of slack at either end
	next       int      // the index of the next word to read, or of the last that was written
	group      int      // the first state of the next group
	stateCount int      // how many states are in use
	skip       int      // how many quiet vectors are left to skip; -1 where the next run must be read
}

// contextsAt returns the contexts of a vector, which are three to each doubling of the sizes around a point.
func (s *strip) contextsAt(st *stencil, i int) (vector [width]uint32, quiet bool) {
	var union uint32
	for lane, sum := range st.sum(s.sizes, s.at+i, contextGroups) {
		// The bits of a float are about its logarithm, with 23 bits after the point.
		logarithm := math.Float32bits(max(0, sum+s.activity[i+lane])+1) - math.Float32bits(1)
		vector[lane] = min(logarithm*3>>23, quietContext-1)
		union |= vector[lane]
	}
	if union == 0 {
		for lane := range vector {
			vector[lane] = quietContext
		}
	}
	return vector, union == 0
}

// tokens collects the residuals that are to be coded, each above its context, and the runs of skipped vectors.
type tokens struct {
	values   []int32
	runs     []int32
	count    int // of values
	runCount int
	skipped  int // vectors in the run so far
}

// endRun records the vectors that have been skipped, and starts a new run.
func (t *tokens) endRun() {
	t.runs[t.runCount] = int32(t.skipped)
	t.runCount++
	t.skipped = 0
}

// classify adds a strip's residuals to the tokens. The kernel overwrites the strip's activity.
func classify(s *strip, st *stencil, t *tokens) {
	if simd.Active != simd.Portable {
		classifyVector(s, st, t)
		return
	}
	for i := 0; i < s.n; i += width {
		vector, quiet := s.contextsAt(st, i)
		residuals := (*[width]float32)(s.residuals[i:])
		if quiet {
			if *residuals == [width]float32{} {
				t.skipped++
				continue
			}
			t.endRun()
		}
		for lane, context := range vector {
			t.values[t.count+lane] = int32(residuals[lane])<<contextBits | int32(context)
		}
		t.count += width
	}
}

// encode codes vectors from the last to the first, and returns how many values are left. It stops after a vector that
// has an escape.
func (c *coder) encode(values []int32) (left int) {
	if simd.Active != simd.Portable {
		encodeVector(c, values, &left)
		return left
	}
	for left = len(values) - width; left >= 0; left -= width {
		c.group = (c.group - width) & (c.stateCount - 1)
		var union uint32
		for lane := width - 1; lane >= 0; lane-- {
			entry := c.entry(values[left+lane])
			start, frequency := entry%slots, entry>>frequencyShift%slots
			x := c.states[c.group+lane]
			if x>>(32-slotBits) >= frequency {
				c.next--
				c.words[c.next] = uint16(x)
				x >>= 16
			}
			c.states[c.group+lane] = x/frequency<<slotBits + x%frequency + start
			union |= entry
		}
		if union&escapeFlag != 0 {
			return left
		}
	}
	return 0
}

// entry returns a token's entry in encodingTables.
func (c *coder) entry(token int32) uint32 {
	symbol := uint8(max(-escape, min(escape, token>>contextBits)))
	return encodingTables[c.tables[token&(contexts-1)]][symbol]
}

// decode decodes the vectors of a strip from point i on, and returns where it stopped: at the end, after a vector that
// ends a run, or after one that has an escape, which it gives as -escape.
func (c *coder) decode(s *strip, st *stencil, i int) int {
	if simd.Active != simd.Portable {
		decodeVector(s, st, c, &i, s.batch > width)
		return i
	}
	for stop := false; i < s.n && !stop; i += width {
		vector, quiet := s.contextsAt(st, i)
		residuals, sizes := s.residuals[i:][:width], s.sizes[s.at+i:][:width]
		if quiet {
			c.skip--
			if c.skip >= 0 {
				clear(residuals)
				clear(sizes)
				continue
			}
			stop = true
		}
		for lane, context := range vector {
			x := c.states[c.group+lane]
			entry := decodingTables[c.tables[context]][x%slots]
			place, frequency := entry%slots, entry>>frequencyShift%slots
			x = frequency*(x>>slotBits) + place
			if x < lowestState {
				x = x<<16 | uint32(c.words[c.next])
				c.next++
			}
			c.states[c.group+lane] = x
			residuals[lane] = float32(int32(entry) >> symbolShift)
			sizes[lane] = abs(residuals[lane]) * s.gain
			stop = stop || entry>>symbolShift == escape
		}
		c.group = (c.group + width) & (c.stateCount - 1)
		// A damaged stream stays on its last vector of words.
		c.next = min(c.next, len(c.words)-width)
	}
	return i
}
