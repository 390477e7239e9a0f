package pyramid

import "math"

const (
	contextBits = 5
	contexts    = 1 << contextBits
	// quietContext is that of a vector whose points all have context 0. Such vectors are skipped where they are zero.
	quietContext = contexts - 1
	// mostGroups is how many vectors of rANS states may take turns. More are quicker, and each costs about 24 bytes.
	mostGroups = 4
	// mostBatch is the most contexts that the assembly has room for. Half a row keeps rows from waiting for each other.
	mostBatch = 64
	// lowestState is the least that a state is between symbols.
	lowestState = 1 << 16
)

// tableMap holds the table of each context.
type tableMap [contexts]uint8

// lanes is the state of the interleaved rANS coder. Each vector that is coded takes the next group of states.
type lanes struct {
	states [mostGroups * width]uint32
	tables tableMap
	words  []uint16 // with a vector of slack at either end
	next   int      // the index of the next word to read, or of the last that was written
	turn   int      // the first state of the next group
	turns  int      // how many states there are
	skip   int      // quiet vectors that are left to skip, or that have been; -1 where the next count must be read
}

// contextsAt returns the contexts of a vector, which are three to each doubling of the sizes around a point.
func (s *strip) contextsAt(st *stencil, i int) (vector [width]uint32, quiet bool) {
	var union uint32
	for lane, sum := range st.sum(s.sizes, s.at+i, contextGroups) {
		level := math.Float32bits(max(0, sum+s.activity[i+lane])+1) - math.Float32bits(1)
		vector[lane] = min(level*3>>23, quietContext-1)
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
	values []int32
	runs   []int32
	count  int // of values
	ran    int // of runs
	skip   int // vectors in the run so far
}

func classifyPortable(s *strip, st *stencil, t *tokens) {
	for i := 0; i < s.n; i += width {
		vector, quiet := s.contextsAt(st, i)
		residuals := (*[width]float32)(s.residuals[i:])
		if quiet {
			if *residuals == [width]float32{} {
				t.skip++
				continue
			}
			t.runs[t.ran], t.ran, t.skip = int32(t.skip), t.ran+1, 0
		}
		for lane, context := range vector {
			t.values[t.count+lane] = int32(residuals[lane])<<contextBits | int32(context)
		}
		t.count += width
	}
}

// encodePortable codes vectors from the last to the first, and returns how many values are left.
// It stops after a vector that has an escape.
func encodePortable(l *lanes, values []int32) int {
	for left := len(values) - width; left >= 0; left -= width {
		l.turn = (l.turn - width) & (l.turns - 1)
		var union uint32
		for lane := width - 1; lane >= 0; lane-- {
			entry, x := l.entry(values[left+lane]), l.states[l.turn+lane]
			count := entry >> frequencyShift % slots
			if x>>(32-slotBits) >= count {
				l.next--
				l.words[l.next], x = uint16(x), x>>16
			}
			l.states[l.turn+lane] = x/count<<slotBits + x%count + entry%slots
			union |= entry
		}
		if union&escapeFlag != 0 {
			return left
		}
	}
	return 0
}

func (l *lanes) entry(token int32) uint32 {
	return encodingTables[l.tables[token&(contexts-1)]][uint8(max(-escape, min(escape, token>>contextBits)))]
}

// decodePortable decodes vectors from point i, and returns where it stopped: at the end, or after a vector that
// has an escape, which it gives as -escape, or that ends a run.
func decodePortable(s *strip, st *stencil, l *lanes, i int) int {
	for stop := false; i < s.n && !stop; i += width {
		vector, quiet := s.contextsAt(st, i)
		residuals, sizes := s.residuals[i:][:width], s.sizes[s.at+i:][:width]
		if quiet {
			if l.skip--; l.skip >= 0 {
				clear(residuals)
				clear(sizes)
				continue
			}
			stop = true
		}
		for lane, context := range vector {
			x := l.states[l.turn+lane]
			entry := decodingTables[l.tables[context]][x%slots]
			if x = entry>>frequencyShift%slots*(x>>slotBits) + entry%slots; x < lowestState {
				x = x<<16 | uint32(l.words[l.next])
				l.next++
			}
			l.states[l.turn+lane] = x
			residuals[lane] = float32(int32(entry) >> symbolShift)
			sizes[lane] = abs(residuals[lane]) * s.gain
			stop = stop || entry>>symbolShift == escape
		}
		l.turn, l.next = (l.turn+width)&(l.turns-1), min(l.next, len(l.words)-width)
	}
	return i
}
