package ints

import (
	"math"
	"unsafe"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/simd"
)

// Lower subtracts base from every value.
func Lower(values []int32, base int32) { Widen(Unsigned(values), Unsigned(values), uint32(base)) }

// lookUpPiece is the most indices that a kernel takes. It makes two passes, so they should stay in cache.
const lookUpPiece = 1024

// LookUp sets out to the table's entry for each index. An index outside the table gives its last entry.
func LookUp[W element.Word](out, table []W, indices []int32) {
	n := simd.Whole(len(out))
	size := unsafe.Sizeof(W(0))
	if size < 4 {
		n = 0
	}
	last := uint32(len(table) - 1)
	entries := element.AsBytes(table)
	for start := 0; start < n; start += lookUpPiece {
		data := element.AsBytes(out[start:min(start+lookUpPiece, n)])
		if size == 4 {
			lookUpVector(element.View[uint32](data), element.View[uint32](entries), indices[start:n])
		} else {
			lookUpWideVector(element.View[uint64](data), element.View[uint64](entries), indices[start:n])
		}
	}
	out = out[n:]
	for i, index := range Unsigned(indices[n:][:len(out)]) {
		if uint(index) < uint(len(table)) {
			out[i] = table[index]
		} else {
			out[i] = table[last]
		}
	}
}

// Widen sets out to each word less offset, which wraps in the word's own size. out may be words.
func Widen[W element.Word](out []uint32, words []W, offset W) {
	n := simd.Whole(len(out))
	size := unsafe.Sizeof(offset)
	data := element.AsBytes(words[:n])
	switch {
	case n == 0 || size == 8:
		n = 0
	case size == 1:
		widenVector1(out[:n], data, uint32(offset), math.MaxUint8)
	case size == 2:
		widenVector2(out[:n], data, uint32(offset), math.MaxUint16)
	default:
		widenVector4(out[:n], data, uint32(offset), math.MaxUint32)
	}
	for i := n; i < len(out); i++ {
		out[i] = uint32(words[i] - offset)
	}
}

// Narrow sets words to offset + value * step. words may be values.
func Narrow[W element.Word](words []W, values []uint32, offset, step W) {
	n := simd.Whole(len(words))
	size := unsafe.Sizeof(offset)
	data := element.AsBytes(words[:n])
	switch {
	case n == 0 || size == 8:
		n = 0
	case size == 1:
		narrowVector1(data, values[:n], uint32(offset), uint32(step))
	case size == 2:
		narrowVector2(data, values[:n], uint32(offset), uint32(step))
	default:
		narrowVector4(data, values[:n], uint32(offset), uint32(step))
	}
	for i := n; i < len(words); i++ {
		words[i] = offset + W(values[i])*step
	}
}

// CopyRows copies that many rows of cols values, between slices whose rows are different strides apart.
func CopyRows[W element.Word](to, from []W, toStride, fromStride, cols, rows int) {
	size := int(unsafe.Sizeof(W(0)))
	if rows > 0 && cols*size >= 4*simd.Lanes && simd.Active != simd.Portable {
		to = to[:(rows-1)*toStride+cols]
		from = from[:(rows-1)*fromStride+cols]
		copyRowsVector(element.AsBytes(to), element.AsBytes(from), toStride*size, fromStride*size, cols*size, rows)
		return
	}
	for row := range rows {
		copy(to[row*toStride:][:cols], from[row*fromStride:])
	}
}

// Fill sets every element to value.
func Fill[T any](out []T, value T) {
	const short = 16 // below this, a call to copy costs more than it saves
	done := min(len(out), short)
	for i := range out[:done] {
		out[i] = value
	}
	Repeat(out, done)
}

// Repeat fills out with its first period elements, of which there must be one unless out is empty.
func Repeat[T any](out []T, period int) {
	for ; period < len(out); period *= 2 {
		copy(out[period:], out[:period])
	}
}
