// Package varbits writes the small fields of a header as bits, lowest first. The reader must know the widths, which are
// 0 to 31 (docs/format.md, "Notation").
package varbits

import (
	"encoding/binary"
	"math/bits"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
)

// Writer collects bits in a buffer that it keeps across Reset.
type Writer struct {
	full    []byte
	pending uint64
	count   uint32 // how many bits are pending, fewer than 32
}

// Reset empties w.
func (w *Writer) Reset() { *w = Writer{full: w.full[:0]} }

// Bytes returns what was written, which is valid until the next write.
func (w *Writer) Bytes() []byte {
	length := len(w.full)
	w.full = binary.LittleEndian.AppendUint32(w.full, uint32(w.pending))[:length]
	return w.full[:length+int(w.count+7)/8]
}

// Put writes one value, which has no bits past its width.
func (w *Writer) Put(value, width uint32) {
	w.pending = w.pending | uint64(value)<<(w.count%32)
	w.count = w.count + width
	if w.count >= 32 {
		w.full = binary.LittleEndian.AppendUint32(w.full, uint32(w.pending))
		w.pending = w.pending >> 32
		w.count = w.count - 32
	}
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

// padding is what one load reads.
const padding = 8

// Reader reads a copy of its input, so that it may load past the end. Bits past the end are zeros.
type Reader struct {
	position int
	data     []byte
}

// Reset starts r on src.
func (r *Reader) Reset(src []byte) {
	r.position = 0
	r.data = element.Resize(r.data, len(src)+padding)
	clear(r.data[copy(r.data, src):])
}

// BytesRead returns how many bytes r has begun to read.
func (r *Reader) BytesRead() int { return (r.position + 7) / 8 }

// peek returns the next 57 bits or more.
func (r *Reader) peek() uint64 {
	return binary.LittleEndian.Uint64(r.data[min(r.position>>3, len(r.data)-padding):]) >> (r.position & 7)
}

// Get reads one value.
func (r *Reader) Get(width uint32) uint32 {
	value := uint32(r.peek()) & (1<<(width%32) - 1)
	r.position += int(width)
	return value
}

// Golomb reads what PutGolomb wrote. The result is below 2^25 whatever the input.
func (r *Reader) Golomb(order uint32) uint32 {
	next := r.peek()
	zeros := uint32(bits.TrailingZeros64(next | 1<<((24-order)%32)))
	r.position += int(2*zeros + order + 1)
	leading := uint32(1) << ((zeros + order) % 32)
	return leading + uint32(next>>((zeros+1)%64))&(leading-1) - 1<<(order%32)
}

// Signed reads what PutSigned wrote.
func (r *Reader) Signed(order uint32) int32 { return int32(ints.Unzigzag(r.Golomb(order))) }
