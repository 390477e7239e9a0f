package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	. "github.com/gridpress/gridpress/internal/asmgen/gribvector"
)

// rowKernel emits a loop over the slice named by length, a multiple of 8 that may be empty, in which case no vector
// instruction runs. setUp emits what comes before the loop and returns its body.
func rowKernel(name, signature, length string, setUp func(at func(slice string, scale uint8) Mem) func()) {
	TEXT(name, NOSPLIT, signature)
	Pragma("noescape")
	count, i := Load(Param(length).Len(), GP64()), GP64()
	TESTQ(count, count)
	JZ(LabelRef("done"))
	XORL(i.As32(), i.As32())
	body := setUp(func(slice string, scale uint8) Mem {
		return Mem{Base: Load(Param(slice).Base(), GP64()), Index: i, Scale: scale}
	})
	Label("eight")
	body()
	ADDQ(U8(8), i)
	CMPQ(i, count)
	JL(LabelRef("eight"))
	VZEROUPPER()
	Label("done")
	RET()
}

func constant(value uint32) reg.VecVirtual {
	word := GP64()
	MOVL(U32(value), word.As32())
	return Broadcast(word)
}

func takeSamples() {
	rowKernel("takeSamplesAVX2", "func(dst []int32, samples []uint32)", "dst", func(at func(string, uint8) Mem) func() {
		dst, samples, zero := at("dst", 4), at("samples", 4), constant(0)
		return func() {
			sample, magnitude := YMM(), YMM()
			VMOVDQU(samples, sample)
			VMOVDQU(zero, samples)
			VPSLLD(U8(1), sample, magnitude)
			VPSRLD(U8(2), magnitude, magnitude)
			VPSIGND(sample, magnitude, magnitude)
			VMOVDQU(magnitude, dst)
		}
	})
}

func lift(name string, update bool) {
	rowKernel(name, "func(dst, src, before, after []int32)", "dst", func(at func(string, uint8) Mem) func() {
		dst, src, before, after, two := at("dst", 4), at("src", 4), at("before", 4), at("after", 4), constant(2)
		return func() {
			sum, value := YMM(), YMM()
			VMOVDQU(before, sum)
			VPADDD(after, sum, sum)
			VMOVDQU(src, value)
			if update {
				VPADDD(two, sum, sum)
				VPSRAD(U8(2), sum, sum)
				VPSUBD(sum, value, value)
			} else {
				VPSRAD(U8(1), sum, sum)
				VPADDD(sum, value, value)
			}
			VMOVDQU(value, dst)
		}
	})
}

func interleave() {
	rowKernel("interleaveAVX2", "func(dst, even, odd []int32)", "odd", func(at func(string, uint8) Mem) func() {
		dst, even, odd := at("dst", 8), at("even", 4), at("odd", 4)
		return func() {
			low, high, half := YMM(), YMM(), YMM()
			VMOVDQU(even, high)
			VPUNPCKLDQ(odd, high, low)
			VPUNPCKHDQ(odd, high, high)
			for i, lanes := range []uint8{0x20, 0x31} {
				VPERM2I128(U8(lanes), high, low, half)
				VMOVDQU(half, dst.Offset(32*i))
			}
		}
	})
}

func toSamples() {
	rowKernel("toSamplesAVX2", "func(dst []uint32, row []int32, middle uint32)", "dst", func(at func(string, uint8) Mem) func() {
		dst, row, middle := at("dst", 4), at("row", 4), Broadcast(Word("middle"))
		lowest, highest := constant(0), YMM()
		VPSUBD(middle, lowest, lowest)
		VPSUBD(constant(1), middle, highest)
		return func() {
			value := YMM()
			VPMINSD(row, highest, value)
			VPMAXSD(lowest, value, value)
			VPADDD(middle, value, value)
			VMOVDQU(value, dst)
		}
	})
}
