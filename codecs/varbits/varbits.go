// Package varbits packs values of any width from 0 to 31 bits, lowest bit first. The reader must know the widths.
package varbits

//go:generate go run -C ../../internal/asmgen ./codecs varbits

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/gridpress/gridpress/codecs/element"
	"github.com/gridpress/gridpress/codecs/ints"
	"github.com/gridpress/gridpress/internal/simd"
)

// WidthBits is the size of the width in a cell that Reader.Unpack is given.
const WidthBits = 5

// cursor is where a Writer stands. The kernel knows its layout.
type cursor struct {
	pending uint64 // the bits of the byte that is not yet full
	count   uint64 // how many there are
	length  int    // full bytes
}

// Writer collects bits in a buffer that it keeps across Reset.
type Writer struct {
	cursor
	buffer []byte
}

// Reset empties w.
func (w *Writer) Reset() { w.cursor = cursor{} }

// Bytes returns what was written, which is valid until the next write.
func (w *Writer) Bytes() []byte { return w.buffer[:w.length+int(w.count+7)/8] }

// reserve makes room for that many values, and for the whole word that each write stores.
func (w *Writer) reserve(values int) {
	if need := w.length + 4*values + 16; need > len(w.buffer) {
		w.buffer = slices.Grow(w.buffer, need-len(w.buffer))
		w.buffer = w.buffer[:cap(w.buffer)]
	}
}

func (c cursor) put(buffer []byte, value, width uint32) cursor {
	c.pending |= uint64(value) << (c.count & 7)
	c.count += uint64(width)
	binary.LittleEndian.PutUint64(buffer[c.length:], c.pending)
	return cursor{c.pending >> (c.count & 56), c.count & 7, c.length + int(c.count>>3)}
}

// Put writes one value, which has no bits past its width.
func (w *Writer) Put(value, width uint32) {
	w.reserve(1)
	w.cursor = w.put(w.buffer, value, width)
}

// Pack writes each value with its width.
func (w *Writer) Pack(values, widths []uint32) {
	w.reserve(len(values))
	n := simd.Whole(len(values))
	if n > 0 {
		packVector(&w.cursor, w.buffer, values[:n], widths[:n])
	}
	c := w.cursor
	for i := n; i < len(values); i++ {
		c = c.put(w.buffer, values[i], widths[i])
	}
	w.cursor = c
}

// PutGolomb writes a value below 2^24 in the exponential Golomb code of that order.
func (w *Writer) PutGolomb(value, order uint32) {
	value += 1 << order
	width := uint32(bits.Len32(value)) - 1
	w.Put(1<<(width-order), width-order+1)
	w.Put(value-1<<width, width)
}

// PutSigned is PutGolomb of the value's zig-zag.
func (w *Writer) PutSigned(value int32, order uint32) { w.PutGolomb(ints.Zigzag(uint32(value)), order) }

// padding is what Unpack may read from a value's first byte on.
const padding = 256 + 8

// Reader reads a copy of its input, so that it may load past the end. Bits past the end are zeros. It reads
// fewer than 2^31 bits in all.
type Reader struct {
	position int
	data     []byte
}

// Reset starts r on src.
func (r *Reader) Reset(src []byte) {
	r.position, r.data = 0, element.Resize(r.data, len(src)+padding)
	clear(r.data[copy(r.data, src):])
}

// Overrun reports whether r has read past the end.
func (r *Reader) Overrun() bool { return r.position > 8*(len(r.data)-padding) }

func peek(data []byte, position int) uint32 {
	return uint32(binary.LittleEndian.Uint64(data[min(position>>3, len(data)-padding):]) >> (position & 7))
}

// Get reads one value.
func (r *Reader) Get(width uint32) uint32 {
	r.position += int(width)
	return peek(r.data, r.position-int(width)) & (1<<width - 1)
}

// Unpack replaces each cell, which is high<<WidthBits | width, by high<<width | the next width bits.
func (r *Reader) Unpack(cells []uint32) {
	n := simd.Whole(len(cells))
	if n > 0 {
		unpackVector(&r.position, r.data, cells[:n])
	}
	for ; n < len(cells); n += piece {
		r.unpack(cells[n:min(n+piece, len(cells))])
	}
}

// piece is how many cells the portable twin unpacks from one window of the data, whose bounds are checked once.
const piece = 60

func (r *Reader) unpack(cells []uint32) {
	window, position := (*[padding]byte)(r.data[min(r.position>>3, len(r.data)-padding):]), uint(r.position&7)
	for i, cell := range cells {
		width := cell & 31
		bits := binary.LittleEndian.Uint64(window[uint(uint8(position>>3)):][:8]) >> (position & 7)
		cells[i] = cell>>WidthBits*(masks[width]+1) | uint32(bits)&masks[width]
		position += uint(width)
	}
	r.position = r.position&^7 + int(position)
}

var masks = func() (masks [32]uint32) {
	for width := range masks {
		masks[width] = 1<<width - 1
	}
	return masks
}()

// Golomb reads what PutGolomb wrote. The result is below 2^25 whatever the input.
func (r *Reader) Golomb(order uint32) uint32 {
	zeros := min(uint32(bits.TrailingZeros32(peek(r.data, r.position))), 24-order)
	r.position += int(zeros) + 1
	return 1<<(zeros+order) + r.Get(zeros+order) - 1<<order
}

// Signed reads what PutSigned wrote.
func (r *Reader) Signed(order uint32) int32 {
	return int32(ints.Unzigzag(r.Golomb(order)))
}
