package deflate

import (
	"encoding/binary"
	"slices"
	"unsafe"
)

// output is the stream so far.
type output struct {
	bytes   []byte
	pending uint64 // the bits that do not fill a byte yet
	count   uint64 // their number
}

// open returns a writer that may add size bytes.
func (o *output) open(size int) bitWriter {
	// A flush stores a whole word.
	const slack = 16
	o.bytes = slices.Grow(o.bytes, size+slack)
	return bitWriter{unsafe.Pointer(unsafe.SliceData(o.bytes)), len(o.bytes), o.pending, o.count}
}

// close takes over what a writer has added.
func (o *output) close(b bitWriter) {
	*o = output{o.bytes[:b.size], b.pending, b.count}
}

// take pads the last byte, returns the stream, and lets go of it.
func (o *output) take() []byte {
	o.close(o.open(0).align())
	stream := o.bytes
	o.bytes = nil
	return stream
}

// A bitWriter adds bits to an output, the least significant first. It has four words and is passed by value, because
// the compiler keeps no larger struct in registers. It checks no bounds: a block's size is known before it is written.
type bitWriter struct {
	first   unsafe.Pointer
	size    int
	pending uint64
	count   uint64
}

// put adds bits. At most 56 may be added between two flushes.
func (b bitWriter) put(value, width uint64) bitWriter {
	b.pending |= value << (b.count & 63)
	b.count += width
	return b
}

// flush stores the whole bytes.
func (b bitWriter) flush() bitWriter {
	binary.LittleEndian.PutUint64((*[8]byte)(unsafe.Add(b.first, b.size))[:], b.pending)
	b.size += int(b.count >> 3)
	b.pending >>= b.count & 56
	b.count &= 7
	return b
}

// align pads the last byte with zeros.
func (b bitWriter) align() bitWriter { return b.put(0, -b.count&7).flush() }
