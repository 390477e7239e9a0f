package n320

import (
	"math/bits"

	"github.com/gridpress/gridpress/internal/coding/bitcoder"
)

const (
	closenesses = 16 // classes of how near an interpolation is to rounding the other way
	activities  = 12 // classes of how much was left at the points nearby
)

// remainders codes what the interpolation of the sources leaves: mostly nothing, else mostly one step the other way.
type remainders struct {
	coder    bitcoder.Coder
	some     [activities][closenesses]bitcoder.Bit
	backward [activities][closenesses]bitcoder.Bit
	size     [activities][2]bitcoder.Number
	pole     bitcoder.Number
	sizes    []uint16 // of the last remainder in each column, from 2 on
}

// code encodes or decodes one plane, but for its holes. It reports whether the values are in range.
func (r *remainders) code(m *mesh, plane []int32, holes []byte, sources []int32, phase int) bool {
	c := &r.coder
	offset := offsetOf(int(c.Raw(uint64(phase), phaseBits))) + one/2
	r.sizes = append(r.sizes[:0], make([]uint16, m.cols+4)...)
	var seen int64
	rowStart := 0
	for k := range m.links {
		l := &m.links[k]
		for int(l.point)-rowStart >= m.cols {
			rowStart += m.cols
		}
		near := (*[5]uint16)(r.sizes[int(l.point)-rowStart:])
		nearby := uint(near[0]) + 2*uint(near[1]) + 2*uint(near[2]) + uint(near[3]) + uint(near[4])
		activity := min(bits.Len(nearby), activities-1)
		precise := l.at(sources) + offset
		// The side is -1 where the interpolation was rounded up, so a remainder is likelier to be negative.
		value, side := precise>>weightBits, precise>>(weightBits-1)&1-1
		gap := (^precise ^ side) & (one/2 - 1)
		closeness := closenessOf[gap>>(weightBits-8)]
		// x ^ side - side is -x where the side is -1, and x where it is 0.
		rest := (int64(plane[l.point]) - value) ^ side - side
		near[2] = 0
		if c.Flag(&r.some[activity][closeness], rest != 0) {
			direction := c.Bit(&r.backward[activity][closeness], uint32(uint64(rest)>>63))
			size := 1 + int64(uint32(c.Uint(&r.size[activity][direction], uint64(max(rest, -rest)-1))))
			side ^= -int64(direction)
			value += size ^ side - side
			near[2] = uint16(min(size, 1<<activities))
		}
		seen |= value
		if c.Decoding() {
			plane[l.point] = int32(value)
		}
	}
	for _, y := range []int{0, m.rows - 1} {
		if m.isPole(y) {
			seen |= r.codePole(plane, holes, y*m.cols, m.cols)
		}
	}
	return seen>>31 == 0
}

// closenessOf classes the distance to a half, in 256ths of a step: finely where it is small.
var closenessOf = func() (classes [128]uint8) {
	for gap := range classes {
		classes[gap] = uint8(sqrt(float32(2 * gap)))
	}
	return classes
}()

// codePole codes a row whose points all stand for one place, and returns the union of their bits.
func (r *remainders) codePole(plane []int32, holes []byte, start, cols int) (seen int64) {
	var value int64
	for i := start; i < start+cols; i++ {
		if holes == nil || holes[i] == 0 {
			value += r.coder.Int(&r.pole, int64(plane[i])-value)
			seen |= value
			if r.coder.Decoding() {
				plane[i] = int32(value)
			}
		}
	}
	return seen
}
