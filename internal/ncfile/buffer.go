package ncfile

import (
	"math/bits"
	"sync"
)

// Buffer is memory that is used again and again, so that a large file leaves little garbage.
type Buffer struct{ Data []byte }

// buffers has a pool for each power of two, so that a small need never holds a large buffer.
var buffers [bits.UintSize + 1]sync.Pool

// Borrow returns a buffer of that length, whose contents are undefined.
func Borrow(size int) *Buffer {
	b, ok := buffers[bits.Len(uint(size))].Get().(*Buffer)
	if !ok || cap(b.Data) < size {
		return &Buffer{make([]byte, size)}
	}
	b.Data = b.Data[:size]
	return b
}

// Return gives the buffer back.
func (b *Buffer) Return() { buffers[bits.Len(uint(cap(b.Data)))].Put(b) }
