package jpeg2000

import "math/bits"

// probabilities is table C.2: the estimate, the next states after the more and the less probable symbol, and whether
// the latter swaps the two.
var probabilities = [47][4]uint16{
	{0x5601, 1, 1, 1}, {0x3401, 2, 6, 0}, {0x1801, 3, 9, 0}, {0x0ac1, 4, 12, 0}, {0x0521, 5, 29, 0},
	{0x0221, 38, 33, 0}, {0x5601, 7, 6, 1}, {0x5401, 8, 14, 0}, {0x4801, 9, 14, 0}, {0x3801, 10, 14, 0},
	{0x3001, 11, 17, 0}, {0x2401, 12, 18, 0}, {0x1c01, 13, 20, 0}, {0x1601, 29, 21, 0}, {0x5601, 15, 14, 1},
	{0x5401, 16, 14, 0}, {0x5101, 17, 15, 0}, {0x4801, 18, 16, 0}, {0x3801, 19, 17, 0}, {0x3401, 20, 18, 0},
	{0x3001, 21, 19, 0}, {0x2801, 22, 19, 0}, {0x2401, 23, 20, 0}, {0x2201, 24, 21, 0}, {0x1c01, 25, 22, 0},
	{0x1801, 26, 23, 0}, {0x1601, 27, 24, 0}, {0x1401, 28, 25, 0}, {0x1201, 29, 26, 0}, {0x1101, 30, 27, 0},
	{0x0ac1, 31, 28, 0}, {0x09c1, 32, 29, 0}, {0x08a1, 33, 30, 0}, {0x0521, 34, 31, 0}, {0x0441, 35, 32, 0},
	{0x02a1, 36, 33, 0}, {0x0221, 37, 34, 0}, {0x0141, 38, 35, 0}, {0x0111, 39, 36, 0}, {0x0085, 40, 37, 0},
	{0x0049, 41, 38, 0}, {0x0025, 42, 39, 0}, {0x0015, 43, 40, 0}, {0x0009, 44, 41, 0}, {0x0005, 45, 42, 0},
	{0x0001, 45, 43, 0}, {0x5601, 46, 46, 0},
}

// A context's state has its estimate in the top 16 bits; its low byte is twice its row of the table, plus the more
// probable symbol.
func contextState(row, symbol uint16) uint64 {
	return uint64(probabilities[row][0])<<48 | uint64(2*row+symbol)
}

const (
	estimateMask = 0xffff << 48

	// maxWords is more than any code block can use: a decision takes 15 bits at most, and a column of four samples
	// needs fewer than 16 decisions a plane.
	maxWords = maxBlockSide * maxBlockSide * 4 * maxPlanes * 15 / 32
)

// arithmetic is the MQ decoder of annex C, with its registers at the top of 64 bits.
type arithmetic struct {
	interval uint64
	code     uint64 // below its valid bits comes a single one, which says when to refill
	next     uint64 // index into words
	last     uint64 // index of a word of ones, which repeats for ever
	contexts [32]uint64

	afterLikely, afterUnlikely [256]uint64 // by the low byte of a state

	words []uint32
}

func (a *arithmetic) buildTables() {
	for row, entry := range probabilities {
		for symbol := range uint16(2) {
			a.afterLikely[2*row+int(symbol)] = contextState(entry[1], symbol)
			a.afterUnlikely[2*row+int(symbol)] = contextState(entry[2], symbol^entry[3])
		}
	}
}

func (a *arithmetic) start(data []byte) {
	a.unstuff(data[:min(len(data), 4*maxWords)])
	a.interval = 1 << 63
	a.code = uint64(a.words[0])<<31 | 1<<30
	a.next = 1
	a.resetContexts()
}

// resetContexts sets the first states, which are those of table D.7.
func (a *arithmetic) resetContexts() {
	for i := range a.contexts {
		a.contexts[i] = contextState(0, 0)
	}
	a.contexts[0] = contextState(4, 0)
	a.contexts[contextRun] = contextState(3, 0)
	a.contexts[contextUniform] = contextState(46, 0)
}

// unstuff turns data into plain words, which frees the decoder of byte handling. The byte after 0xFF overlaps it by
// a bit that may carry; a marker or the end gives way to ones.
func (a *arithmetic) unstuff(data []byte) {
	words := a.words[:0]
	var previous byte
	var pending uint64
	count := 0 // bits in pending
	flush := func() {
		count -= 32
		if pending>>(count+32) != 0 { // a carry into the words before
			for i := len(words) - 1; i >= 0; i-- {
				words[i]++
				if words[i] != 0 {
					break
				}
			}
		}
		words = append(words, uint32(pending>>count))
		pending &= 1<<count - 1
	}
	for _, next := range data {
		width := 8
		if previous == 0xff {
			if next > 0x8f {
				break
			}
			width = 7
		}
		pending = pending<<width + uint64(next)
		previous = next
		count += width
		if count >= 32 {
			flush()
		}
	}
	pending = (pending+1)<<(32-count) - 1
	count = 32
	flush()
	a.last = uint64(len(words))
	a.words = append(words, ^uint32(0))
}

// decide decodes one decision in a context (C.3.2). Its outcome cannot be predicted, so each choice is made with a mask
// and not a branch: a ^ (a^b)&-flag is b if flag is 1, and a if it is 0.
func (a *arithmetic) decide(context byte) uint64 {
	slot := &a.contexts[context&31]
	state := *slot
	estimate := state & estimateMask
	rest := a.interval - estimate
	above, lower := bits.Sub64(a.code, estimate, 0)
	_, exchanged := bits.Sub64(rest, estimate, 0)
	unlikely := lower ^ exchanged
	interval := rest ^ (rest^estimate)&-lower
	code := above + estimate&-lower
	next := a.afterLikely[byte(state)]
	next ^= (next ^ a.afterUnlikely[byte(state)]) & -unlikely
	// The state moves on only if the interval has fallen below a half, and so must be renormalized.
	*slot = next ^ (next^state)&uint64(int64(interval)>>63)

	shift := bits.LeadingZeros64(interval) & 15
	a.interval = interval << shift
	code <<= shift
	if uint32(code) == 0 {
		mark := bits.TrailingZeros64(code)
		code = code&(code-1) | (uint64(a.words[a.next])<<1|1)<<((mark-32)&63)
		a.next = min(a.next+1, a.last)
	}
	a.code = code
	return (state ^ unlikely) & 1
}
