package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	v "github.com/gridpress/gridpress/internal/asmgen/vec"
)

func floatbitsKernels() {
	v.Kernel("splitVector", "integers []int32, widths []byte, words []uint32, s *Scheme", splitFloats)
	v.Kernel("expandVector", "words []uint32, widths []byte, integers []int32, s *Scheme", expandFloats)
	v.NarrowKernel("halveVector", "upper, lower []uint32, wide []uint64", halve)
	v.Kernel("spreadVector", "used *int, out, stored []uint32, holes []byte", spread)
	v.Kernel("doubleVector", "wide []uint64, upper, lower []uint32", double)
}

func loadScheme() (mantissa, linear, shift, zeros, first v.V) {
	s := v.Struct("s")
	field := func(name string) v.V { return v.Splat(s.Field(name)) }
	return field("Mantissa"), field("Linear"), field("Shift"), field("Zeros"), field("First")
}

func splitFloats() {
	integers, widths, words := v.Base("integers"), v.Base("widths"), v.Base("words")
	mantissa, linear, shift, zeros, _ := loadScheme()
	v.Each("words", func(i reg.Register) {
		word := v.Load(v.At(words, i, 4))
		magnitude := v.And(word, v.Const(1<<31-1))
		exponent := v.Min(v.Max(v.ShrBy(magnitude, mantissa), v.Const(1)), linear)
		width := v.Add(shift, v.Sub(linear, exponent))
		high := v.ShrBy(v.Sub(magnitude, v.ShlBy(v.Sub(exponent, v.Const(1)), mantissa)), width)
		width = v.Select(v.Greater(width, mantissa), v.Const(31), width)
		v.Store(v.At(integers, i, 4), v.Xor(high, v.Sar(word, 31)))
		v.StoreNarrow(v.At(widths, i, 1), v.Sub(width, zeros), 1)
	})
}

func expandFloats() {
	words, widths, integers := v.Base("words"), v.Base("widths"), v.Base("integers")
	mantissa, linear, shift, zeros, first := loadScheme()
	one := v.Load(v.Const(1))
	lastLinear, usual := v.Sub(linear, one), v.Local(4*v.Lanes)
	least, lift := v.ShlBy(v.Min(lastLinear, one), mantissa), v.ShlBy(lastLinear, mantissa)
	v.StoreNarrow(usual, v.Sub(shift, zeros), 1)
	v.Each("words", func(i reg.Register) {
		integer := v.Add(first, v.At(integers, i, 4))
		high := v.And(v.ShlBy(v.Xor(integer, v.Sar(integer, 31)), shift), v.Const(1<<31-1))
		sign := v.And(integer, v.Const(1<<31))
		isSmall := v.Greater(least, high).Bits()
		small, next := v.NewLabel("small"), v.NewLabel("next")
		build.TESTQ(isSmall, isSmall)
		build.JNE(small)
		v.Store(v.At(words, i, 4), v.Or(v.Add(high, lift), sign))
		for offset := 0; offset < v.Lanes; offset += 8 {
			build.MOVQ(v.Copy(usual), v.At(widths, i, 1).Offset(offset))
		}
		build.JMP(next)
		v.Place(small)
		// Converting to float32 finds the leading one: it is the exponent, less the bias of 127.
		below := v.Sub(v.Add(mantissa, v.Const(127)), v.Shr(v.Float(v.Min(high, least)), 23))
		below = v.Min(below, v.Add(mantissa, v.Const(1)))
		magnitude := v.Add(v.ShlBy(high, below), v.ShlBy(v.Sub(lastLinear, below), mantissa))
		width := v.Add(shift, below)
		allRaw := v.Greater(width, mantissa)
		v.Store(v.At(words, i, 4), v.Or(v.Select(allRaw, v.Const(0), magnitude), sign))
		v.StoreNarrow(v.At(widths, i, 1), v.Sub(v.Select(allRaw, v.Const(31), width), zeros), 1)
		v.Place(next)
	})
}

func halve() {
	upper, lower, wide := v.Base("upper"), v.Base("lower"), v.Base("wide")
	v.Each("wide", func(i reg.Register) {
		// Each vector gets its four lower halves before its four upper ones.
		sorted := func(offset int) v.V {
			const evenThenOdd = 0xd8
			pairs := v.Do(build.VPSHUFD, operand.U8(evenThenOdd), v.Load(v.At(wide, i, 8).Offset(offset)))
			return v.Do(build.VPERMQ, operand.U8(evenThenOdd), pairs)
		}
		halves := swapMiddle(sorted(0), sorted(32))
		v.Store(v.At(lower, i, 4), halves[0])
		v.Store(v.At(upper, i, 4), halves[1])
	})
}

func spread() {
	out, stored, holes := v.Base("out"), v.Base("stored"), v.Base("holes")
	unpacker := v.NewUnpacker()
	v.Each("out", func(i reg.Register) {
		present := v.Equal(v.LoadBytes(v.At(holes, i, 1)), v.Const(0))
		v.Store(v.At(out, i, 4), unpacker.Take(stored, 4, present, v.Zero()))
	})
	build.SUBQ(v.Base("stored"), stored)
	build.SHRQ(operand.U8(2), stored)
	build.MOVQ(stored, v.Ptr(v.Int("used"), 0))
}

func double() {
	wide, upper, lower := v.Base("wide"), v.Base("upper"), v.Base("lower")
	v.Loop(v.Len("wide"), v.Lanes/2, func(i reg.Register) {
		high := v.Do(build.VPSLLQ, operand.U8(32), v.Do(build.VPMOVZXDQ, v.At(upper, i, 4)))
		v.Store(v.At(wide, i, 8), v.Or(high, v.Do(build.VPMOVZXDQ, v.At(lower, i, 4))))
	})
}
