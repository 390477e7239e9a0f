package ncfile

import (
	"math/bits"

	"github.com/gridpress/gridpress/internal/pool"
)

// Buffer is memory that is used again and again, so that a large file leaves little garbage.
type Buffer struct{ Data []byte }

// buffers has a pool for each power of two, so that a small need never holds a large buffer.
var buffers [bits.UintSize + 1]pool.Of[Buffer]

// spareShare is the part of its size that a new buffer has to spare.
const spareShare = 16

// Borrow returns a buffer of that length, whose contents are undefined.
func Borrow(size int) *Buffer {
	class := bits.Len(uint(size))
	b := buffers[class].Get()
	if cap(b.Data) < size {
		// The spare room lets one buffer serve a chunk both before and after a filter that adds a little.
		b.Data = make([]byte, size, min(size+size/spareShare, 1<<class-1))
	}
	b.Data = b.Data[:size]
	return b
}

// Return gives the buffer back.
func (b *Buffer) Return() { buffers[bits.Len(uint(cap(b.Data)))].Put(b) }

// View is values that may lie in a borrowed buffer.
type View struct {
	Data   []byte
	buffer *Buffer
}

// Release gives back the view's buffer, if it has one.
func (v View) Release() {
	if v.buffer != nil {
		v.buffer.Return()
	}
}

// Reshape turns the values of one box into those of another. Points that the first lacks get the variable's fill value.
func Reshape(values []byte, from, to Box, v *Variable) View {
	if first, ok := to.RunWithin(from); ok {
		return View{Data: values[first*v.Type.Size:][:to.Len()*v.Type.Size]}
	}
	buffer := Borrow(to.Len() * v.Type.Size)
	if !to.Overlap(from).Equal(to) {
		v.FillValues(buffer.Data)
	}
	CopyOverlap(buffer.Data, to, values, from, v.Type.Size)
	return View{Data: buffer.Data, buffer: buffer}
}
