// Package gribvector holds the instruction sequences that the GRIB kernels share.
package gribvector

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// MaxWidth is the widest bit field that fits a 32-bit lane at any offset within a byte.
const MaxWidth = 25

// Reach is how many bytes from the start of eight fields Unpacker.Next may read.
const Reach = 32

// constants returns the address of read-only 32-bit words.
func constants(name string, words ...uint32) Mem {
	data := GLOBL(name, RODATA|NOPTR)
	for i, word := range words {
		DATA(4*i, U32(word))
	}
	return data
}

// Broadcast returns a vector with the low 32 bits of a register in every lane.
func Broadcast(word reg.GPVirtual) reg.VecVirtual {
	vector := YMM()
	VMOVD(word.As32(), vector.AsX())
	VPBROADCASTD(vector.AsX(), vector)
	return vector
}

// UnpackTables declares the constants of NewUnpacker, once a file.
func UnpackTables() Mem {
	words := []uint32{0, 1, 2, 3, 4, 5, 6, 7}
	for _, row := range [][2]uint32{{0, 0x78}, {7, 7}, {0x00010203, 0x00010203}} {
		words = append(words, row[0], row[0], row[0], row[0], row[1], row[1], row[1], row[1])
	}
	words = append(words, 0, 0x04040404, 0x08080808, 0x0c0c0c0c, 0, 0x04040404, 0x08080808, 0x0c0c0c0c)
	return constants("unpackTables", words...)
}

// Unpacker extracts eight big-endian bit fields at a time. Eight fields take a whole number of bytes, so one
// shuffle and one pair of shifts serve a whole run.
type Unpacker struct {
	at, half, width      reg.GPVirtual
	shuffle, left, right reg.VecVirtual
}

// NewUnpacker prepares for fields of a width that start at a bit of src.
func NewUnpacker(tables Mem, src, bit, width reg.GPVirtual) Unpacker {
	u := Unpacker{at: GP64(), half: GP64(), width: width, shuffle: YMM(), left: YMM()}
	scratch := GP64()
	MOVQ(bit, u.at)
	SHRQ(U8(3), u.at)
	ADDQ(src, u.at)
	MOVQ(width, u.half)
	SHRQ(U8(1), u.half)
	MOVQ(bit, scratch)
	ANDQ(U8(7), scratch)
	offsets, widths := Broadcast(scratch), Broadcast(width)
	VPMULLW(tables, widths, u.left)
	VPADDD(offsets, u.left, u.left)
	Comment("The upper lanes count from the byte where their own load starts.")
	VPSLLD(U8(2), widths, widths)
	VPAND(tables.Offset(32), widths, widths)
	VPSUBD(widths, u.left, u.left)
	VPSRLD(U8(3), u.left, u.shuffle)
	VPSHUFB(tables.Offset(128), u.shuffle, u.shuffle)
	VPADDD(tables.Offset(96), u.shuffle, u.shuffle)
	VPAND(tables.Offset(64), u.left, u.left)
	MOVQ(U32(32), scratch)
	SUBQ(width, scratch)
	u.right = Broadcast(scratch)
	return u
}

// Next returns the next eight fields.
func (u Unpacker) Next() reg.VecVirtual {
	fields := YMM()
	VMOVDQU(Mem{Base: u.at}, fields.AsX())
	VINSERTI128(U8(1), Mem{Base: u.at, Index: u.half, Scale: 1}, fields, fields)
	ADDQ(u.width, u.at)
	VPSHUFB(u.shuffle, fields, fields)
	VPSLLVD(u.left, fields, fields)
	VPSRLVD(u.right, fields, fields)
	return fields
}

// RunningSum replaces each lane with the sum of the lanes up to it, and returns their total in every lane.
func RunningSum(values reg.VecVirtual) reg.VecVirtual {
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

// Argument loads an integer or pointer parameter.
func Argument(name string) reg.GPVirtual {
	register := GP64()
	Load(Param(name), register)
	return register
}

// Word loads a 32-bit parameter.
func Word(name string) reg.GPVirtual {
	register := GP64()
	Load(Param(name), register.As32())
	return register
}
