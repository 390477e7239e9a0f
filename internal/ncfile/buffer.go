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
