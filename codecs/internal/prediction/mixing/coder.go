package mixing

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/gridpress/gridpress/internal/wire"
)

// A lane's rANS state lies in [leastState, leastState << 32).
const leastState = 1 << 24

// This file has the section "Coding" of docs/format-max.md.

// coder codes each value as a symbol, by rANS with a state for each lane, and its place in the symbol as plain bits.
type coder struct {
	states   [width]uint64
	pending  []uint64 // an encoder's symbols: lane, start and frequency. rANS encodes them backwards.
	words    []byte   // what a decoder has yet to read
	plain    plainBits
	decoding bool
	damaged  bool
}

func newCoder(decoding bool) *coder {
	c := &coder{decoding: decoding}
	for l := range c.states {
		c.states[l] = leastState
	}
	return c
}

// A pending symbol holds its frequency in the low 32 bits, and its start and its lane above that.
const (
	startShift = 32
	laneShift  = 56
)

// escapes reports whether a symbol is one of the two that take all values beyond the rest.
func escapes(symbol int32) bool { return uint32(symbol-1) >= symbols-2 }

// farBits is how many more bits than a symbol's the nearest values beyond the symbols take.
const farBits = 4

// code encodes or decodes m.value in the lanes of m.coded.
func (c *coder) code(m *model) {
	if c.decoding {
		c.decode(m)
	} else {
		c.encode(m)
	}
}

func (c *coder) encode(m *model) {
	d := &m.distributed
	classify(d, &m.value)
	narrow(d, &m.coded)
	n := len(c.pending)
	pending := slices.Grow(c.pending, width)[:n+width]
	for l := range width {
		pending[n] = uint64(l)<<laneShift | uint64(d.start[l])<<startShift | uint64(d.end[l]-d.start[l])
		// The mask is -1 where the lane is coded. The symbol of any other lane is overwritten.
		n -= int(m.coded[l])
	}
	c.pending = pending[:n]
	if d.extra == (ints{}) {
		return
	}
	for l, extra := range &d.extra {
		place := m.value[l] - d.first[l]
		switch {
		case !escapes(d.symbol[l]) || extra == 0:
			c.plain.write(uint64(place&m.coded[l]), bits.Len32(uint32(extra)))
		case d.symbol[l] == 0:
			c.plain.writeFar(uint64(extra-place), int(d.shift[l])+farBits)
		default:
			c.plain.writeFar(uint64(place), int(d.shift[l])+farBits)
		}
	}
}

func (c *coder) decode(m *model) {
	d := &m.distributed
	for l, state := range &c.states {
		d.slot[l] = int32(state % total)
	}
	search(d)
	narrow(d, &m.coded)
	words, read := c.words, 0
	if len(words) < 4*width {
		var last [4 * width]byte
		words = last[:]
		copy(words, c.words)
	}
	for l, state := range &c.states {
		state = state>>precision*uint64(d.end[l]-d.start[l]) + uint64(d.slot[l]-d.start[l])
		// low is 1 where the state needs a word. A branch on that would be mispredicted.
		low := (state - leastState) >> 63
		c.states[l] = state<<(32*low) | uint64(binary.LittleEndian.Uint32(words[read:]))&-low
		read += 4 * int(low)
		m.value[l] = pick(m.coded[l], d.first[l], m.value[l])
	}
	c.damaged = read > len(c.words)
	c.words = c.words[min(read, len(c.words)):]
	if d.extra == (ints{}) {
		return
	}
	for l, extra := range &d.extra {
		var place uint64
		switch {
		case !escapes(d.symbol[l]) || extra == 0:
			place = c.plain.read(bits.Len32(uint32(extra)))
		case d.symbol[l] == 0:
			place = uint64(extra) - c.plain.readFar(int(d.shift[l])+farBits)
		default:
			place = c.plain.readFar(int(d.shift[l]) + farBits)
		}
		if place > uint64(extra) {
			c.damaged = true
			return
		}
		m.value[l] += int32(place)
	}
}

// appendTo encodes all that is pending, and appends the plain bits, the lanes' states and the words.
func (c *coder) appendTo(dst []byte) []byte {
	// The words take the place of the symbols that have been encoded.
	words := len(c.pending)
	for i := words - 1; i >= 0; i-- {
		symbol := c.pending[i]
		l := symbol >> laneShift % width
		start := symbol >> startShift % total
		frequency := uint64(uint32(symbol))
		state := c.states[l]
		// high is 1 where the state has no room for the symbol, and gives up a word first.
		high := (frequency*(leastState<<32/total) - 1 - state) >> 63
		c.pending[words-1] = state
		words -= int(high)
		state >>= 32 * high
		c.states[l] = state/frequency*total + state%frequency + start
	}
	dst = wire.AppendSection(dst, c.plain.bytes())
	for _, state := range c.states {
		dst = binary.AppendUvarint(dst, state)
	}
	dst = slices.Grow(dst, 4*len(c.pending[words:]))
	for _, word := range c.pending[words:] {
		dst = binary.LittleEndian.AppendUint32(dst, uint32(word))
	}
	return dst
}

// start reads what appendTo wrote, but for the words.
func (c *coder) start(r *wire.Reader) {
	c.plain.data = r.Section()
	for l := range c.states {
		c.states[l] = r.Uvarint()
	}
}

// finished reports whether a decoder has come to exactly where the encoder began.
func (c *coder) finished() bool {
	return !c.damaged && len(c.words) == 0 && c.plain.finished() && c.states == newCoder(true).states
}
