// Package wire reads the small fields of a stream. A Reader remembers its first failure and returns zeros from then
// on, so a parser checks once, before it trusts what it read.
package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/gridpress/gridpress/internal/ints"
)

// The two ways in which a stream can fail to decode.
var (
	ErrDamaged     = errors.New("the data is damaged")
	ErrUnsupported = errors.New("this version of gridpress cannot read it")
)

// Damaged returns an ErrDamaged that says what was found.
func Damaged(format string, args ...any) error {
	return fmt.Errorf("%s: %w", fmt.Sprintf(format, args...), ErrDamaged)
}

// Unsupported returns an ErrUnsupported that says what was found.
func Unsupported(format string, args ...any) error {
	return fmt.Errorf("%s: %w", fmt.Sprintf(format, args...), ErrUnsupported)
}

// Reader consumes a byte slice from the front.
type Reader struct {
	data   []byte
	offset int
	err    error
}

// NewReader returns a Reader at the start of data.
func NewReader(data []byte) Reader { return Reader{data: data} }

// Err returns the first failure.
func (r *Reader) Err() error { return r.err }

// Offset returns how many bytes have been read.
func (r *Reader) Offset() int { return r.offset }

// Len returns how many bytes are left.
func (r *Reader) Len() int { return len(r.data) - r.offset }

// Fail records that what was just read makes no sense, unless something failed before.
func (r *Reader) Fail(what string) {
	if r.err == nil {
		r.err = Damaged("%s at byte %d", what, r.offset)
		r.offset = len(r.data)
	}
}

// Bytes returns the next n bytes, or nil where fewer are left.
func (r *Reader) Bytes(n int) []byte {
	if n < 0 || n > r.Len() {
		r.Fail("truncated")
		return nil
	}
	r.offset += n
	return r.data[r.offset-n : r.offset]
}

// Rest returns all that is left.
func (r *Reader) Rest() []byte { return r.Bytes(r.Len()) }

// Byte returns the next byte.
func (r *Reader) Byte() byte {
	if r.Len() == 0 {
		r.Fail("truncated")
		return 0
	}
	r.offset++
	return r.data[r.offset-1]
}

// Word returns a little-endian integer of size bytes, at most 8.
func (r *Reader) Word(size int) uint64 {
	var word [8]byte
	copy(word[:], r.Bytes(size))
	return binary.LittleEndian.Uint64(word[:])
}

// Uvarint returns an unsigned LEB128 integer.
func (r *Reader) Uvarint() uint64 {
	if r.offset < len(r.data) && r.data[r.offset] < 0x80 {
		r.offset++
		return uint64(r.data[r.offset-1])
	}
	if r.offset+1 < len(r.data) && r.data[r.offset+1] < 0x80 {
		r.offset += 2
		return uint64(r.data[r.offset-2]&0x7f) | uint64(r.data[r.offset-1])<<7
	}
	value, n := binary.Uvarint(r.data[r.offset:])
	if n <= 0 {
		r.Fail("truncated")
		return 0
	}
	r.offset += n
	return value
}

// Varint returns a zig-zag LEB128 integer.
func (r *Reader) Varint() int64 {
	return int64(ints.Unzigzag(r.Uvarint()))
}

// Count returns an unsigned LEB128 integer that may not exceed limit.
func (r *Reader) Count(limit int) int {
	value := r.Uvarint()
	if limit < 0 || value > uint64(limit) {
		r.Fail("a count is out of range")
		return 0
	}
	return int(value)
}

// Counts fills out with counts of at most 32 bits. It is quick where most take one byte.
func (r *Reader) Counts(out []uint32) {
	for len(out) > 0 {
		short := 0
		for _, b := range r.data[r.offset:][:min(r.Len(), len(out))] {
			if b >= 0x80 {
				break
			}
			out[short], short = uint32(b), short+1
		}
		r.offset, out = r.offset+short, out[short:]
		if len(out) > 0 {
			out[0], out = uint32(r.Count(math.MaxUint32)), out[1:]
		}
	}
}

// Section returns bytes that AppendSection wrote.
func (r *Reader) Section() []byte {
	return r.Bytes(int(min(r.Uvarint(), uint64(r.Len())+1)))
}

// AppendWord appends the low size bytes of value.
func AppendWord(dst []byte, value uint64, size int) []byte {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], value)
	return append(dst, word[:size]...)
}

// AppendCount appends n as an unsigned LEB128 integer.
func AppendCount(dst []byte, n int) []byte { return binary.AppendUvarint(dst, uint64(n)) }

// AppendSection appends data behind its length.
func AppendSection(dst, data []byte) []byte { return append(AppendCount(dst, len(data)), data...) }

// Shorter keeps the shorter of dst[start:middle] and dst[middle:], or the first where they tie. One that is empty
// stands for no result, and loses.
func Shorter(dst []byte, start, middle int) []byte {
	if middle == len(dst) || middle > start && middle-start <= len(dst)-middle {
		return dst[:middle]
	}
	return append(dst[:start], dst[middle:]...)
}
