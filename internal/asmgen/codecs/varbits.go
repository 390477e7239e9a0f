package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	v "github.com/gridpress/gridpress/internal/asmgen/vec"
)

func varbitsKernels() {
	v.NarrowKernel("packVector", "state *cursor, out []byte, values, widths []uint32", pack)
	v.Kernel("unpackVector", "position *int, data []byte, cells []uint32", unpack)
}

// pack joins neighbours into fours where those fit 56 bits, so that the serial part runs a quarter as often.
func pack() {
	state, out, values, widths := v.Int("state"), v.Base("out"), v.Base("values"), v.Base("widths")
	pending, count := v.Copy(v.Ptr(state, 0)), v.Copy(v.Ptr(state, 8))
	ADDQ(v.Ptr(state, 16), out)
	put := func(value, width reg.GPVirtual) {
		SHLXQ(count, value, value)
		ORQ(value, pending)
		ADDQ(width, count)
		MOVQ(pending, v.Ptr(out, 0))
		whole := v.Copy(count)
		ANDQ(operand.I8(-8), whole)
		SHRXQ(whole, pending, pending)
		SHRQ(operand.U8(3), whole)
		ADDQ(whole, out)
		ANDQ(operand.I8(7), count)
	}
	joined, joinedWidths := AllocLocal(32), AllocLocal(32)
	v.Each("values", func(i reg.Register) {
		value, width := v.Load(v.At(values, i, 4)), v.Load(v.At(widths, i, 4))
		evens := v.PerLane(func(lane int) uint32 { return uint32(lane%2 - 1) })
		odd := func(a v.V) v.V { return v.Do(VPSRLQ, operand.U8(32), a) }
		upper := func(a v.V) v.V { return v.Do(VPUNPCKHQDQ, v.Const(0), a) }
		evenWidth := v.And(width, evens)
		value = v.Or(v.And(value, evens), v.Do(VPSLLVQ, evenWidth, odd(value)))
		width = v.Add(evenWidth, odd(width))
		value = v.Or(value, v.Do(VPSLLVQ, width, upper(value)))
		width = v.Add(width, upper(width))
		singly, next := v.NewLabel("singly"), v.NewLabel("next")
		tooWide := v.Greater(width, v.Const(56)).Bits()
		TESTQ(tooWide, tooWide)
		JNE(singly)
		v.Store(joined, value)
		v.Store(joinedWidths, width)
		for offset := 0; offset < 32; offset += 16 {
			put(v.Copy(joined.Offset(offset)), v.Copy(joinedWidths.Offset(offset)))
		}
		JMP(next)
		v.Place(singly)
		for offset := 0; offset < 32; offset += 4 {
			one, oneWidth := GP64(), GP64()
			MOVL(v.At(values, i, 4).Offset(offset), one.As32())
			MOVL(v.At(widths, i, 4).Offset(offset), oneWidth.As32())
			put(one, oneWidth)
		}
		v.Place(next)
	})
	SUBQ(v.Base("out"), out)
	for field, value := range []reg.Register{pending, count, out} {
		MOVQ(value, v.Ptr(state, 8*field))
	}
}

// unpack reads one vector of the stream for each vector of cells: 31 bits a lane and 7 of misalignment just fit.
func unpack() {
	state, data, cells := v.Int("position"), v.Base("data"), v.Base("cells")
	position, limit := v.Copy(v.Ptr(state, 0)), v.Len("data")
	SUBQ(operand.I8(64), limit)
	// The position modulo 8 is kept in a vector too, which saves moving it there.
	start := v.And(v.Splat(v.Ptr(state, 0)), v.Const(7))
	low5 := v.Load(v.Const(31))
	v.Each("cells", func(i reg.Register) {
		cell := v.Load(v.At(cells, i, 4))
		width := v.And(cell, low5)
		end := v.PrefixSum(width)
		bit := v.Add(v.Sub(end, width), start)
		offset := v.Copy(position)
		SHRQ(operand.U8(3), offset)
		CMPQ(offset, limit)
		CMOVQHI(limit, offset)
		words, word, shift := v.Load(v.At(data, offset, 1)), v.Shr(bit, 5), v.And(bit, low5)
		low := v.ShrBy(v.Permute(words, word), shift)
		high := v.ShlBy(v.Permute(words, v.Add(word, v.Const(1))), v.Sub(v.Load(v.Const(32)), shift))
		v.Store(v.At(cells, i, 4), v.Or(v.ShlBy(v.Shr(cell, 5), width), v.LowBits(v.Or(low, high), width)))
		total, used := v.Last(end), GP64()
		VMOVD(total.AsX(), used.As32())
		ADDQ(used, position)
		v.Store(start, v.And(v.Add(start, total), v.Const(7)))
	})
	MOVQ(position, v.Ptr(state, 0))
}
