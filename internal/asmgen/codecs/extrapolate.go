package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	v "github.com/gridpress/gridpress/internal/asmgen/vec"
)

// These kernels take four floats of 4 or 8 bytes at a time, and have no AVX-512 form.
func extrapolateKernels() {
	for _, size := range []int{4, 8} {
		const parameters = "out, words, above []byte, rowBytes int, weights []float64"
		v.NarrowKernel(fmt.Sprint("subtractVector", size), parameters, func() { extrapolator(size).subtract() })
		v.NarrowKernel(fmt.Sprint("restoreVector", size), parameters, func() { extrapolator(size).restore() })
		v.NarrowKernel(fmt.Sprint("highsVector", size),
			"tooLarge *uint32, zigzags []uint32, residuals []byte, bias, drop uint64", extrapolator(size).highs)
	}
}

// extrapolator is the size of the floats.
type extrapolator int

func (size extrapolator) subtract() {
	size.eachGuess(func(word, guess v.V) v.V {
		return v.Do(size.pick(VPSUBD, VPSUBQ), size.ordered(guess), size.ordered(word))
	})
}

func (size extrapolator) restore() {
	size.eachGuess(func(miss, guess v.V) v.V {
		return size.ordered(v.Do(size.pick(VPADDD, VPADDQ), size.ordered(guess), miss))
	})
}

// highs stores the zig-zags of the residuals' high parts. It sets tooLarge if one of them may have to escape.
func (size extrapolator) highs() {
	zigzags, residuals := v.Base("zigzags"), v.Base("residuals")
	bias := v.Do(size.pick(VPBROADCASTD, VPBROADCASTQ), v.Arg("bias"))
	drop := v.Do(VPBROADCASTQ, v.Arg("drop"))
	all := v.Zero()
	v.Loop(v.Len("zigzags"), 4, func(i reg.Register) {
		centred := v.Do(size.pick(VPSUBD, VPSUBQ), bias, size.words(v.At(residuals, i, uint8(size))))
		if size == 4 {
			centred = v.Do(VPMOVSXDQ, centred.AsX())
		}
		signs := v.Do(VPSHUFD, operand.U8(0xf5), v.Sar(centred, 31))
		magnitudes := v.Do(VPSRLVQ, drop, v.Xor(centred, signs))
		VORPS(magnitudes, all, all)
		zigzag := v.Sub(v.Add(magnitudes, magnitudes), signs)
		lowerHalves := v.Do(VPERMQ, operand.U8(0x08), v.Do(VPSHUFD, operand.U8(0x08), zigzag))
		v.Store(v.At(zigzags, i, 4), lowerHalves.AsX())
	})
	const safeBits = 30
	VMOVD(v.Reduce(VORPS, v.Do(VPSRLQ, operand.U8(safeBits), all)), v.Ptr(v.Int("tooLarge"), 0))
}

func (size extrapolator) pick(single, double func(...v.Op)) func(...v.Op) {
	if size == 4 {
		return single
	}
	return double
}

// ordered flips all bits but the sign of negative floats. That is its own inverse, and differs from a key by a
// constant.
func (size extrapolator) ordered(words v.V) v.V {
	if size == 4 {
		return v.Xor(words, v.Shr(v.Sar(words, 31), 1))
	}
	signs := v.Do(VPSHUFD, operand.U8(0xf5), v.Sar(words, 31))
	return v.Xor(words, v.Do(VPSRLQ, operand.U8(1), signs))
}

// words reads four words. Those of 4 bytes fill each half of the vector.
func (size extrapolator) words(from operand.Mem) v.V {
	if size == 4 {
		return loadRepeated(from)
	}
	return v.Load(from)
}

func (size extrapolator) doubles(from operand.Mem) v.V {
	return v.Do(size.pick(VCVTPS2PD, VMOVUPS), from)
}

// eachGuess stores in out what combine makes of each four of words and their guesses.
func (size extrapolator) eachGuess(combine func(words, guesses v.V) v.V) {
	out, words, above := v.Base("out"), v.Base("words"), v.Base("above")
	rowBytes, weights, count := v.Int("rowBytes"), v.Base("weights"), v.Len("weights")
	v.Loop(v.Len("out"), 4*int(size), func(i reg.Register) {
		row := v.Address(v.At(above, i, 1))
		nearest, sum := size.doubles(v.Ptr(row, 0)), v.Zero()
		v.Loop(count, 1, func(back reg.Register) {
			SUBQ(rowBytes, row)
			difference := v.Do(VSUBPD, nearest, size.doubles(v.Ptr(row, 0)))
			VADDPD(v.Do(VMULPD, difference, v.SplatDouble(v.At(weights, back, 8))), sum, sum)
		})
		guess := v.Do(VADDPD, sum, nearest)
		var isNaN v.Op
		if size == 4 {
			guess = padded(v.DoublesToFloats(guess))
			isNaN = v.CompareFloats(v.Unordered, guess, guess).Register
		} else {
			isNaN = v.WhereDoubles(v.Unordered, guess, guess)
		}
		guess = v.Merge(isNaN, size.words(v.At(above, i, 1)), guess)
		result := combine(size.words(v.At(words, i, 1)), guess)
		if size == 4 {
			v.Store(v.At(out, i, 1), result.AsX())
		} else {
			v.Store(v.At(out, i, 1), result)
		}
	})
}

// padded returns a whole vector whose lower half is given.
func padded(half v.V) v.V {
	result := v.New()
	VINSERTI128(operand.U8(0), half, v.Zero(), result)
	return result
}
