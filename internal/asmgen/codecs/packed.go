package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	v "github.com/gridpress/gridpress/internal/asmgen/vec"
)

func packedKernels() {
	v.NarrowKernel("splitVector", "at *cursors, widths []byte, residuals []uint32, nibbles []byte, lows []uint32", splitGroups)
	v.NarrowKernel("joinVector", "at *cursors, widths []byte, residuals []uint32, nibbles []byte, lows []uint32", joinGroups)
}

// groups holds what both directions share: a group is two vectors, and its low bits go down eight columns of words.
type groups struct {
	at, widths, residuals, nibbles, lows, bit reg.Register
	shift                                     v.V // bit modulo 32
}

// bitCursor is the offset of the cursor into the low bits, behind those into the five streams of nibbles.
const bitCursor = 5 * 8

func eachGroup(start func(g groups), body func(g groups, i reg.Register)) {
	g := groups{at: v.Int("at"), widths: v.Base("widths"), residuals: v.Base("residuals"), nibbles: v.Base("nibbles"), lows: v.Base("lows")}
	g.bit, g.shift = v.Copy(v.Ptr(g.at, bitCursor)), v.And(v.Splat(v.Ptr(g.at, bitCursor)), v.Const(31))
	start(g)
	v.Loop(v.Len("widths"), 1, func(i reg.Register) {
		body(g, i)
		ADDQ(operand.I8(64), g.residuals)
	})
	MOVQ(g.bit, v.Ptr(g.at, bitCursor))
}

// open returns the address of a group's nibbles, and how many low bits its values have.
func (g groups) open(width reg.GPVirtual) (nibbles operand.Mem, low reg.Register, lowInLanes v.V) {
	class, offset, table := GP64(), GP64(), GP64()
	MOVL(operand.U32(4), class.As32())
	CMPQ(width, class)
	CMOVQLT(width, class)
	MOVQ(v.At(g.at, class, 8), offset)
	ADDQ(operand.I8(8), v.At(g.at, class, 8))
	SUBQ(class, width)
	LEAQ(v.Table(32, func(i int) uint32 { return uint32(i) }), table)
	return v.At(g.nibbles, offset, 1), width, v.Splat(v.At(table, width, 4))
}

// row returns the address of the eight words that hold the next low bit.
func (g groups) row() operand.Mem {
	offset := v.Copy(g.bit)
	ANDQ(operand.I8(-32), offset)
	return v.At(g.lows, offset, 1)
}

func (g groups) advance(low reg.Register, lowInLanes v.V) (crossed v.Mask) {
	ADDQ(low, g.bit)
	end := v.Add(g.shift, lowInLanes)
	v.Store(g.shift, v.And(end, v.Const(31)))
	return v.HasBit(end, 5)
}

func (g groups) room() v.V { return v.Sub(v.Load(v.Const(32)), g.shift) }

func splitGroups() {
	var pending v.V
	eachGroup(func(g groups) { pending = v.LowBits(g.row(), g.shift) }, func(g groups, i reg.Register) {
		halves := [2]v.V{v.Load(v.Ptr(g.residuals, 0)), v.Load(v.Ptr(g.residuals, 32))}
		width := GP64()
		VMOVD(v.Reduce(VORPS, v.Or(halves[0], halves[1])), width.As32())
		LEAQ(v.At(width, width, 1).Offset(1), width)
		BSRQ(width, width)
		MOVB(width.As8(), v.At(g.widths, i, 1))
		nibbles, low, lowInLanes := g.open(width)
		v.StoreNarrow(nibbles, v.Or(v.ShrBy(halves[0], lowInLanes), v.Shl(v.ShrBy(halves[1], lowInLanes), 4)), 1)
		for _, half := range halves {
			bits, row := v.LowBits(half, lowInLanes), g.row()
			filled, carried := v.Or(pending, v.ShlBy(bits, g.shift)), v.ShrBy(bits, g.room())
			v.Store(row, filled)
			v.Store(row.Offset(32), carried)
			v.Store(pending, v.Select(g.advance(low, lowInLanes), carried, filled))
		}
	})
}

func joinGroups() {
	eachGroup(func(groups) {}, func(g groups, i reg.Register) {
		width := GP64()
		MOVBLZX(v.At(g.widths, i, 1), width.As32())
		nibbles, low, lowInLanes := g.open(width)
		pairs := v.LoadBytes(nibbles)
		for k, top := range [2]v.V{v.And(pairs, v.Const(15)), v.Shr(pairs, 4)} {
			row := g.row()
			bits := v.Or(v.ShrBy(v.Load(row), g.shift), v.ShlBy(v.Load(row.Offset(32)), g.room()))
			v.Store(v.Ptr(g.residuals, 32*k), v.Or(v.ShlBy(top, lowInLanes), v.LowBits(bits, lowInLanes)))
			g.advance(low, lowInLanes)
		}
	})
}
