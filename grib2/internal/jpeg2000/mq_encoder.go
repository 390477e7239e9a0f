package jpeg2000

import "math/bits"

// mqEncoder is the MQ encoder of annex C.2, with the standard's registers.
type mqEncoder struct {
	interval, code uint64
	shiftsLeft     int    // until the next byte is due
	out            []byte // starts with a byte that is not part of the output
}

func (m *mqEncoder) start(tables *arithmetic) {
	tables.resetContexts()
	*m = mqEncoder{interval: 0x8000, shiftsLeft: 12, out: append(m.out[:0], 0)}
}

// encode codes decisions, each of which has its context in the bits above it.
func (m *mqEncoder) encode(tables *arithmetic, decisions []byte) {
	interval, code, shiftsLeft := m.interval, m.code, m.shiftsLeft
	for _, decision := range decisions {
		slot := &tables.contexts[decision>>1&31]
		state := *slot
		estimate := state >> 48
		unlikely := (state ^ uint64(decision)) & 1
		rest := interval - estimate
		// The less probable symbol has the lower part, unless that is the larger.
		lower := -(unlikely ^ (rest-estimate)>>63)
		interval = rest ^ (rest^estimate)&lower
		code += estimate &^ lower
		next := tables.afterLikely[byte(state)]
		next ^= (next ^ tables.afterUnlikely[byte(state)]) & -unlikely
		*slot = next ^ (next^state)&-(interval>>15)

		shift := (16 - bits.Len64(interval|1)) & 15
		interval <<= shift
		code <<= shift
		shiftsLeft -= shift
		for shiftsLeft <= 0 {
			code, shiftsLeft = m.putByte(code, -shiftsLeft)
		}
	}
	m.interval, m.code, m.shiftsLeft = interval, code, shiftsLeft
}

// putByte is figure C.9, for a code that has been shifted further by late bits. It returns the code without the byte,
// and the shifts until the next.
func (m *mqEncoder) putByte(code uint64, late int) (uint64, int) {
	const carryBit = 27
	last := &m.out[len(m.out)-1]
	if *last != 0xff {
		*last += byte(code >> (carryBit + late))
		code &= 1<<(carryBit+late) - 1
	}
	// The byte after 0xFF takes only seven bits, and the carry.
	width := 8
	if *last == 0xff {
		width = 7
	}
	below := carryBit + late - width
	m.out = append(m.out, byte(code>>below))
	return code & (1<<below - 1), width - late
}

// finish is figure C.11. Whether a last byte of 0xFF is dropped shows in the block's length, so that is left open.
func (m *mqEncoder) finish() []byte {
	code := m.code | 0xffff
	if code >= m.code+m.interval {
		code -= 0x8000
	}
	shiftsLeft := m.shiftsLeft
	for range 2 {
		code, shiftsLeft = m.putByte(code<<shiftsLeft, 0)
	}
	return m.out[1:]
}
