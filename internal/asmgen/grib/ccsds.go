package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gridpress/gridpress/internal/asmgen/vec"
)

const (
	blockSize  = 32
	wordBytes  = 7 // what one unaligned load gives whatever the bit offset
	maxWords   = 4 // keeps the codes' positions within a byte
	blockReach = 1 + maxWords*wordBytes + 4*maxWidth + reach
)

func ccsdsKernels() {
	vec.X86Kernel("splitVector",
		"dst *uint32, limit int, src *byte, size, bit, idBits int, top, last uint32, reached *[2]int", splitBlocks)
	ccsdsEncoderKernels()
}

// splitBlocks decodes and unmaps blocks of 32 split samples, up to the first that it cannot take. It reports how
// many blocks it took, and the bit after them.
func splitBlocks() {
	ones := onesTable()
	ends := AllocLocal(8 + blockSize + 8*wordBytes + 8).Offset(8)
	dst, left, src, bit := argument("dst"), argument("limit"), argument("src"), argument("bit")
	top, last := vec.SplatArg("top"), vec.SplatArg("last")
	MOVB(U8(0), ends.Offset(-1))

	Label("block")
	split, codes := readOption(src, bit)
	findCodeEnds(ends, ones, src, codes)
	Comment("Where the last code ends, the low bits start.")
	length := GP64()
	MOVBQZX(ends.Offset(blockSize-1), length)
	ADDQ(length, codes)
	lowBits, shift := newUnpacker(src, codes, split), broadcast(split)
	MOVQ(split, bit)
	SHLQ(U8(5), bit)
	ADDQ(codes, bit)
	for eighth := 0; eighth < blockSize; eighth += 8 {
		mapped, before := YMM(), YMM()
		VPMOVZXBD(ends.Offset(eighth), mapped)
		VPMOVZXBD(ends.Offset(eighth-1), before)
		VPSUBD(before, mapped, mapped)
		VPCMPEQD(before, before, before)
		VPADDD(before, mapped, mapped)
		VPSLLVD(shift, mapped, mapped)
		VPADDD(lowBits.next(), mapped, mapped)
		unmap(Mem{Base: dst, Disp: 4 * eighth}, mapped, last, top, fmt.Sprint("unmapped", eighth))
	}
	ADDQ(U32(4*blockSize), dst)
	DECQ(left)
	JNZ(LabelRef("block"))

	Label("stop")
	blocks := argument("limit")
	SUBQ(left, blocks)
	report(blocks, bit)
}

// onesTable gives, for each byte, where each of its set bits ends, counted from the top.
func onesTable() Mem {
	table := GLOBL("ones", RODATA|NOPTR)
	for value := range 256 {
		var ends uint64
		for position := 8; position > 0; position-- {
			if value>>(8-position)&1 != 0 {
				ends = ends<<8 | uint64(position)
			}
		}
		DATA(8*value, U64(ends))
	}
	return table
}

// peek returns at least 57 bits from a bit of src on, left-aligned.
func peek(src, bit reg.GPVirtual, disp int) reg.GPVirtual {
	window, at := GP64(), GP64()
	MOVQ(bit, at)
	SHRQ(U8(3), at)
	MOVQ(Mem{Base: src, Index: at, Scale: 1, Disp: disp}, window)
	BSWAPQ(window)
	MOVL(bit.As32(), at.As32())
	ANDL(U8(7), at.As32())
	SHLXQ(at, window, window)
	return window
}

// readOption returns how many low bits the block splits off and where its codes start, or stops the kernel.
func readOption(src, bit reg.GPVirtual) (split, codes reg.GPVirtual) {
	lastBit := argument("size")
	SUBQ(U32(blockReach), lastBit)
	SHLQ(U8(3), lastBit)
	CMPQ(bit, lastBit)
	JG(LabelRef("stop"))
	split, codes = peek(src, bit, 0), argument("idBits")
	scratch := GP64()
	MOVQ(codes, scratch)
	NEGQ(scratch)
	SHRXQ(scratch, split, split)
	LEAQ(Mem{Base: split, Disp: 1}, scratch)
	BTQ(codes, scratch)
	JC(LabelRef("stop")) // uncompressed
	DECQ(split)
	CMPQ(split, U8(maxWidth))
	JA(LabelRef("stop")) // low entropy, or too wide
	ADDQ(bit, codes)
	return split, codes
}

// findCodeEnds lists where the unary codes end, a byte of the stream at a time, or stops the kernel.
func findCodeEnds(ends, ones Mem, src, codes reg.GPVirtual) {
	table, count, offset, step := GP64(), GP64(), GP64(), GP64()
	LEAQ(ones, table)
	XORL(count.As32(), count.As32())
	XORL(offset.As32(), offset.As32())
	MOVQ(U64(0x0808080808080808), step)
	for word := range maxWords {
		window := peek(src, codes, word*wordBytes)
		for i := range wordBytes {
			if word == 1 && i == 4 { // most blocks' codes end within 88 bits
				CMPQ(count, U8(blockSize))
				JAE(LabelRef("found"))
			}
			value, found := GP64(), GP64()
			ROLQ(U8(8), window)
			MOVBLZX(window.As8(), value.As32())
			MOVQ(Mem{Base: table, Index: value, Scale: 8}, found)
			ADDQ(offset, found)
			MOVQ(found, ends.Idx(count, 1))
			POPCNTL(value.As32(), value.As32())
			ADDQ(value, count)
			ADDQ(step, offset)
		}
		CMPQ(count, U8(blockSize))
		JAE(LabelRef("found"))
	}
	JMP(LabelRef("stop"))
	Label("found")
}

// unmap stores eight samples. It sums the differences as if none came near a limit of the range, checks that, and
// otherwise goes over them one by one.
func unmap(dst Mem, mapped, last, top reg.VecVirtual, done string) {
	samples, differences, room := YMM(), YMM(), YMM()
	VPSLLD(U8(31), mapped, differences)
	VPSRAD(U8(31), differences, differences)
	VPSRLD(U8(1), mapped, samples)
	VPXOR(samples, differences, differences)
	VMOVDQA(differences, samples)
	total := runningSum(samples)
	VPADDD(last, samples, samples)
	VMOVDQU(samples, dst)
	previous := differences
	VPSUBD(differences, samples, previous)
	VPSUBD(previous, top, room)
	VPMINUD(previous, room, room)
	VPADDD(room, room, room)
	VPMAXUD(mapped, room, previous)
	VPXOR(previous, room, room)
	VMOVDQA(last, previous)
	VPADDD(total, last, last)
	VPTEST(room, room)
	JZ(LabelRef(done))

	sample, limit := GP32(), GP32()
	VMOVD(previous.AsX(), sample)
	VMOVD(top.AsX(), limit)
	VMOVDQU(mapped, dst)
	for i := range 8 {
		unmapOne(dst.Offset(4*i), sample, limit)
	}
	VPBROADCASTD(dst.Offset(28), last)
	Label(done)
}

func unmapOne(at Mem, sample, top reg.GPVirtual) {
	mapped, oneSided, room, difference := GP32(), GP32(), GP32(), GP32()
	MOVL(at, mapped)
	MOVL(mapped, difference)
	SHRL(U8(1), difference)
	SBBL(room, room)
	XORL(room, difference)
	MOVL(top, oneSided)
	SUBL(mapped, oneSided)
	MOVL(top, room)
	SUBL(sample, room)
	CMPL(sample, room)
	CMOVLCS(sample, room)
	CMOVLCS(mapped, oneSided)
	ADDL(difference, sample)
	ADDL(room, room)
	CMPL(room, mapped)
	CMOVLCS(oneSided, sample)
	MOVL(sample, at)
}
