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
	joined, joinedWidths := v.Local(32), v.Local(32)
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

// unpack reads one vector of the stream for each vector of cells: 31 bits a lane and 7 of misalignment just fit. It
// finds the places of a piece in one pass and reads them in another, so that no load waits for a prefix sum.
func unpack() {
	const piece = 256
	state, data, cells, left := v.Int("position"), v.Base("data"), v.Base("cells"), v.Len("cells")
	places, limit, count := v.Local(4*piece), v.Len("data"), GP64()
	SUBQ(operand.I8(64+4), limit)
	position, low5, again := v.Splat(v.Ptr(state, 0)), v.Load(v.Const(31)), v.NewLabel("piece")
	v.Place(again)
	MOVQ(operand.U32(piece), count)
	CMPQ(left, count)
	CMOVQLT(left, count)
	v.Repeat(count, v.Lanes, func(i reg.Register) {
		width := v.And(low5, v.At(cells, i, 4))
		end := v.PrefixSum(width)
		v.Store(places.Idx(i, 4), v.Add(v.Sub(end, width), position))
		VPADDD(v.Last(end), position, position)
	})
	v.Repeat(count, v.Lanes, func(i reg.Register) {
		offset := GP64()
		MOVL(places.Idx(i, 4), offset.As32())
		SHRQ(operand.U8(3), offset)
		CMPQ(offset, limit)
		CMOVQHI(limit, offset)
		bit := v.Sub(v.Load(places.Idx(i, 4)), v.And(v.Splat(places.Idx(i, 4)), v.Const(^uint32(7))))
		cell, word := v.Load(v.At(cells, i, 4)), v.Shr(bit, 5)
		low, high := v.Permute(v.At(data, offset, 1), word), v.Permute(v.At(data, offset, 1).Offset(4), word)
		if v.Wide() {
			// Shift the bits down from two words, up against the top of one, and up again into the cell.
			VPSHRDVD(bit, high, low)
			low, high = v.ShlBy(low, v.Sub(v.Load(v.Const(32)), v.And(cell, low5))), v.Shr(cell, 5)
			VPSHLDVD(cell, low, high)
		} else {
			shift, width := v.And(bit, low5), v.And(cell, low5)
			low = v.Or(v.ShrBy(low, shift), v.ShlBy(high, v.Sub(v.Load(v.Const(32)), shift)))
			high = v.Or(v.ShlBy(v.Shr(cell, 5), width), v.LowBits(low, width))
		}
		v.Store(v.At(cells, i, 4), high)
	})
	LEAQ(v.At(cells, count, 4), cells)
	SUBQ(count, left)
	JNE(again)
	VMOVD(position.AsX(), v.Ptr(state, 0))
}
