package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	v "github.com/gridpress/gridpress/internal/asmgen/vec"
)

func intsKernels() {
	residualKernels()
	for _, pairwise := range []struct {
		name    string
		combine func(a, b v.Op) v.V
	}{{"addVector", v.Add}, {"subtractVector", v.Sub}} {
		v.Kernel(pairwise.name, "out, a, b []uint32", func() {
			out, a, b := v.Base("out"), v.Base("a"), v.Base("b")
			v.Each("out", func(i reg.Register) {
				v.Store(v.At(out, i, 4), pairwise.combine(v.Load(v.At(a, i, 4)), v.At(b, i, 4)))
			})
		})
	}
	v.Kernel("zigzagVector", "out, a, b []uint32", zigzagDifferences)
	v.Kernel("accumulateVector", "out, residuals, above []uint32, sum uint32", accumulate)
	v.Kernel("shiftDownVector", "out, values []uint32, by uint32", shiftDown)
	v.Kernel("boundsVector", "bounds *[2]int32, values []int32", bounds)
	v.Kernel("fillHolesVector", "values, above []uint32, holes []byte", fillHoles)
	v.NarrowKernel("markVector", "flags, holes []byte, pattern uint32", mark)
	v.Kernel("copyRowsVector", "to, from []byte, toStride, fromStride, size, rows int", copyRows)
	v.Kernel("lookUpVector", "out, table []uint32, indices []int32", lookUp)
	v.NarrowKernel("lookUpWideVector", "out, table []uint64, indices []int32", lookUpWide)
	for _, size := range []int{1, 2, 4} {
		v.Kernel(fmt.Sprint("widenVector", size), "out []uint32, data []byte, offset, mask uint32",
			func() { widen(size) })
		v.Kernel(fmt.Sprint("narrowVector", size), "data []byte, values []uint32, offset, step uint32",
			func() { narrow(size) })
	}
	for _, size := range []int{1, 2, 4, 8} {
		v.NarrowKernel(fmt.Sprint("differVector", size), "bitmap []uint64, a, b []byte", func() { differ(size) })
		v.Kernel(fmt.Sprint("paintVector", size), "data []byte, bitmap []uint64, pattern uint64",
			func() { paint(size) })
	}
}

func zigzagDifferences() {
	out, a, b := v.Base("out"), v.Base("a"), v.Base("b")
	v.Each("out", func(i reg.Register) {
		v.Store(v.At(out, i, 4), v.Zigzag(v.Sub(v.Load(v.At(a, i, 4)), v.At(b, i, 4))))
	})
}

func accumulate() {
	out, residuals, above := v.Base("out"), v.Base("residuals"), v.Base("above")
	sums := v.NewSummer(v.SplatArg("sum"))
	const round = 16
	v.Loop(v.Len("out"), round, func(i reg.Register) {
		for offset := 0; offset < 4*round; offset += 4 * v.Lanes {
			sum := sums.Next(v.Load(v.At(residuals, i, 4).Offset(offset)))
			v.Store(v.At(out, i, 4).Offset(offset), v.Add(sum, v.At(above, i, 4).Offset(offset)))
		}
	})
}

func shiftDown() {
	out, values, by := v.Base("out"), v.Base("values"), v.SplatArg("by")
	v.Each("out", func(i reg.Register) { v.Store(v.At(out, i, 4), v.ShrBy(v.Load(v.At(values, i, 4)), by)) })
}

func bounds() {
	result, values := v.Int("bounds"), v.Base("values")
	low, high := v.Splat(v.Ptr(result, 0)), v.Splat(v.Ptr(result, 4))
	v.Each("values", func(i reg.Register) {
		value := v.Load(v.At(values, i, 4))
		VPMINSD(value, low, low)
		VPMAXSD(value, high, high)
	})
	VMOVD(v.Reduce(VPMINSD, low), v.Ptr(result, 0))
	VMOVD(v.Reduce(VPMAXSD, high), v.Ptr(result, 4))
}

func fillHoles() {
	values, above, holes := v.Base("values"), v.Base("above"), v.Base("holes")
	v.Each("values", func(i reg.Register) {
		hole := v.Greater(v.LoadBytes(v.At(holes, i, 1)), v.Const(0))
		v.Store(v.At(values, i, 4), v.Select(hole, v.At(above, i, 4), v.Load(v.At(values, i, 4))))
	})
}

func mark() {
	flags, holes, pattern := v.Base("flags"), v.Base("holes"), v.SplatArg("pattern")
	v.Loop(v.Len("flags"), 32, func(i reg.Register) {
		v.Store(v.At(flags, i, 1), v.Without(pattern, v.Do(VPCMPEQB, v.At(holes, i, 1), v.Zero())))
	})
}

// lookUp clamps the indices in one pass and reads them in another, so that no load waits for a store.
func lookUp() {
	out, indices, table := v.Base("out"), v.Base("indices"), v.NewGatherer(v.Base("table"))
	last := v.Sub(v.SplatRegister(v.Len("table")), v.Const(1))
	v.Each("out", func(i reg.Register) { v.Store(v.At(out, i, 4), v.Do(VPMINUD, v.At(indices, i, 4), last)) })
	v.Each("out", func(i reg.Register) { v.Store(v.At(out, i, 4), table.At(v.At(out, i, 4), 4)) })
}

// lookUpWide is lookUp for entries of 64 bits, which are quicker to copy one by one than to gather.
func lookUpWide() {
	out, indices, table := v.Base("out"), v.Base("indices"), v.Base("table")
	last := v.Sub(v.SplatRegister(v.Len("table")), v.Const(1))
	clamped := v.Local(4 * v.Constant("lookUpPiece"))
	v.Each("out", func(i reg.Register) { v.Store(clamped.Idx(i, 4), v.Do(VPMINUD, v.At(indices, i, 4), last)) })
	v.Each("out", func(i reg.Register) {
		for k := range v.Lanes {
			index := GP64()
			MOVL(clamped.Idx(i, 4).Offset(4*k), index.As32())
			MOVQ(v.Copy(v.At(table, index, 8)), v.At(out, i, 8).Offset(8*k))
		}
	})
}

func widen(size int) {
	out, data, offset, mask := v.Base("out"), v.Base("data"), v.SplatArg("offset"), v.SplatArg("mask")
	load := map[int]func(...v.Op){1: VPMOVZXBD, 2: VPMOVZXWD, 4: VMOVUPS}[size]
	v.Each("out", func(i reg.Register) {
		v.Store(v.At(out, i, 4), v.And(v.Sub(v.Do(load, v.At(data, i, uint8(size))), offset), mask))
	})
}

func narrow(size int) {
	data, values, offset, step := v.Base("data"), v.Base("values"), v.SplatArg("offset"), v.SplatArg("step")
	v.Each("values", func(i reg.Register) {
		v.StoreNarrow(v.At(data, i, uint8(size)), v.Add(v.Mul(step, v.At(values, i, 4)), offset), size)
	})
}

// differ sets a bit for each element of that size in which a and b differ.
func differ(size int) {
	bitmap, a, b := v.Base("bitmap"), v.Base("a"), v.Base("b")
	compare := map[int]func(...v.Op){1: VPCMPEQB, 2: VPCMPEQW, 4: VPCMPEQD, 8: VPCMPEQQ}[size]
	v.Loop(v.Len("bitmap"), 1, func(i reg.Register) {
		word := v.Zeroed()
		for offset := 0; offset < 64*size; offset += 32 {
			same, bits := v.Do(compare, v.Ptr(b, offset), v.Load(v.Ptr(a, offset))), GP64()
			switch size {
			case 1:
				VPMOVMSKB(same, bits.As32())
			case 2:
				VPMOVMSKB(v.Do(VPERMQ, operand.U8(0x08), v.Do(VPACKSSWB, same, same)).AsX(), bits.As32())
			case 4:
				VMOVMSKPS(same, bits.As32())
			default:
				VMOVMSKPD(same, bits.As32())
			}
			SHLQ(operand.U8(offset/size), bits)
			ORQ(bits, word)
		}
		NOTQ(word)
		MOVQ(word, v.At(bitmap, i, 8))
		ADDQ(operand.I32(64*size), a)
		ADDQ(operand.I32(64*size), b)
	})
}

// paint writes a pattern over each element of that size whose bit is set.
func paint(size int) {
	data, bitmap, word := v.Base("data"), v.Base("bitmap"), XMM()
	VMOVQ(v.Int("pattern"), word)
	pattern, perVector := v.Do(VPBROADCASTQ, word), 4*v.Lanes/size
	v.Loop(v.Len("bitmap"), 1, func(i reg.Register) {
		bits, next := v.Copy(v.At(bitmap, i, 8)), v.NewLabel("next")
		TESTQ(bits, bits)
		JEQ(next)
		mixed := v.NewLabel("mixed")
		CMPQ(bits, operand.I8(-1))
		JNE(mixed)
		for first := 0; first < 64; first += perVector {
			v.Store(v.Ptr(data, first*size), pattern)
		}
		JMP(next)
		v.Place(mixed)
		for first := 0; first < 64; first += perVector {
			paintVector(v.Ptr(data, first*size), bits, pattern, size)
			SHRQ(operand.U8(perVector%64), bits)
		}
		v.Place(next)
		ADDQ(operand.I32(64*size), data)
	})
}

// paintVector writes pattern over the elements of one vector whose bit is set among the lowest of bits.
func paintVector(place operand.Mem, bits reg.Register, pattern v.V, size int) {
	if v.Wide() {
		chosen := K()
		KMOVQ(bits, chosen)
		painted := v.Load(place)
		move := map[int]func(...v.Op){1: VMOVDQU8, 2: VMOVDQU16, 4: VMOVDQU32, 8: VMOVDQU64}[size]
		move(pattern, chosen, painted)
		v.Store(place, painted)
		return
	}
	// Without mask registers, each byte picks the byte of the bitmap that has its element's bit, and tests that bit.
	element := func(index int) int { return index % 32 / size }
	ownBit := v.PerByte(func(index int) byte { return 1 << (element(index) % 8) })
	ownByte := v.PerByte(func(index int) byte { return byte(element(index) / 8) })
	spread := v.Do(VPSHUFB, ownByte, v.SplatRegister(bits))
	painted := v.Load(place)
	VPBLENDVB(v.Do(VPCMPEQB, ownBit, v.And(spread, ownBit)), pattern, painted, painted)
	v.Store(place, painted)
}

// copyRows ends each row with a vector that overlaps the one before, so rows must be at least a vector long.
func copyRows() {
	to, from, size, rows := v.Base("to"), v.Base("from"), v.Int("size"), v.Int("rows")
	toStride, fromStride := v.Int("toStride"), v.Int("fromStride")
	SUBQ(operand.I8(4*v.Lanes), size)
	v.Loop(rows, 1, func(reg.Register) {
		v.Loop(size, 4*v.Lanes, func(i reg.Register) { v.Store(v.At(to, i, 1), v.Load(v.At(from, i, 1))) })
		v.Store(v.At(to, size, 1), v.Load(v.At(from, size, 1)))
		ADDQ(toStride, to)
		ADDQ(fromStride, from)
	})
}
