package main

import (
	"math"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	v "github.com/gridpress/gridpress/internal/asmgen/vec"
)

func pyramidKernels() {
	v.Assert("width", width)
	v.Kernel("filterVector", "f *filtering, st *stencil, wide bool", filter)
	v.Kernel("restoreVector", "s *strip, st *stencil, wide bool", restore)
	v.Kernel("quantizeVector", "s *strip, st *stencil, targets []float32, wide bool", quantize)
	v.Kernel("classifyVector", "s *strip, st *stencil, t *tokens", classify)
	v.Kernel("decodeVector", "s *strip, st *stencil, c *coder, point *int, wide bool", decode)
	v.NarrowKernel("interleaveVector", "whole, even, odd matrix, rows, pairs int", interleave)
	v.NarrowKernel("deinterleaveVector", "whole, even, odd matrix, rows, pairs int", deinterleave)
	v.NarrowKernel("dotVector", "sums *[4 * width]float32, a, b, c []float32", dot)
	v.NarrowKernel("encodeVector", "c *coder, values []int32, left *int", encode)
}

// width is how many points the pyramid's entropy coder takes at once, on any instruction set.
const width = 8

// These are the sizes of the groups in each kind of stencil, as in package pyramid.
var (
	evenGroups    = []int{2, 4, 2, 2, 4, 4, 4}
	earlierGroups = []int{1, 2, 1, 1, 4, 1, 4}
	contextGroups = []int{1, 2, 5, 1, 4}
)

// element addresses a float32 or an int32 in an array.
func element(base, index reg.Register) operand.Mem { return v.At(base, index, 4) }

// sliceAt returns the address of the element of a slice field whose index is the field named at.
func sliceAt(r v.Record, name string) reg.Register {
	pointer := r.Base(name)
	LEAQ(element(pointer, r.Int("at")), pointer)
	return pointer
}

func absolute(x v.V) v.V { return v.And(x, v.InMemory(math.MaxInt32)) }

// stencilSums returns the value of a stencil around count vectors from src[index] on. Its groups have those sizes, and
// ends lists the numbers of groups, other than all, that a stencil may have.
func stencilSums(st v.Record, src, index reg.Register, count int, sizes []int, ends ...int) []v.V {
	centre := v.Address(element(src, index))
	summed := v.NewLabel("summed")
	totals, groups := make([]v.V, count), make([]v.V, count)
	tap := 0
	for g, size := range sizes {
		if slices.Contains(ends, g) {
			CMPL(st.Field("groups"), operand.U8(g))
			JE(summed)
		}
		for i := range size {
			offset := v.Copy(st.Field("offsets").Offset(8 * tap))
			tap++
			for k, group := range groups {
				points := element(centre, offset).Offset(4 * v.Lanes * k)
				if i == 0 {
					groups[k] = v.Load(points)
				} else {
					VADDPS(points, group, group)
				}
			}
		}
		weight := v.SplatFloat(st.Field("weights").Offset(4 * g))
		for k, group := range groups {
			product := v.Do(VMULPS, weight, group)
			if g == 0 {
				totals[k] = product
			} else {
				VADDPS(product, totals[k], totals[k])
			}
		}
	}
	v.Place(summed)
	return totals
}

// rowPointer is the start of the row at hand, and the distance in values to the next.
type rowPointer struct {
	start  reg.Register
	stride operand.Op
}

// eachRow runs body for each of rows, which is positive, and moves the pointers on.
func eachRow(rows reg.Register, pointers []rowPointer, body func()) {
	again := v.NewLabel("row")
	v.Place(again)
	body()
	for _, p := range pointers {
		LEAQ(element(p.start, v.Copy(p.stride)), p.start)
	}
	DECQ(rows)
	JNZ(again)
}

func filter() {
	f, st := v.Struct("f"), v.Struct("st")
	dst, addend, src := f.Base("dst"), f.Base("addend"), sliceAt(f, "src")
	vectors := func(col reg.Register, count int) {
		sums := stencilSums(st, src, col, count, evenGroups, v.Constant("activityGroups"), v.Constant("evenInPlane"))
		store := v.NewLabel("store")
		TESTQ(addend, addend)
		JZ(store)
		for k, sum := range sums {
			VADDPS(element(addend, col).Offset(4*v.Lanes*k), sum, sum)
		}
		v.Place(store)
		for k, sum := range sums {
			v.Store(element(dst, col).Offset(4*v.Lanes*k), sum)
		}
	}
	pointers := []rowPointer{{dst, f.Field("cols")}, {addend, f.Field("addendStride")}, {src, f.Field("srcStride")}}
	eachRow(f.Int("rows"), pointers, func() {
		// Two vectors share the loads of offsets and weights.
		col, left := v.Zeroed(), f.Int("cols")
		pairs, last, done := v.NewLabel("pairs"), v.NewLabel("last"), v.NewLabel("done")
		v.Place(pairs)
		CMPQ(left, operand.U8(v.Lanes))
		JLE(last)
		vectors(col, 2)
		ADDQ(operand.U8(2*v.Lanes), col)
		SUBQ(operand.U8(2*v.Lanes), left)
		JG(pairs)
		JMP(done)
		v.Place(last)
		vectors(col, 1)
		v.Place(done)
	})
}

// matrixArg loads a parameter of type matrix.
func matrixArg(name string) rowPointer {
	matrix := Param(name)
	return rowPointer{Load(matrix.Field("values").Base(), GP64()), Load(matrix.Field("stride"), GP64())}
}

// swapMiddle exchanges the second and third quarters of a vector, because AVX2 shuffles within its halves.
func swapMiddle(a v.Op) v.V {
	return v.Do(VPERMPD, operand.U8(0xd8), a)
}

func interleave() {
	whole, even, odd := matrixArg("whole"), matrixArg("even"), matrixArg("odd")
	eachRow(v.Int("rows"), []rowPointer{whole, even, odd}, func() {
		v.Repeat(v.Arg("pairs"), v.Lanes, func(i reg.Register) {
			a, b := swapMiddle(element(even.start, i)), swapMiddle(element(odd.start, i))
			out := v.At(whole.start, i, 8)
			v.Store(out, v.Do(VUNPCKLPS, b, a))
			v.Store(out.Offset(4*v.Lanes), v.Do(VUNPCKHPS, b, a))
		})
	})
}

func deinterleave() {
	const evenLanes, oddLanes = 0x88, 0xdd
	whole, even, odd := matrixArg("whole"), matrixArg("even"), matrixArg("odd")
	eachRow(v.Int("rows"), []rowPointer{whole, even, odd}, func() {
		v.Repeat(v.Arg("pairs"), v.Lanes, func(i reg.Register) {
			in := v.At(whole.start, i, 8)
			a, b := v.Load(in), v.Load(in.Offset(4*v.Lanes))
			v.Store(element(even.start, i), swapMiddle(v.Do(VSHUFPS, operand.U8(evenLanes), b, a)))
			v.Store(element(odd.start, i), swapMiddle(v.Do(VSHUFPS, operand.U8(oddLanes), b, a)))
		})
	})
}

// missPredictor returns what predicts the misses of a vector. It must be called outside the loop.
func missPredictor(st v.Record, misses reg.Register) func(index reg.Register) v.V {
	flush := v.Load(v.Number(float32(v.Constant("flush"))))
	return func(index reg.Register) v.V {
		predicted := stencilSums(st, misses, index, 1, earlierGroups, v.Constant("earlierInPlane"))[0]
		return v.Do(VSUBPS, flush, v.Do(VADDPS, flush, predicted))
	}
}

func restore() {
	s, st := v.Struct("s"), v.Struct("st")
	misses, residuals, step := sliceAt(s, "misses"), s.Base("residuals"), v.SplatFloat(s.Field("step"))
	predict := missPredictor(st, misses)
	v.Repeat(s.Field("n"), v.Lanes, func(i reg.Register) {
		correction := v.Do(VMULPS, element(residuals, i), step)
		v.Store(element(misses, i), v.Do(VADDPS, correction, predict(i)))
	})
}

// storeResiduals stores a vector of residuals, and their sizes times gain.
func storeResiduals(vector v.V, residuals, sizes operand.Mem, gain v.Op) {
	v.Store(residuals, vector)
	v.Store(sizes, v.Do(VMULPS, gain, absolute(vector)))
}

func quantize() {
	s, st, targets := v.Struct("s"), v.Struct("st"), v.Base("targets")
	misses, sizes, residuals := sliceAt(s, "misses"), sliceAt(s, "sizes"), s.Base("residuals")
	step := v.SplatFloat(s.Field("step"))
	tolerance := v.SplatFloat(s.Field("tolerance"))
	gain := v.SplatFloat(s.Field("gain"))
	perStep, zero := v.Do(VDIVPS, step, v.Load(v.Number(1))), v.Load(v.Number(0))
	predict := missPredictor(st, misses)
	largest := float32(v.Constant("largestResidual"))
	least, most := v.Load(v.Number(-largest)), v.Load(v.Number(largest))
	holeTolerance := v.Load(v.Number(float32(v.Constant("holeTolerance"))))

	v.Repeat(s.Field("n"), v.Lanes, func(i reg.Register) {
		predicted, target := predict(i), v.Load(element(targets, i))
		holes := v.CompareFloats(v.Unordered, target, target)
		gap := v.Do(VSUBPS, predicted, v.Select(holes, zero, target))
		outside := v.CompareFloats(v.IsGreater, absolute(gap), v.Select(holes, holeTolerance, tolerance))
		steps := v.RoundFloats(v.Do(VMULPS, perStep, gap))
		residual := v.Select(outside, v.Do(VMAXPS, least, v.Do(VMINPS, most, steps)), zero)
		storeResiduals(residual, element(residuals, i), element(sizes, i), gain)
		v.Store(element(misses, i), v.Do(VADDPS, v.Do(VMULPS, step, residual), predicted))
	})
}

func dot() {
	a, b, c := v.Base("a"), v.Base("b"), v.Base("c")
	sums := []v.V{v.Zero(), v.Zero(), v.Zero(), v.Zero()}
	size := 4 * v.Lanes
	v.Repeat(v.Len("a"), len(sums)*v.Lanes, func(i reg.Register) {
		for k, sum := range sums {
			product := v.Load(element(a, i).Offset(size * k))
			product = v.Do(VMULPS, element(b, i).Offset(size*k), product)
			product = v.Do(VMULPS, element(c, i).Offset(size*k), product)
			VADDPS(product, sum, sum)
		}
	})
	out := v.Int("sums")
	for k, sum := range sums {
		v.Store(v.Ptr(out, size*k), sum)
	}
}
