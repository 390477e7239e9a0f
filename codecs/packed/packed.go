// Package packed is the entropy coder of the fast level. It takes zig-zagged residuals in groups of 16, and gives each
// group the width of its largest. The top four bits of each residual, where the skew is, go through Huffman coding two
// to a byte, with a table for each width up to four. The bits below are nearly random, and are stored as they are.
package packed

//go:generate go run -C ../../internal/asmgen ./codecs packed

import (
	"math/bits"

	"github.com/gridpress/gridpress/codecs/bytecoder"
	"github.com/gridpress/gridpress/codecs/element"
	"github.com/gridpress/gridpress/codecs/wire"
	"github.com/gridpress/gridpress/internal/simd"
)

// Group is how many residuals share a width.
const Group = 16

const (
	columns = Group / 2 // residuals i and i+columns share a byte, and a column of words for their low bits
	topBits = 4
	classes = topBits + 1 // by width; class 0 is all zeros and is not stored
)

// cursors says where the next group goes. The kernels know the layout.
type cursors struct {
	nibbles [classes]int
	bit     int // in each column of low bits
}

// streams is a block taken apart.
type streams struct {
	cursors
	widths  []byte
	nibbles []byte   // all classes, each with a stretch of its own
	lows    []uint32 // rows of one word for each column
	done    int      // groups
}

// open moves the cursor past a group of that width, and returns its nibbles and how many low bits its residuals have.
func (s *streams) open(width byte) (nibbles []byte, low int) {
	class := min(width, topBits)
	s.cursors.nibbles[class] += columns
	return s.nibbles[s.cursors.nibbles[class]-columns:][:columns], int(width - class)
}

// rows moves the cursor past low bits in each column, and returns the two rows of words that hold them.
func (s *streams) rows(low int) (words []uint32, shift int) {
	s.bit += low
	return s.lows[(s.bit-low)/32*columns:][:2*columns], (s.bit - low) % 32
}

// lowWords returns the words that hold that many bits in each column.
func lowWords(bit int) int { return (bit + 31) / 32 * columns }

// Encoder collects a block's residuals and then codes them. It keeps its buffers across Reset.
type Encoder struct{ streams }

// Reset starts a block of count residuals.
func (e *Encoder) Reset(count int) {
	groups := (count + Group - 1) / Group
	e.widths, e.done, e.bit = element.Resize(e.widths, groups), 0, 0
	e.nibbles = element.Resize(e.nibbles, classes*groups*columns)
	e.lows = element.Resize(e.lows, groups*Group+2*columns)
	for class := range classes {
		e.cursors.nibbles[class] = class * groups * columns
	}
}

// Add takes the next residuals: a multiple of 16, but for the last.
func (e *Encoder) Add(residuals []uint32) {
	n := simd.Whole(len(residuals))
	if n > 0 {
		splitVector(&e.cursors, e.widths[e.done:][:n/Group], residuals, e.nibbles, e.lows)
		e.done += n / Group
	}
	for ; n < len(residuals); n += Group {
		var padded [Group]uint32
		copy(padded[:], residuals[n:])
		e.split(&padded)
	}
}

func (e *Encoder) split(residuals *[Group]uint32) {
	var all uint32
	for _, z := range residuals {
		all |= z
	}
	e.widths[e.done] = byte(bits.Len32(all))
	nibbles, low := e.open(e.widths[e.done])
	e.done++
	for i := range nibbles {
		nibbles[i] = byte(residuals[i]>>low | residuals[i+columns]>>low<<topBits)
	}
	for half := 0; half < Group; half += columns {
		words, shift := e.rows(low)
		for i, z := range residuals[half : half+columns] {
			both := uint64(words[i])&(1<<shift-1) | uint64(z&(1<<low-1))<<shift
			words[i], words[i+columns] = uint32(both), uint32(both>>32)
		}
	}
}

// Append appends the coded block, once all its residuals are added.
func (e *Encoder) Append(dst []byte) []byte {
	dst = bytecoder.AppendSkewed(dst, e.widths)
	for class := 1; class < classes; class++ {
		dst = bytecoder.AppendSkewed(dst, e.nibbles[class*len(e.widths)*columns:e.cursors.nibbles[class]])
	}
	return append(dst, element.AsBytes(e.lows[:lowWords(e.bit)])...)
}

// Decoder gives a block's residuals back, a piece at a time. It keeps its buffers across Reset.
type Decoder struct {
	streams
	residuals []uint32
}

// Reset reads a block of count residuals.
func (d *Decoder) Reset(r *wire.Reader, count int) error {
	groups := (count + Group - 1) / Group
	d.widths, d.done, d.bit = element.Resize(d.widths, groups), 0, 0
	if err := bytecoder.DecodeSkewed(d.widths, r); err != nil {
		return err
	}
	var byWidth [256]int
	for _, width := range d.widths {
		byWidth[width]++
	}
	var sizes [classes]int
	lowBits, known := 0, 0
	for width, n := range byWidth[:33] {
		sizes[min(width, topBits)] += n * columns
		lowBits, known = lowBits+2*n*max(width-topBits, 0), known+n
	}
	if known != groups {
		r.Fail("a group is wider than 32 bits")
		return r.Err()
	}
	d.nibbles = element.Resize(d.nibbles, groups*columns)
	clear(d.nibbles[:sizes[0]])
	d.cursors.nibbles[0] = 0
	for class := 1; class < classes; class++ {
		d.cursors.nibbles[class] = d.cursors.nibbles[class-1] + sizes[class-1]
		if err := bytecoder.DecodeSkewed(d.nibbles[d.cursors.nibbles[class]:][:sizes[class]], r); err != nil {
			return err
		}
	}
	d.lows = element.Resize(d.lows, lowWords(lowBits)+2*columns)
	copy(element.AsBytes(d.lows), r.Bytes(4*lowWords(lowBits)))
	return r.Err()
}

// Next returns the next n residuals, which are valid until the next call. n is a multiple of 16, but for the last.
func (d *Decoder) Next(n int) []uint32 {
	d.residuals = element.Resize(d.residuals, simd.RoundUp(n))
	widths := d.widths[d.done:][:len(d.residuals)/Group]
	d.done += len(widths)
	if simd.Whole(len(d.residuals)) > 0 {
		joinVector(&d.cursors, widths, d.residuals, d.nibbles, d.lows)
	} else {
		for i, width := range widths {
			d.join(d.residuals[i*Group:][:Group], width)
		}
	}
	return d.residuals[:n]
}

func (d *Decoder) join(residuals []uint32, width byte) {
	nibbles, low := d.open(width)
	for half := range 2 {
		words, shift := d.rows(low)
		for i, pair := range nibbles {
			both := uint64(words[i]) | uint64(words[i+columns])<<32
			residuals[half*columns+i] = uint32(pair>>(topBits*half)&15)<<(low&31) | uint32(both>>(shift&31))&(1<<(low&31)-1)
		}
	}
}
