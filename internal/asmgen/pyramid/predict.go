package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const (
	flush           = 6144
	largestResidual = 1 << 22
	holeTolerance   = 64

	// Predicates of VCMPPS.
	unordered = 0x03
	greater   = 0x1e
)

// rowPointer is the start of the row at hand, and the distance in values to the next.
type rowPointer struct {
	start  Register
	stride Op
}

// eachRow runs body for each of rows, which is positive.
func eachRow(rows Register, body func(), pointers ...rowPointer) {
	Label("row")
	body()
	for _, p := range pointers {
		stride := GP64()
		MOVQ(p.stride, stride)
		LEAQ(element(p.start, stride), p.start)
	}
	DECQ(rows)
	JNZ(LabelRef("row"))
}

func filter() {
	TEXT("filterAVX2", NOSPLIT, "func(f "+filteringType+", st "+stencilType+")")
	f, st := structureParam("f"), structureParam("st")
	dst, addend, src := f.slice("dst"), f.slice("addend"), f.sliceAt("src")
	eachRow(f.load("rows"), func() {
		eachVector(f.field("cols"), func(col Register) {
			sum := stencilSum(st, src, col, []int{2, 4, 2, 2, 4, 4, 4}, 2, 5)
			TESTQ(addend, addend)
			JZ(LabelRef("store"))
			VADDPS(element(addend, col), sum, sum)
			Label("store")
			VMOVUPS(sum, element(dst, col))
		})
	}, rowPointer{dst, f.field("cols")}, rowPointer{addend, f.field("addendStride")}, rowPointer{src, f.field("srcStride")})
	finish()
}

func rowsParam(name string) rowPointer {
	return rowPointer{Load(Param(name).Base(), GP64()), address(Param(name + "Stride"))}
}

func interleave() {
	TEXT("interleaveAVX2", NOSPLIT, "func(dst []float32, dstStride int, even []float32, evenStride int, odd []float32, oddStride, rows, pairs int)")
	dst, even, odd := rowsParam("dst"), rowsParam("even"), rowsParam("odd")
	eachRow(Load(Param("rows"), GP64()), func() {
		eachVector(address(Param("pairs")), func(i Register) {
			a, b, low, out := YMM(), YMM(), YMM(), Mem{Base: dst.start, Index: i, Scale: 8}
			VPERMPD(Imm(0xd8), element(even.start, i), a)
			VPERMPD(Imm(0xd8), element(odd.start, i), b)
			VUNPCKLPS(b, a, low)
			VUNPCKHPS(b, a, a)
			VMOVUPS(low, out)
			VMOVUPS(a, out.Offset(32))
		})
	}, dst, even, odd)
	finish()
}

func deinterleave() {
	TEXT("deinterleaveAVX2", NOSPLIT, "func(even []float32, evenStride int, odd []float32, oddStride int, src []float32, srcStride, rows, pairs int)")
	even, odd, src := rowsParam("even"), rowsParam("odd"), rowsParam("src")
	eachRow(Load(Param("rows"), GP64()), func() {
		eachVector(address(Param("pairs")), func(i Register) {
			a, b, half, in := YMM(), YMM(), YMM(), Mem{Base: src.start, Index: i, Scale: 8}
			VMOVUPS(in, a)
			VMOVUPS(in.Offset(32), b)
			for parity, to := range []rowPointer{even, odd} {
				VSHUFPS(Imm([]uint64{0x88, 0xdd}[parity]), b, a, half)
				VPERMPD(Imm(0xd8), half, half)
				VMOVUPS(half, element(to.start, i))
			}
		})
	}, even, odd, src)
	finish()
}

func predictMiss(st structure, misses, index Register) VecVirtual {
	predicted := stencilSum(st, misses, index, []int{1, 2, 1, 1, 4, 1, 4}, 3)
	VADDPS(number(flush), predicted, predicted)
	VSUBPS(number(flush), predicted, predicted)
	return predicted
}

func restore() {
	TEXT("restoreAVX2", NOSPLIT, "func(s "+stripType+", st "+stencilType+")")
	s, st := structureParam("s"), structureParam("st")
	misses, residuals, step := s.sliceAt("misses"), s.slice("residuals"), broadcast(s.field("step"))
	eachVector(s.field("n"), func(i Register) {
		miss, change := predictMiss(st, misses, i), YMM()
		VMULPS(element(residuals, i), step, change)
		VADDPS(change, miss, miss)
		VMOVUPS(miss, element(misses, i))
	})
	finish()
}

// storeResiduals stores a vector of residuals, and their sizes times gain.
func storeResiduals(vector VecVirtual, residuals, sizes Mem, gain VecVirtual) {
	size := YMM()
	VMOVUPS(vector, residuals)
	VANDPS(constant(math.MaxInt32), vector, size)
	VMULPS(gain, size, size)
	VMOVUPS(size, sizes)
}

func quantize() {
	TEXT("quantizeAVX2", NOSPLIT, "func(s "+stripType+", st "+stencilType+", targets []float32)")
	s, st, targets := structureParam("s"), structureParam("st"), Load(Param("targets").Base(), GP64())
	misses, sizes, residuals := s.sliceAt("misses"), s.sliceAt("sizes"), s.slice("residuals")
	step, usual, gain, perStep := broadcast(s.field("step")), broadcast(s.field("tolerance")), broadcast(s.field("gain")), YMM()
	VMOVUPS(number(1), perStep)
	VDIVPS(step, perStep, perStep)
	eachVector(s.field("n"), func(i Register) {
		miss, gap, tolerance, outside := predictMiss(st, misses, i), YMM(), YMM(), YMM()
		VMOVUPS(element(targets, i), gap)
		VCMPPS(Imm(unordered), gap, gap, tolerance)
		VANDNPS(gap, tolerance, gap)
		VBLENDVPS(tolerance, number(holeTolerance), usual, tolerance)
		VSUBPS(miss, gap, gap)
		VANDPS(constant(math.MaxInt32), gap, outside)
		VCMPPS(Imm(greater), tolerance, outside, outside)
		VMULPS(perStep, gap, gap)
		VROUNDPS(Imm(8), gap, gap)
		VMINPS(number(largestResidual), gap, gap)
		VMAXPS(number(-largestResidual), gap, gap)
		VANDPS(outside, gap, gap)
		storeResiduals(gap, element(residuals, i), element(sizes, i), gain)
		VMULPS(step, gap, gap)
		VADDPS(gap, miss, miss)
		VMOVUPS(miss, element(misses, i))
	})
	finish()
}

func dot() {
	TEXT("dotAVX2", NOSPLIT, "func(sums *[32]float32, a, b, c []float32)")
	a, b, c := Load(Param("a").Base(), GP64()), Load(Param("b").Base(), GP64()), Load(Param("c").Base(), GP64())
	sums := []VecVirtual{YMM(), YMM(), YMM(), YMM()}
	for _, sum := range sums {
		VXORPS(sum, sum, sum)
	}
	eachVector(address(Param("a").Len()), func(i Register) {
		for k, sum := range sums {
			product := YMM()
			VMOVUPS(element(a, i).Offset(32*k), product)
			VMULPS(element(b, i).Offset(32*k), product, product)
			VMULPS(element(c, i).Offset(32*k), product, product)
			VADDPS(product, sum, sum)
		}
		ADDQ(Imm(3*width), i)
	})
	out := Mem{Base: Load(Param("sums"), GP64())}
	for k, sum := range sums {
		VMOVUPS(sum, out.Offset(32*k))
	}
	finish()
}
