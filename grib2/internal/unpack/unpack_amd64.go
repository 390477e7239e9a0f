//go:build !noasm

package unpack

import (
	"math"

	"github.com/gridpress/gridpress/internal/simd"
)

//go:generate go run -C ../../../internal/asmgen ./gribunpack -out ../../grib2/internal/unpack/kernels_amd64.s -stubs ../../grib2/internal/unpack/kernels_amd64.go -pkg unpack

// groupsVector lets the kernel go as far as it can, and takes each group that it stops at the portable way: one
// wider than a lane can hold, or the part of one that lies within a load of the end of src.
func groupsVector(dst []uint32, src []byte, bit int, groups []Group) bool {
	if simd.Active == simd.Portable || len(src) == 0 {
		return false
	}
	for len(groups) > 0 {
		done, values, end := groupsAVX2(&dst[0], len(dst), &src[0], len(src), bit, &groups[0].Base, len(groups))
		dst, bit, groups = dst[values:], end, groups[done:]
		if len(groups) == 0 {
			break
		}
		head, tail := groups[0], groups[0]
		const reachBits = 8 * 58 // how far from the end of src the kernel stays
		if nearEnd := reachBits/max(head.Width, 1) + 1; head.Length > nearEnd {
			head.Length -= nearEnd
			_, values, bit = groupsAVX2(&dst[0], len(dst), &src[0], len(src), bit, &head.Base, 1)
			dst, tail.Length = dst[values:], tail.Length-uint32(values)
		}
		groupsPortable(dst, src, bit, []Group{tail})
		dst, bit, groups = dst[tail.Length:], bit+int(tail.Length)*int(tail.Width), groups[1:]
	}
	return true
}

func accumulateVector(values []uint32, sum uint32) int {
	count := len(values) &^ 7
	if simd.Active == simd.Portable || count == 0 {
		return 0
	}
	accumulateAVX2(&values[0], count, sum)
	return count
}

func scaleVector(dst []float64, src []uint32, s *Scaling) int {
	count := len(src) &^ 7
	if simd.Active == simd.Portable || count == 0 {
		return 0
	}
	terms := [7]float64{s.Reference, s.Step, s.Multiplier, s.Divisor, s.Hole, s.Bias, math.NaN()}
	if s.Divisor == 1 {
		scaleAVX2(&dst[0], &src[0], count, &terms, uint32(s.Bias))
	} else {
		scaleDivideAVX2(&dst[0], &src[0], count, &terms, uint32(s.Bias))
	}
	return count
}

func narrowVector(dst []float32, src []float64) int {
	count := simd.Whole(len(src))
	if count > 0 {
		narrowAVX2(&dst[0], &src[0], count)
	}
	return count
}
