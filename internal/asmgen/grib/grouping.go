package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gridpress/gridpress/internal/asmgen/vec"
)

func groupingKernels() {
	vec.NarrowKernel("windowWidthsVector", "dst []uint8, values []uint32, size int, markers uint32", windowWidths)
	vec.NarrowKernel("spansVector", "dst []Span, values []uint32, lengths []uint32", spans)
}

func windowWidths() {
	dst, values, size, markers := vec.Base("dst"), vec.Base("values"), vec.Int("size"), vec.SplatArg("markers")
	vec.Loop(vec.Len("dst"), 16, func(i reg.Register) {
		from := vec.Address(vec.At(values, i, 4))
		var low, high [2]vec.V
		for half := range 2 {
			low[half], high[half] = vec.Load(vec.Const(^uint32(0))), vec.Load(vec.Const(^uint32(0)))
		}
		vec.Repeat(size, 1, func(j reg.Register) {
			for half := range 2 {
				x := vec.Load(vec.At(from, j, 4).Offset(32 * half))
				VPMINUD(x, low[half], low[half])
				VPMAXSD(x, high[half], high[half])
			}
		})
		for half := range 2 {
			need := vec.Without(vec.Add(vec.Sub(high[half], low[half]), markers), vec.Sar(high[half], 31))
			vec.StoreNarrow(vec.At(dst, i, 1).Offset(8*half), bitLength(need), 1)
		}
	})
}

// bitLength returns the number of bits in each lane, from the exponent of the lane as a float.
func bitLength(x vec.V) vec.V {
	// Without the bit after the leading one, no number is rounded up to the next power of two. Where the top bit is set
	// the float is negative, and its sign makes the result too large.
	exponent := vec.Shr(vec.Float(vec.Without(x, vec.Shr(x, 1))), 23)
	return vec.Min(vec.Max(vec.Sub(exponent, vec.Const(126)), vec.Const(0)), vec.Const(32))
}

// spans takes 32 values at a time, so that the loop within a group seldom repeats and its end is predicted.
func spans() {
	dst, values, lengths := vec.Base("dst"), vec.Base("values"), vec.Base("lengths")
	allOnes := vec.Load(vec.Const(^uint32(0)))
	vec.Loop(vec.Len("dst"), 1, func(group reg.Register) {
		low, high, left := vec.Load(allOnes), vec.Load(allOnes), vec.Splat(vec.At(lengths, group, 4))
		length := GP64()
		MOVL(vec.At(lengths, group, 4), length.As32())
		vec.Repeat(length, 32, func(i reg.Register) {
			for part := range 4 {
				x, present := loadSome(vec.At(values, i, 4).Offset(32*part), left)
				x = vec.Or(x, vec.Xor(present, allOnes))
				VPMINUD(x, low, low)
				VPMAXSD(x, high, high)
				VPSUBD(vec.Const(8), left, left)
			}
		})
		LEAQ(vec.At(values, length, 4), values)
		VMOVD(vec.Reduce(VPMINUD, low), vec.At(dst, group, 8).Offset(vec.Offset("Span", "Low")))
		VMOVD(vec.Reduce(VPMAXSD, high), vec.At(dst, group, 8).Offset(vec.Offset("Span", "High")))
	})
}
