// Package packed is the entropy coder of the fast level. It takes zig-zagged residuals in groups of 16, and gives each
// group the width of its largest. The top two bits of each residual, where the skew is, go through Huffman coding four
// to a byte, with a table for each width up to four. The bits below are nearly random, and are stored as they are
// (docs/format.md, "Packed").
package packed

//go:generate go run -C ../../../../internal/asmgen ./codecs codecs/internal/entropy/packed

import (
	"bytes"
	"math/bits"

	"github.com/gridpress/gridpress/internal/coding/bytecoder"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/simd"
	"github.com/gridpress/gridpress/internal/wire"
)

// Group is how many residuals share a width.
const Group = 16

const (
	topBits = 2
	classes = 5 // by width; class 0 is all zeros and is not stored
)

// cursors says where the next group goes. The kernels know the layout.
type cursors struct {
	top [classes]int
	bit int // in each column of low bits
}

// streams is a block taken apart.
type streams struct {
	cursors
	widths []byte
	tops   []uint32 // a word for each group; each class has a stretch of its own
	lows   []uint32 // rows of one word for each residual of a group, whose low bits run down that column
	done   int      // groups
}

func (s *streams) reset(count int) (groups int) {
	groups = (count + Group - 1) / Group
	s.widths = element.Resize(s.widths, groups)
	s.done = 0
	s.bit = 0
	return groups
}

// open moves the cursors past a group of that width. It returns the group's top bits, the two rows that hold its low
// bits, where in those rows the low bits start, and how many there are.
func (s *streams) open(width byte) (tops *uint32, rows *[2 * Group]uint32, shift, low uint) {
	class := min(width, classes-1)
	bit := uint(s.bit)
	low = uint(max(width, topBits) - topBits)
	s.top[class]++
	s.bit += int(low)
	return &s.tops[s.top[class]-1], (*[2 * Group]uint32)(s.lows[bit/32*Group:]), bit % 32, low % 32
}

// Encoder collects a block's residuals and then codes them. It keeps its buffers across Reset.
type Encoder struct{ streams }

// Reset starts a block of count residuals.
func (e *Encoder) Reset(count int) {
	groups := e.reset(count)
	e.tops = element.Resize(e.tops, classes*groups)
	e.lows = element.Resize(e.lows, (groups+2)*Group)
	for class := range classes {
		e.top[class] = class * groups
	}
}

// Add takes the next residuals: a multiple of 16, but for the last.
func (e *Encoder) Add(residuals []uint32) {
	n := simd.Whole(len(residuals))
	if n > 0 {
		splitVector(&e.cursors, e.widths[e.done:][:n/Group], residuals, e.tops, e.lows)
		e.done += n / Group
	}
	for ; n < len(residuals); n += Group {
		var padded [Group]uint32
		copy(padded[:], residuals[n:])
		e.split(&padded)
	}
}

func (e *Encoder) split(residuals *[Group]uint32) {
	var all, top uint32
	for _, z := range residuals {
		all |= z
	}
	e.widths[e.done] = byte(bits.Len32(all))
	tops, rows, shift, low := e.open(e.widths[e.done])
	for i, z := range residuals {
		both := uint64(rows[i])&(1<<shift-1) | uint64(z&(1<<low-1))<<shift
		rows[i] = uint32(both)
		rows[i+Group] = uint32(both >> 32)
		top |= z >> low << (topBits * i)
	}
	*tops, e.done = top, e.done+1
}

// Append appends the coded block, once all its residuals are added.
func (e *Encoder) Append(dst []byte) []byte {
	dst = bytecoder.AppendSkewed(dst, e.widths)
	for class := 1; class < classes; class++ {
		dst = bytecoder.AppendSkewed(dst, element.AsBytes(e.tops[class*len(e.widths):e.top[class]]))
	}
	full := e.bit / 32 * Group
	dst = append(dst, element.AsBytes(e.lows[:full])...)
	for _, word := range e.lows[full : full+Group] {
		dst = wire.AppendWord(dst, uint64(word), (e.bit%32+7)/8)
	}
	return dst
}

// Decoder gives a block's residuals back, a piece at a time. It keeps its buffers across Reset.
type Decoder struct {
	streams
	residuals []uint32
	// The low bits are read where they lie, until they near their end. Then the rest moves to a buffer, and is joined
	// by the last row, which is stored shorter.
	lastRow [Group]uint32
	inPlace bool
	rest    []uint32
}

// Reset reads a block of count residuals.
func (d *Decoder) Reset(r *wire.Reader, count int) error {
	groups := d.reset(count)
	if err := bytecoder.DecodeSkewed(d.widths, r); err != nil {
		return err
	}
	var sizes [classes]int
	lowBits, known := 0, 0
	for width := 0; width <= 32 && known < groups; width++ {
		n := bytes.Count(d.widths, []byte{byte(width)})
		sizes[min(width, classes-1)] += n
		lowBits = lowBits + n*max(width-topBits, 0)
		known = known + n
	}
	if known != groups {
		r.Fail("a group is wider than 32 bits")
		return r.Err()
	}
	d.tops = element.Resize(d.tops, groups)
	d.top[0] = 0
	clear(d.tops[:sizes[0]])
	for class := 1; class < classes; class++ {
		d.top[class] = d.top[class-1] + sizes[class-1]
		if err := bytecoder.DecodeSkewed(element.AsBytes(d.tops[d.top[class]:][:sizes[class]]), r); err != nil {
			return err
		}
	}
	d.lows = element.View[uint32](r.Bytes(4 * (lowBits / 32) * Group))
	d.inPlace = true
	for i := range d.lastRow {
		d.lastRow[i] = uint32(r.Word((lowBits%32 + 7) / 8))
	}
	return r.Err()
}

// makeRoom makes sure that that many groups can read their low bits. Each takes less than a row, and reads two.
func (d *Decoder) makeRoom(groups int) {
	rest := d.lows[min(d.bit/32*Group, len(d.lows)):]
	if !d.inPlace || len(rest) >= (groups+2)*Group {
		return
	}
	d.rest = element.Resize(d.rest, len(rest)+2*Group)
	copy(d.rest[copy(d.rest, rest):], d.lastRow[:])
	d.lows = d.rest
	d.bit %= 32
	d.inPlace = false
}

// Next returns the next n residuals, which are valid until the next call. n is a multiple of 16, but for the last.
func (d *Decoder) Next(n int) []uint32 {
	d.residuals = element.Resize(d.residuals, simd.RoundUp(n))
	widths := d.widths[d.done:][:len(d.residuals)/Group]
	d.done += len(widths)
	d.makeRoom(len(widths))
	if simd.Whole(len(d.residuals)) > 0 {
		joinVector(&d.cursors, widths, d.residuals, d.tops, d.lows)
	} else {
		for i, width := range widths {
			d.join((*[Group]uint32)(d.residuals[i*Group:]), width)
		}
	}
	return d.residuals[:n]
}

func (d *Decoder) join(residuals *[Group]uint32, width byte) {
	tops, rows, shift, low := d.open(width)
	top := *tops
	for i := range residuals {
		both := uint64(rows[i]) | uint64(rows[i+Group])<<32
		lowBits := uint32(both>>shift) & (1<<low - 1)
		residuals[i] = ints.Unzigzag(top&(1<<topBits-1)<<low | lowBits)
		top >>= topBits
	}
}
