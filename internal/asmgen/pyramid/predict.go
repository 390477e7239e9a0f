package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/gridpress/gridpress/internal/asmgen/vec"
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
	define("filter", "func(f "+filteringType+", st "+stencilType+")")
	f, st := structureParam("f"), structureParam("st")
	dst, addend, src := f.slice("dst"), f.slice("addend"), f.sliceAt("src")
	eachRow(f.load("rows"), func() {
		col, pairs, last, done := vec.Zeroed(), vec.NewLabel("pairs"), vec.NewLabel("last"), vec.NewLabel("done")
		vectors := func(count int) {
			sums, store := stencilSums(st, src, col, count, []int{2, 4, 2, 2, 4, 4, 4}, 2, 5), vec.NewLabel("store")
			TESTQ(addend, addend)
			JZ(store)
			for k, sum := range sums {
				VADDPS(element(addend, col).Offset(4*vec.Lanes*k), sum, sum)
			}
			vec.Place(store)
			for k, sum := range sums {
				VMOVUPS(sum, element(dst, col).Offset(4*vec.Lanes*k))
			}
		}
		// Two vectors share the loads of offsets and weights.
		left := f.load("cols")
		vec.Place(pairs)
		CMPQ(left, Imm(uint64(vec.Lanes)))
		JLE(last)
		vectors(2)
		ADDQ(Imm(uint64(2*vec.Lanes)), col)
		SUBQ(Imm(uint64(2*vec.Lanes)), left)
		JG(pairs)
		JMP(done)
		vec.Place(last)
		vectors(1)
		vec.Place(done)
	}, rowPointer{dst, f.field("cols")}, rowPointer{addend, f.field("addendStride")}, rowPointer{src, f.field("srcStride")})
	finish()
}

func rowsParam(name string) rowPointer {
	return rowPointer{Load(Param(name).Base(), GP64()), address(Param(name + "Stride"))}
}

func interleave() {
	define("interleave", "func(dst []float32, dstStride int, even []float32, evenStride int, odd []float32, oddStride, rows, pairs int)")
	dst, even, odd := rowsParam("dst"), rowsParam("even"), rowsParam("odd")
	eachRow(Load(Param("rows"), GP64()), func() {
		eachVector(address(Param("pairs")), 1, func(i Register) {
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
	define("deinterleave", "func(even []float32, evenStride int, odd []float32, oddStride int, src []float32, srcStride, rows, pairs int)")
	even, odd, src := rowsParam("even"), rowsParam("odd"), rowsParam("src")
	eachRow(Load(Param("rows"), GP64()), func() {
		eachVector(address(Param("pairs")), 1, func(i Register) {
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

// missPredictor returns what predicts the misses of a vector. It must be called outside the loop.
func missPredictor(st structure, misses Register) func(index Register) vec.V {
	large := vec.Load(number(flush))
	return func(index Register) vec.V {
		predicted := stencilSums(st, misses, index, 1, []int{1, 2, 1, 1, 4, 1, 4}, 3)[0]
		return vec.Do(VSUBPS, large, vec.Do(VADDPS, large, predicted))
	}
}

func restore() {
	define("restore", "func(s "+stripType+", st "+stencilType+")")
	s, st := structureParam("s"), structureParam("st")
	misses, residuals, step := s.sliceAt("misses"), s.slice("residuals"), broadcast(s.field("step"))
	predict := missPredictor(st, misses)
	eachVector(s.field("n"), 1, func(i Register) {
		vec.Store(element(misses, i), vec.Do(VADDPS, vec.Do(VMULPS, element(residuals, i), step), predict(i)))
	})
	finish()
}

// storeResiduals stores a vector of residuals, and their sizes times gain.
func storeResiduals(vector vec.V, residuals, sizes Mem, gain Op) {
	vec.Store(residuals, vector)
	vec.Store(sizes, vec.Do(VMULPS, gain, vec.And(vector, constant(math.MaxInt32))))
}

func compare(predicate uint64, a, b Op) vec.Mask {
	return vec.Compare(func(operands ...Op) { VCMPPS(append([]Op{Imm(predicate)}, operands...)...) }, a, b)
}

func quantize() {
	define("quantize", "func(s "+stripType+", st "+stencilType+", targets []float32)")
	s, st, targets := structureParam("s"), structureParam("st"), Load(Param("targets").Base(), GP64())
	misses, sizes, residuals := s.sliceAt("misses"), s.sliceAt("sizes"), s.slice("residuals")
	step, usual, gain := broadcast(s.field("step")), broadcast(s.field("tolerance")), broadcast(s.field("gain"))
	perStep, zero, predict := vec.Do(VDIVPS, step, vec.Load(number(1))), vec.Load(number(0)), missPredictor(st, misses)
	least, most, atHoles := vec.Load(number(-largestResidual)), vec.Load(number(largestResidual)), vec.Load(number(holeTolerance))
	eachVector(s.field("n"), 1, func(i Register) {
		miss, target := predict(i), vec.Load(element(targets, i))
		holes := compare(unordered, target, target)
		gap := vec.Do(VSUBPS, miss, vec.Select(holes, zero, target))
		outside := compare(greater, vec.And(gap, constant(math.MaxInt32)), vec.Select(holes, atHoles, usual))
		if VMULPS(perStep, gap, gap); vec.Wide() {
			VRNDSCALEPS(Imm(8), gap, gap)
		} else {
			VROUNDPS(Imm(8), gap, gap)
		}
		residual := vec.Select(outside, vec.Do(VMAXPS, least, vec.Do(VMINPS, most, gap)), zero)
		storeResiduals(residual, element(residuals, i), element(sizes, i), gain)
		vec.Store(element(misses, i), vec.Do(VADDPS, vec.Do(VMULPS, step, residual), miss))
	})
	finish()
}

func dot() {
	define("dot", "func(sums *[32]float32, a, b, c []float32)")
	a, b, c := Load(Param("a").Base(), GP64()), Load(Param("b").Base(), GP64()), Load(Param("c").Base(), GP64())
	sums := []VecVirtual{YMM(), YMM(), YMM(), YMM()}
	for _, sum := range sums {
		VXORPS(sum, sum, sum)
	}
	eachVector(address(Param("a").Len()), len(sums), func(i Register) {
		for k, sum := range sums {
			product := YMM()
			VMOVUPS(element(a, i).Offset(32*k), product)
			VMULPS(element(b, i).Offset(32*k), product, product)
			VMULPS(element(c, i).Offset(32*k), product, product)
			VADDPS(product, sum, sum)
		}
	})
	out := Mem{Base: Load(Param("sums"), GP64())}
	for k, sum := range sums {
		VMOVUPS(sum, out.Offset(32*k))
	}
	finish()
}
