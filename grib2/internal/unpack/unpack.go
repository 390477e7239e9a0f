// Package unpack holds the kernels that every GRIB packing ends in: bit fields to integers, running sums, and
// integers to floats. Each has a portable form and an AVX2 one that gives the same bytes.
package unpack

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/gridpress/gridpress/internal/simd"
)

//go:generate go run -C ../../../internal/asmgen ./grib grib2/internal/unpack

// Slack is how many elements past the last value [Groups] may overwrite, so that it can store whole vectors.
const Slack = 16

// Group is a run of values of one width, each of which is added to Base.
type Group struct {
	Base, Width, Length uint32
}

// Groups unpacks consecutive groups that start at a bit of src, most significant bit first. Widths are at most 32, and
// dst has room for all the values and [Slack] more. Bits past the end of src read as zeros.
func Groups(dst []uint32, src []byte, bit int, groups []Group) {
	if simd.Active == simd.Portable || len(src) == 0 {
		groupsPortable(dst, src, bit, groups)
	} else {
		groupsByKernel(dst, src, bit, groups)
	}
}

// Fixed unpacks count values of one width, on the terms of [Groups].
func Fixed(dst []uint32, src []byte, bit, width, count int) {
	Groups(dst, src, bit, []Group{{Width: uint32(width), Length: uint32(count)}})
}

// groupsByKernel lets the kernel go as far as it can, and takes each group that it stops at the portable way: one
// wider than a lane can hold, or the part of one that lies within a load of the end of src.
func groupsByKernel(dst []uint32, src []byte, bit int, groups []Group) {
	const groupsDone, valuesDone, nextBit = 0, 1, 2 // what the kernel reports
	const reachBits = 8 * 58                        // how far from the end of src the kernel stays
	var reached [3]int
	for len(groups) > 0 {
		groupsVector(&dst[0], len(dst), &src[0], len(src), bit, &groups[0], len(groups), &reached)
		groups = groups[reached[groupsDone]:]
		dst = dst[reached[valuesDone]:]
		bit = reached[nextBit]
		if len(groups) == 0 {
			break
		}
		// The kernel can still take the head of a long group that ends near the end of src.
		head, tail := groups[0], groups[0]
		nearEnd := reachBits/max(head.Width, 1) + 1
		if head.Length > nearEnd {
			head.Length -= nearEnd
			groupsVector(&dst[0], len(dst), &src[0], len(src), bit, &head, 1, &reached)
			dst = dst[reached[valuesDone]:]
			tail.Length -= uint32(reached[valuesDone])
			bit = reached[nextBit]
		}
		groupsPortable(dst, src, bit, []Group{tail})
		dst = dst[tail.Length:]
		bit += int(tail.Length) * int(tail.Width)
		groups = groups[1:]
	}
}

func groupsPortable(dst []uint32, src []byte, bit int, groups []Group) {
	for _, group := range groups {
		run := dst[:group.Length]
		width := int(group.Width)
		dst = dst[group.Length:]
		if width == 0 {
			Fill(run, group.Base)
			continue
		}
		for i := range run {
			run[i] = group.Base + uint32(Peek(src, bit)>>32>>((32-width)&63))
			bit += width
		}
	}
}

// Peek returns, left-aligned, at least 57 bits from a bit of src on. Bits past the end read as zeros.
func Peek(src []byte, bit int) uint64 {
	at := bit >> 3
	if at+8 <= len(src) {
		return binary.BigEndian.Uint64(src[at:]) << (bit & 7)
	}
	var tail [8]byte
	copy(tail[:], src[min(at, len(src)):])
	return binary.BigEndian.Uint64(tail[:]) << (bit & 7)
}

// Wide returns the integer of up to 64 bits that starts at a bit of src. Bits past the end read as zeros.
func Wide(src []byte, bit, width int) uint64 {
	const half = 32
	word := Peek(src, bit)>>half<<half | Peek(src, bit+half)>>half
	return word >> (64 - width)
}

// Accumulate replaces values with their running sum from sum on, and returns the last.
func Accumulate(values []uint32, sum uint32) uint32 {
	done := simd.Whole(len(values))
	if done > 0 {
		accumulateVector(values[:done], sum)
		sum = values[done-1]
	}
	for i := done; i < len(values); i++ {
		sum += values[i]
		values[i] = sum
	}
	return sum
}

// Scaling turns an integer X into (Reference + X*Step) * Multiplier / Divisor, with one rounding an operation.
// Multiplier or Divisor is 1.
type Scaling struct {
	Reference, Step, Multiplier, Divisor float64

	Hole float64 // the X that stands for a missing value, or NaN if there is none
	Bias float64 // UnsignedBias or SignedBias
}

// AVX2 converts only signed integers to floats, so an unsigned one has its top bit flipped first and the bias added
// afterwards.
const (
	UnsignedBias = 1 << 31
	SignedBias   = 0
)

// Apply returns the value of one integer. The conversion keeps arm64 from fusing the product with the sum.
func (s *Scaling) Apply(x float64) float64 {
	value := (s.Reference + float64(x*s.Step)) * s.Multiplier
	if s.Divisor != 1 {
		value /= s.Divisor
	}
	return value
}

// Scale writes the value of each integer in src to dst, which is as long.
func Scale(dst []float64, src []uint32, s *Scaling) {
	dst = dst[:len(src)]
	flip := uint32(s.Bias)
	done := simd.Whole(len(src))
	if done > 0 {
		terms := [7]float64{s.Reference, s.Step, s.Multiplier, s.Divisor, s.Hole, s.Bias, math.NaN()}
		if s.Divisor == 1 {
			scaleVector(dst[:done], src[:done], &terms, flip)
		} else {
			scaleDividingVector(dst[:done], src[:done], &terms, flip)
		}
	}
	for i := done; i < len(src); i++ {
		x := float64(int32(src[i]^flip)) + s.Bias
		if x == s.Hole {
			dst[i] = math.NaN()
		} else {
			dst[i] = s.Apply(x)
		}
	}
}

// Fill sets every element of dst to value.
func Fill[T any](dst []T, value T) {
	const head = 16 // after these, doubling copies are faster than a loop
	for i := range min(len(dst), head) {
		dst[i] = value
	}
	const most = 1024 // copies no larger than this read from the first-level cache
	for done := head; done < len(dst); {
		done += copy(dst[done:], dst[:min(done, most)])
	}
}

// Narrow rounds src into dst, which is at least as long.
func Narrow(dst []float32, src []float64) {
	dst = dst[:len(src)]
	done := simd.Whole(len(src))
	if done > 0 {
		narrowVector(dst[:done], src[:done])
	}
	for i := done; i < len(src); i++ {
		dst[i] = float32(src[i])
	}
}

// NarrowingError returns the most by which rounding to float32 changes one of the values. NaN and infinities are exact.
func NarrowingError(values []float64) float64 {
	var largest [4]float64
	done := simd.Whole(len(values))
	if done > 0 {
		narrowingErrorVector(values[:done], &largest)
	}
	for _, value := range values[done:] {
		if change := math.Abs(float64(float32(value)) - value); change > largest[0] {
			largest[0] = change
		}
	}
	return slices.Max(largest[:])
}
