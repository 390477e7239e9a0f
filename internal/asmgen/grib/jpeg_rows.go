package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gridpress/gridpress/internal/asmgen/vec"
)

func jpegKernels() {
	const pass, rows = "decoder *blockDecoder, half uint32", "dst, src, before, after []int32"
	assertTileLayout()
	vec.X86Kernel("propagateBMI2", pass, propagate)
	vec.X86Kernel("refineBMI2", pass, refine)
	vec.X86Kernel("cleanUpBMI2", pass, cleanUp)
	vec.NarrowKernel("takeSamplesVector", "dst []int32, samples []uint32", takeSamples)
	vec.NarrowKernel("updateVector", rows, lift(func(value, sum vec.V) vec.V {
		return vec.Sub(value, vec.Sar(vec.Add(sum, vec.Const(2)), 2))
	}))
	vec.NarrowKernel("predictVector", rows, lift(func(value, sum vec.V) vec.V {
		return vec.Add(value, vec.Sar(sum, 1))
	}))
	vec.NarrowKernel("interleaveVector", "dst, even, odd []int32", interleave)
	vec.NarrowKernel("toSamplesVector", "dst []uint32, row []int32, middle int32", toSamples)
}

func takeSamples() {
	dst, samples, zero := vec.Base("dst"), vec.Base("samples"), vec.Zero()
	vec.Each("dst", func(i reg.Register) {
		sample := vec.Load(vec.At(samples, i, 4))
		vec.Store(vec.At(samples, i, 4), zero)
		value := vec.Shr(vec.Shl(sample, 1), 2)
		VPSIGND(sample, value, value)
		vec.Store(vec.At(dst, i, 4), value)
	})
}

// lift emits a step of the wavelet, which changes each value by the sum of its two neighbours.
func lift(step func(value, sum vec.V) vec.V) func() {
	return func() {
		dst, src, before, after := vec.Base("dst"), vec.Base("src"), vec.Base("before"), vec.Base("after")
		vec.Each("dst", func(i reg.Register) {
			sum := vec.Add(vec.Load(vec.At(before, i, 4)), vec.At(after, i, 4))
			vec.Store(vec.At(dst, i, 4), step(vec.Load(vec.At(src, i, 4)), sum))
		})
	}
}

func interleave() {
	dst, even, odd := vec.Base("dst"), vec.Base("even"), vec.Base("odd")
	vec.Each("odd", func(i reg.Register) {
		evens := vec.Load(vec.At(even, i, 4))
		low, high := vec.Do(VPUNPCKLDQ, vec.At(odd, i, 4), evens), vec.Do(VPUNPCKHDQ, vec.At(odd, i, 4), evens)
		for part, lanes := range []uint8{0x20, 0x31} {
			half := YMM()
			VPERM2I128(U8(lanes), high, low, half)
			vec.Store(vec.At(dst, i, 8).Offset(32*part), half)
		}
	})
}

func toSamples() {
	dst, row, middle := vec.Base("dst"), vec.Base("row"), vec.SplatArg("middle")
	lowest, highest := vec.Sub(vec.Zero(), middle), vec.Sub(middle, vec.Const(1))
	vec.Each("dst", func(i reg.Register) {
		vec.Store(vec.At(dst, i, 4), vec.Add(vec.Max(vec.Min(highest, vec.At(row, i, 4)), lowest), middle))
	})
}
