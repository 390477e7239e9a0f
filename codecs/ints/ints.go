// Package ints has the plain loops over integers that several stages share, each with a vector kernel. Arithmetic wraps.
package ints

//go:generate go run -C ../../internal/asmgen ./codecs ints

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/gridpress/gridpress/codecs/element"
	"github.com/gridpress/gridpress/internal/simd"
)

// Unsigned views signed values as their bits.
func Unsigned(values []int32) []uint32 { return element.View[uint32](element.AsBytes(values)) }

// whole returns how many of n words a kernel takes: none, unless they have 32 bits.
func whole[W element.Word](n int) int {
	if unsafe.Sizeof(W(0)) != 4 {
		return 0
	}
	return simd.Whole(n)
}

// as32 is for kernels that whole has given n words to.
func as32[W element.Word](words []W, n int) []uint32 {
	return element.View[uint32](element.AsBytes(words[:n]))
}

// Subtract sets out to a - b.
func Subtract[W element.Word](out, a, b []W) {
	n := whole[W](len(out))
	if n > 0 {
		subtractVector(as32(out, n), as32(a, n), as32(b, n))
	}
	for i := n; i < len(out); i++ {
		out[i] = a[i] - b[i]
	}
}

// AddBack adds to each value from start on the one that stands lag before it, in order.
func AddBack[W element.Word](values []W, start, lag int) {
	if start = max(start, lag); start >= len(values) {
		return
	}
	out, back := values[start:], values[start-lag:]
	n := whole[W](len(out))
	if lag < simd.Lanes {
		n = 0
	}
	if n > 0 {
		addVector(as32(out, n), as32(out, n), as32(back, n))
	}
	for i := n; i < len(out); i++ {
		out[i] += back[i]
	}
}

// Add adds b to a.
func Add[W element.Word](a, b []W) {
	n := whole[W](len(a))
	if n > 0 {
		addVector(as32(a, n), as32(a, n), as32(b, n))
	}
	for i := n; i < len(a); i++ {
		a[i] += b[i]
	}
}

// Zigzag maps 0, -1, 1, -2 ... to 0, 1, 2, 3 ...
func Zigzag[W element.Word](difference W) W {
	return difference<<1 ^ -(difference >> (8*unsafe.Sizeof(difference) - 1))
}

// Unzigzag undoes Zigzag.
func Unzigzag[W element.Word](zigzag W) W { return zigzag>>1 ^ -(zigzag & 1) }

// ZigzagDifferences sets out to the Zigzag of a - b.
func ZigzagDifferences[W element.Word](out, a, b []W) {
	n := whole[W](len(out))
	if n > 0 {
		zigzagVector(as32(out, n), as32(a, n), as32(b, n))
	}
	for i := n; i < len(out); i++ {
		out[i] = Zigzag(a[i] - b[i])
	}
}

// UnzigzagAll sets out to the Unzigzag of each residual.
func UnzigzagAll[W element.Word](out, residuals []W) {
	n := whole[W](len(out))
	if n > 0 {
		unzigzagVector(as32(out, n), as32(residuals, n))
	}
	for i := n; i < len(out); i++ {
		out[i] = Unzigzag(residuals[i])
	}
}

// Accumulate sets out to the running sum of the residuals' Unzigzag, from sum on, and returns the last.
func Accumulate[W element.Word](out, residuals []W, sum W) W {
	n := whole[W](len(out))
	if n > 0 {
		accumulateVector(as32(out, n), as32(residuals, n), uint32(sum))
		sum = out[n-1]
	}
	for i := n; i < len(out); i++ {
		sum += Unzigzag(residuals[i])
		out[i] = sum
	}
	return sum
}

// Bounds returns the least and greatest value.
func Bounds(values []int32) (low, high int32) {
	bounds, n := [2]int32{math.MaxInt32, math.MinInt32}, simd.Whole(len(values))
	if n > 0 {
		boundsVector(&bounds, values[:n])
	}
	low, high = bounds[0], bounds[1]
	for _, value := range values[n:] {
		low, high = min(low, value), max(high, value)
	}
	return low, high
}

// FillHoles gives each hole the value that stands stride before it, or 0.
func FillHoles(values []uint32, holes []byte, stride int) {
	stride = min(stride, len(values))
	for i, hole := range holes[:stride] {
		if hole != 0 {
			values[i] = 0
		}
	}
	replace(values[stride:], values, holes[stride:], stride >= simd.Lanes)
}

// SetHoles gives each hole that value.
func SetHoles(values []uint32, holes []byte, value uint32) {
	var with [512]uint32
	Fill(with[:min(len(with), len(values))], value)
	for start := 0; start < len(values); start += len(with) {
		replace(values[start:min(start+len(with), len(values))], with[:], holes[start:], true)
	}
}

func replace(values, with []uint32, holes []byte, vector bool) {
	n := 0
	if vector {
		n = simd.Whole(len(values))
	}
	if n > 0 {
		fillHolesVector(values[:n], with[:n], holes[:n])
	}
	values, with = values[n:], with[n:][:len(values)-n]
	for i, hole := range holes[n:][:len(values)] {
		if hole != 0 {
			values[i] = with[i]
		}
	}
}

// Lower subtracts base from every value.
func Lower(values []int32, base int32) { Widen(Unsigned(values), Unsigned(values), uint32(base)) }

// GCD returns the greatest common divisor.
func GCD(a, b uint64) uint64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// LookUp sets out to the table's entry for each index. An index outside the table gives its last entry.
func LookUp[W element.Word](out, table []W, indices []int32) {
	n, last := whole[W](len(out)), uint32(len(table)-1)
	const piece = 1024 // the kernel makes two passes
	for start := 0; start < n; start += piece {
		lookUpVector(as32(out[start:], min(piece, n-start)), as32(table, int(last)+1), indices[start:n])
	}
	for i := n; i < len(out); i++ {
		out[i] = table[min(uint32(indices[i]), last)]
	}
}

// Widen sets out to each word less offset, which wraps in the word's own size. out may be words.
func Widen[W element.Word](out []uint32, words []W, offset W) {
	n, size := simd.Whole(len(out)), unsafe.Sizeof(offset)
	switch data := element.AsBytes(words[:n]); {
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
	n, size := simd.Whole(len(words)), unsafe.Sizeof(offset)
	switch data := element.AsBytes(words[:n]); {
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

// Differ sets a bit for each word in which a and b differ. It writes (len(a)+63)/64 words of bitmap.
func Differ[W element.Word](bitmap []uint64, a, b []W) {
	n := simd.Whole(len(a)) &^ 63
	switch full, x, y := bitmap[:n/64], element.AsBytes(a[:n]), element.AsBytes(b[:n]); {
	case n == 0:
	case unsafe.Sizeof(a[0]) == 1:
		differVector1(full, x, y)
	case unsafe.Sizeof(a[0]) == 2:
		differVector2(full, x, y)
	case unsafe.Sizeof(a[0]) == 4:
		differVector4(full, x, y)
	default:
		differVector8(full, x, y)
	}
	for ; n < len(a); n += 64 {
		var word uint64
		for i := min(n+64, len(a)) - 1; i >= n; i-- {
			word <<= 1
			if a[i] != b[i] {
				word |= 1
			}
		}
		bitmap[n/64] = word
	}
}

// CopyRows copies that many rows of cols values, between slices whose rows are different strides apart.
func CopyRows[W element.Word](to, from []W, toStride, fromStride, cols, rows int) {
	size := int(unsafe.Sizeof(W(0)))
	if rows > 0 && cols*size >= 4*simd.Lanes && simd.Active != simd.Portable {
		to, from = to[:(rows-1)*toStride+cols], from[:(rows-1)*fromStride+cols]
		copyRowsVector(element.AsBytes(to), element.AsBytes(from), toStride*size, fromStride*size, cols*size, rows)
		return
	}
	for row := range rows {
		copy(to[row*toStride:][:cols], from[row*fromStride:])
	}
}

// Paint writes value over each word whose bit is set.
func Paint[W element.Word](words []W, bitmap []uint64, value W) {
	n := simd.Whole(len(words)) &^ 63
	switch data, pattern := element.AsBytes(words[:n]), uint64(value)*(^uint64(0)/uint64(^W(0))); {
	case n == 0:
	case unsafe.Sizeof(value) == 1:
		paintVector1(data, bitmap[:n/64], pattern)
	case unsafe.Sizeof(value) == 2:
		paintVector2(data, bitmap[:n/64], pattern)
	case unsafe.Sizeof(value) == 4:
		paintVector4(data, bitmap[:n/64], pattern)
	default:
		paintVector8(data, bitmap[:n/64], pattern)
	}
	for ; n < len(words); n += 64 {
		part := words[n:min(n+64, len(words))]
		for set := bitmap[n/64] & (^uint64(0) >> (64 - len(part))); set != 0; set &= set - 1 {
			part[bits.TrailingZeros64(set)] = value
		}
	}
}

// Fill sets every element to value.
func Fill[T any](out []T, value T) {
	const short = 16 // below this, a call to copy costs more than it saves
	done := min(len(out), short)
	for i := range out[:done] {
		out[i] = value
	}
	for ; done < len(out); done *= 2 {
		copy(out[done:], out[:done])
	}
}

// Log2 returns about 256 times the logarithm of x + 1, the same on every platform.
func Log2(x uint64) int {
	return int(math.Float64bits(float64(int64(min(x, 1<<53-1)+1)))>>44) - 1023<<8
}

// Spread returns the start of the i-th of count runs that are spread over n places, each shifted by the golden ratio so
// that they do not line up in a column. count runs must fit.
func Spread(i, count, run, n int) int {
	room := n / count
	return i*room + int(uint64(uint32(i+1)*0x9e3779b9)*uint64(room-run+1)>>32)
}
