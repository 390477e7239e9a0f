package mixing

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/gridpress/gridpress/codecs/wire"
)

// A lane's rANS state lies in [leastState, leastState << 32).
const leastState = 1 << 24

// coder is an rANS coder with a state for each lane. It either encodes or decodes: its calls take what to encode,
// which a decoder ignores, and return what was coded.
type coder struct {
	states   [width]uint64
	pending  []uint64 // what an encoder has been given: lane, start and frequency. rANS encodes backwards.
	words    []byte   // what a decoder has yet to read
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

// start reads a decoder's states.
func (c *coder) start(r *wire.Reader) {
	for l := range c.states {
		c.states[l] = r.Uvarint()
	}
}

// interval codes the choice of the slots from start up to end.
func (c *coder) interval(l int, start, end int32) {
	if !c.decoding {
		c.pending = append(c.pending, uint64(l)<<56|uint64(start)<<32|uint64(end-start))
		return
	}
	state := c.states[l]
	state = state>>precision*uint64(end-start) + state%total - uint64(start)
	if state < leastState {
		if len(c.words) < 4 {
			c.damaged = true
			return
		}
		state = state<<32 | uint64(binary.LittleEndian.Uint32(c.words))
		c.words = c.words[4:]
	}
	c.states[l] = state
}

func (c *coder) slot(l int) int32 { return int32(c.states[l] % total) }

// raw codes the low n bits of value, at most precision.
func (c *coder) raw(l int, value uint32, n int) uint32 {
	spare := precision - n
	start := int32(value) << spare & (total - 1)
	if c.decoding {
		start = c.slot(l) >> spare << spare
	}
	c.interval(l, start, start+1<<spare)
	return uint32(start >> spare)
}

// far codes a distance of any size, in few bits where it is not far above 2^shift.
func (c *coder) far(l int, distance uint32, shift int) int64 {
	shifted := uint64(distance) + 1<<shift
	length := shift
	for length < 31 && c.raw(l, uint32(min(shifted>>(length+1), 1)), 1) == 1 {
		length++
	}
	low := c.raw(l, uint32(shifted), length/2)
	high := c.raw(l, uint32(shifted>>(length/2)), length-length/2)
	return 1<<length + int64(high)<<(length/2) + int64(low) - 1<<shift
}

// code codes m.value in the lanes of m.coded.
func (c *coder) code(m *model) {
	d := &m.distributed
	if c.decoding {
		for l := range width {
			d.slot[l] = c.slot(l)
		}
		search(d)
	} else {
		classify(d, &m.value)
	}
	for l := range width {
		switch {
		case m.coded[l] == 0:
		case d.to[l]-d.from[l] == 1 && uint32(d.symbol[l]-1) < symbols-2:
			c.interval(l, d.start[l], d.end[l])
			m.value[l] = d.centre[l] + d.from[l]
		default:
			m.value[l] = d.centre[l] + c.within(d, l, m.value[l]-d.centre[l])
		}
	}
}

// within codes a symbol that may hold several values, and which of them it is.
func (c *coder) within(d *distribution, l int, value int32) int32 {
	first, last, start := d.from[l], d.to[l]-1, d.start[l]
	switch d.symbol[l] {
	case 0:
		first = d.lowest[l] - 1
	case symbols - 1:
		last = d.highest[l]
	}
	if candidate := d.candidate[l]; first < last && first <= candidate && candidate <= last && d.repeatMass[l] > 0 {
		start += d.repeatMass[l]
		if c.decoding && d.slot[l] < start || !c.decoding && value == candidate {
			c.interval(l, d.start[l], start)
			return candidate
		}
	}
	c.interval(l, start, d.end[l])
	var coded int64
	switch {
	case first >= last:
		return first
	case d.symbol[l] == 0:
		coded = int64(last) - c.far(l, uint32(last-value), int(d.shift[l])+4)
	case d.symbol[l] == symbols-1:
		coded = int64(first) + c.far(l, uint32(value-first), int(d.shift[l])+4)
	default:
		coded = int64(first) + int64(c.raw(l, uint32(value-first), bits.Len32(uint32(last-first))))
	}
	if coded < int64(first) || coded > int64(last) {
		c.damaged = true
		return first
	}
	return int32(coded)
}

// appendTo encodes all that is pending: the lanes' states, then the words in the order that a decoder needs them.
func (c *coder) appendTo(dst []byte) []byte {
	words := len(c.pending) // they take the place of what has been encoded
	for _, p := range slices.Backward(c.pending) {
		l, start, frequency := p>>56%width, p>>32%total, uint64(uint32(p))
		state := c.states[l]
		if state >= frequency*(leastState<<32/total) {
			words--
			c.pending[words] = state
			state >>= 32
		}
		c.states[l] = state/frequency*total + state%frequency + start
	}
	for _, state := range c.states {
		dst = binary.AppendUvarint(dst, state)
	}
	for _, word := range c.pending[words:] {
		dst = binary.LittleEndian.AppendUint32(dst, uint32(word))
	}
	return dst
}

// finished reports whether a decoder has come to exactly where the encoder began.
func (c *coder) finished() bool {
	return !c.damaged && len(c.words) == 0 && !slices.ContainsFunc(c.states[:], func(s uint64) bool { return s != leastState })
}
