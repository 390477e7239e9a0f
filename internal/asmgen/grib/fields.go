package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gridpress/gridpress/internal/asmgen/vec"
)

// maxWidth is the widest bit field that fits a 32-bit lane at any offset within a byte.
const maxWidth = 25

// reach is how many bytes from the start of eight fields unpacker.next may read.
const reach = 32

// broadcast returns a vector with the low 32 bits of a register in every lane.
func broadcast(word reg.GPVirtual) reg.VecVirtual {
	low := XMM()
	VMOVD(word.As32(), low)
	return vec.Splat(low)
}

// unpacker extracts eight big-endian bit fields at a time. Eight fields take a whole number of bytes, so one
// shuffle and one pair of shifts serve a whole run.
type unpacker struct {
	at, half, width      reg.GPVirtual
	shuffle, left, right reg.VecVirtual
}

// newUnpacker prepares for fields of a width that start at a bit of src.
func newUnpacker(src, bit, width reg.GPVirtual) unpacker {
	u := unpacker{at: GP64(), half: GP64(), width: width, shuffle: YMM(), left: YMM()}
	scratch := GP64()
	MOVQ(bit, u.at)
	SHRQ(U8(3), u.at)
	ADDQ(src, u.at)
	MOVQ(width, u.half)
	SHRQ(U8(1), u.half)
	MOVQ(bit, scratch)
	ANDQ(U8(7), scratch)
	offsets, widths := broadcast(scratch), broadcast(width)
	VPMULLW(vec.LaneNumbers(), widths, u.left)
	VPADDD(offsets, u.left, u.left)
	Comment("The upper lanes count from the byte where their own load starts.")
	VPSLLD(U8(2), widths, widths)
	VPAND(vec.PerLane(func(lane int) uint32 { return uint32(lane/4) * 0x78 }), widths, widths)
	VPSUBD(widths, u.left, u.left)
	VPSRLD(U8(3), u.left, u.shuffle)
	VPSHUFB(vec.PerLane(func(lane int) uint32 { return uint32(lane%4) * 0x04040404 }), u.shuffle, u.shuffle)
	VPADDD(vec.Const(0x00010203), u.shuffle, u.shuffle)
	VPAND(vec.Const(7), u.left, u.left)
	MOVQ(U32(32), scratch)
	SUBQ(width, scratch)
	u.right = broadcast(scratch)
	return u
}

// next returns the next eight fields.
func (u unpacker) next() reg.VecVirtual {
	fields := YMM()
	VMOVDQU(Mem{Base: u.at}, fields.AsX())
	VINSERTI128(U8(1), Mem{Base: u.at, Index: u.half, Scale: 1}, fields, fields)
	ADDQ(u.width, u.at)
	VPSHUFB(u.shuffle, fields, fields)
	VPSLLVD(u.left, fields, fields)
	VPSRLVD(u.right, fields, fields)
	return fields
}

// runningSum replaces each lane with the sum of the lanes up to it, and returns their total in every lane.
func runningSum(values reg.VecVirtual) reg.VecVirtual {
	shifted, total := YMM(), YMM()
	for _, bytes := range []uint8{4, 8} {
		VPSLLDQ(U8(bytes), values, shifted)
		VPADDD(shifted, values, values)
	}
	VPSHUFD(U8(0xff), values, total)
	VPERM2I128(U8(0x08), total, total, shifted)
	VPADDD(shifted, values, values)
	VPERM2I128(U8(0x01), total, total, shifted)
	VPADDD(shifted, total, total)
	return total
}

// argument loads an integer or pointer parameter into a register whose narrower parts can be named.
func argument(name string) reg.GPVirtual { return vec.Int(name).(reg.GPVirtual) }

// report stores a kernel's results in the array that its parameter "reached" points to.
func report(results ...reg.GPVirtual) {
	reached := vec.Int("reached")
	for i, result := range results {
		MOVQ(result, vec.Ptr(reached, 8*i))
	}
}
