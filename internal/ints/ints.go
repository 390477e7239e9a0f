// Package ints has the plain loops over integers that several stages share, each with a vector kernel. Arithmetic
// wraps.
package ints

//go:generate go run -C ../asmgen ./codecs internal/ints

import (
	"math"
	"unsafe"

	"github.com/gridpress/gridpress/internal/element"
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
	start = max(start, lag)
	if start >= len(values) {
		return
	}
	out := values[start:]
	back := values[start-lag:]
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

// Accumulate sets out to above plus the running sum of the residuals, from sum on, and returns the last sum. above may
// be out from [simd.Lanes] or more before.
func Accumulate[W element.Word](out, residuals, above []W, sum W) W {
	n := whole[W](len(out))
	if n > 0 {
		accumulateVector(as32(out, n), as32(residuals, n), as32(above, n), uint32(sum))
		sum = out[n-1] - above[n-1]
	}
	out = out[n:]
	above = above[n:][:len(out)]
	for i, residual := range residuals[n:][:len(out)] {
		sum += residual
		out[i] = sum + above[i]
	}
	return sum
}

// ShiftDown sets out to each value without that many low bits.
func ShiftDown(out, values []uint32, by uint32) {
	n := simd.Whole(len(out))
	if n > 0 {
		shiftDownVector(out[:n], values[:n], by)
	}
	for i := n; i < len(out); i++ {
		out[i] = values[i] >> by
	}
}

// Bounds returns the least and greatest value.
func Bounds(values []int32) (low, high int32) {
	bounds := [2]int32{math.MaxInt32, math.MinInt32}
	n := simd.Whole(len(values))
	if n > 0 {
		boundsVector(&bounds, values[:n])
	}
	low, high = bounds[0], bounds[1]
	for _, value := range values[n:] {
		low = min(low, value)
		high = max(high, value)
	}
	return low, high
}
