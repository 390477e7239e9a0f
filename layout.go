package gridpress

import (
	"math/bits"
	"slices"

	"github.com/gridpress/gridpress/codecs"
	"github.com/gridpress/gridpress/internal/element"
)

type (
	// Type is the type of an array's elements.
	Type = element.Type
	// Number is any Go type that an array may hold.
	Number = element.Number
)

// The element types. Bytes stands for data that is no numeric array.
const (
	Bytes   = element.Bytes
	Int8    = element.Int8
	Uint8   = element.Uint8
	Int16   = element.Int16
	Uint16  = element.Uint16
	Int32   = element.Int32
	Uint32  = element.Uint32
	Int64   = element.Int64
	Uint64  = element.Uint64
	Float32 = element.Float32
	Float64 = element.Float64
)

// The limits of one stream.
const (
	MaxRank  = 32
	MaxBytes = 1 << 40
)

// Layout says what an array's bytes mean. The last axis varies fastest; an empty Shape is one value.
type Layout struct {
	Type      Type  `json:"type"`
	BigEndian bool  `json:"big_endian"`
	Shape     []int `json:"shape"`
}

// Len returns the number of values.
func (l Layout) Len() int {
	n := 1
	for _, length := range l.Shape {
		n *= length
	}
	return n
}

// Size returns the number of bytes.
func (l Layout) Size() int { return l.Len() * l.Type.Size() }

// Validate returns an ErrArgument where the type is unknown, or the shape is negative or past the limits.
func (l Layout) Validate() error {
	if !l.Type.Valid() {
		return wrongArgument("unknown element %v", l.Type)
	}
	if len(l.Shape) > MaxRank {
		return wrongArgument("%d dimensions are more than the limit of %d", len(l.Shape), MaxRank)
	}
	size := uint64(l.Type.Size())
	for _, length := range l.Shape {
		if length < 0 {
			return wrongArgument("shape %v has a negative length", slices.Clone(l.Shape))
		}
		var overflow uint64
		overflow, size = bits.Mul64(size, uint64(max(length, 1)))
		if overflow != 0 || size > MaxBytes {
			return wrongArgument("shape %v of %v is more than the limit of 2^40 bytes", slices.Clone(l.Shape), l.Type)
		}
	}
	return nil
}

// partition cuts an array into blocks along one axis. It follows from the shape alone, so streams do not store it.
type partition struct {
	count  int // blocks in all
	axis   int // the axis that is cut; each index of the axes before it has blocks of its own
	length int // that axis's length
	pieces int // how many blocks it is cut into
	piece  int // its length in every block but the last
	stride int // bytes between neighbours on it
}

func (l Layout) partition() partition {
	n := l.Len()
	if n <= codecs.MaxValues {
		return partition{count: min(n, 1), length: 1, pieces: 1, piece: 1, stride: l.Size()}
	}
	axis, inner := len(l.Shape)-1, 1
	for ; inner*l.Shape[axis] <= codecs.MaxValues; axis-- {
		inner *= l.Shape[axis]
	}
	length := l.Shape[axis]
	pieces := ceilDiv(length, codecs.MaxValues/inner)
	return partition{
		count:  n / inner / length * pieces,
		axis:   axis,
		length: length,
		pieces: pieces,
		piece:  ceilDiv(length, pieces),
		stride: inner * l.Type.Size(),
	}
}

// locate returns block index's range of bytes, and its shape in buffer.
func (p partition) locate(index int, whole, buffer []int) (start, end int, shape []int) {
	first := index % p.pieces * p.piece
	length := min(p.piece, p.length-first)
	shape = append(buffer[:0], whole[p.axis:]...)
	if p.count > 1 {
		shape[0] = length
	}
	start = (index/p.pieces*p.length + first) * p.stride
	return start, start + length*p.stride, shape
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
