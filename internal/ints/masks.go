package ints

import (
	"math/bits"
	"unsafe"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/simd"
)

// FillHoles gives each hole the value that stands stride before it, or 0.
func FillHoles(values []uint32, holes []byte, stride int) {
	stride = min(stride, len(values))
	for i, hole := range holes[:stride] {
		if hole != 0 {
			values[i] = 0
		}
	}
	FillHolesAfter(values, holes, stride)
}

// FillHolesAfter is FillHoles for all but the first stride values.
func FillHolesAfter(values []uint32, holes []byte, stride int) {
	replace(values[stride:], values, holes[stride:], stride >= simd.Lanes)
}

// ReplaceHoles gives each hole the value that with has at its place. The two do not overlap.
func ReplaceHoles(values, with []uint32, holes []byte) { replace(values, with, holes, true) }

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

// Mark sets each flag to that value at a hole, and to 0 elsewhere.
func Mark(flags, holes []byte, value byte) {
	n := simd.Whole(len(flags)) &^ 31
	if n > 0 {
		markVector(flags[:n], holes[:n], uint32(value)*0x01010101)
	}
	for i := n; i < len(flags); i++ {
		flags[i] = min(holes[i], 1) * value
	}
}

// Differ sets a bit for each word in which a and b differ. It writes (len(a)+63)/64 words of bitmap.
func Differ[W element.Word](bitmap []uint64, a, b []W) {
	n := simd.Whole(len(a)) &^ 63
	full := bitmap[:n/64]
	x := element.AsBytes(a[:n])
	y := element.AsBytes(b[:n])
	switch {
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

// Paint writes value over each word whose bit is set.
func Paint[W element.Word](words []W, bitmap []uint64, value W) {
	n := simd.Whole(len(words)) &^ 63
	data := element.AsBytes(words[:n])
	// The pattern is eight bytes that repeat the value.
	pattern := uint64(value) * (^uint64(0) / uint64(^W(0)))
	switch {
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
		if bitmap[n/64] == ^uint64(0) {
			for i := range part {
				part[i] = value
			}
			continue
		}
		for set := bitmap[n/64] & (^uint64(0) >> (64 - len(part))); set != 0; set &= set - 1 {
			part[bits.TrailingZeros64(set)] = value
		}
	}
}
