package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gridpress/gridpress/internal/asmgen/vec"
)

func packKernels() {
	vec.NarrowKernel("roundFloatsVector", "dst []uint32, src []float32, r *Rounding", func() { round(4) })
	vec.NarrowKernel("roundDoublesVector", "dst []uint32, src []float64, r *Rounding", func() { round(8) })
	vec.NarrowKernel("markFloatsVector", "dst []byte, src []float32", func() { mark(4) })
	vec.NarrowKernel("markDoublesVector", "dst []byte, src []float64", func() { mark(8) })
	vec.NarrowKernel("groupsVector",
		"w *Writer, values *uint32, groups *Group, count int, mask uint32, reached *[2]int", packGroups)
	vec.NarrowKernel("unariesVector", "w *Writer, values []uint32, shift int, reached *[1]int", packUnaries)
}

func round(size uint8) {
	dst, src, r := vec.Base("dst"), vec.Base("src"), vec.Struct("r")
	factor, offset := vec.SplatDouble(r.Field("Factor")), vec.SplatDouble(r.Field("Offset"))
	// These are the bits of the constant shifter.
	shifter := vec.Load(vec.PerLane(func(lane int) uint32 { return uint32(lane%2) * 0x43380000 }))
	vec.Each("src", func(i reg.Register) {
		var halves [2]vec.V
		for half := range halves {
			x := YMM()
			from := vec.At(src, i, size).Offset(4 * int(size) * half)
			if size == 4 {
				VCVTPS2PD(from, x)
			} else {
				VMOVUPD(from, x)
			}
			VMULPD(factor, x, x)
			VSUBPD(offset, x, x)
			VADDPD(shifter, x, x)
			halves[half] = vec.Or(x, vec.WhereDoubles(vec.Unordered, x, x))
		}
		lows := vec.Do(VSHUFPS, U8(0x88), halves[1], halves[0])
		vec.Store(vec.At(dst, i, 4), vec.Do(VPERMQ, U8(0xd8), lows))
	})
}

// mark writes a byte of the bitmap for each eight values.
func mark(size uint8) {
	dst, src := vec.Base("dst"), vec.Base("src")
	reversed := vec.Load(vec.PerLane(func(lane int) uint32 { return uint32(7-lane) & 7 }))
	vec.Each("src", func(i reg.Register) {
		bits := GP32()
		if size == 4 {
			x := vec.Permute(vec.At(src, i, 4), reversed)
			VMOVMSKPS(vec.CompareFloats(vec.Unordered, x, x).Register, bits)
		} else {
			first := GP32()
			for half, to := range []reg.GPVirtual{first, bits} {
				x := vec.Do(VPERMPD, U8(0x1b), vec.At(src, i, 8).Offset(32*half))
				VMOVMSKPD(vec.WhereDoubles(vec.Unordered, x, x), to)
			}
			SHLL(U8(4), first)
			ORL(first, bits)
		}
		NOTL(bits)
		MOVB(bits.As8(), vec.Ptr(dst, 0))
		INCQ(dst)
	})
}

// bitWriter holds the state of a pack.Writer in registers.
type bitWriter struct {
	record           vec.Record
	at, used, unsent reg.GPVirtual // the last byte, how many of its bits are taken, and those bits at the top
}

func newBitWriter() bitWriter {
	record := vec.Struct("w")
	w := bitWriter{record, record.Int("bit"), record.Int("bit"), record.Int("pending")}
	SHRQ(U8(3), w.at)
	ADDQ(record.Field("data"), w.at)
	ANDQ(U8(7), w.used)
	return w
}

// put writes the top width bits of a word, whose other bits are zeros. It overwrites the word.
func (w bitWriter) put(word, width reg.GPVirtual) {
	SHRXQ(w.used, word, word)
	ORQ(word, w.unsent)
	MOVQ(w.unsent, word)
	BSWAPQ(word)
	MOVQ(word, vec.Ptr(w.at, 0))
	ADDQ(width, w.used)
	MOVQ(w.used, word)
	ANDQ(U8(56), word)
	SHLXQ(word, w.unsent, w.unsent)
	SHRQ(U8(3), word)
	ADDQ(word, w.at)
	ANDQ(U8(7), w.used)
}

// jumpUnlessRoom jumps if a number of bits would pass the writer's limit.
func (w bitWriter) jumpUnlessRoom(bits reg.GPVirtual, to LabelRef) {
	end := w.position()
	ADDQ(bits, end)
	CMPQ(end, w.record.Field("limit"))
	JG(to)
}

func (w bitWriter) position() reg.GPVirtual {
	bit := vec.Copy(w.at)
	SUBQ(w.record.Field("data"), bit)
	LEAQ(Mem{Base: w.used, Index: bit, Scale: 8}, bit)
	return bit
}

func (w bitWriter) finish() {
	MOVQ(w.position(), w.record.Field("bit"))
	MOVQ(w.unsent, w.record.Field("pending"))
}

// loadSome reads as many of eight values as are left, and returns them with the mask of their lanes.
func loadSome(from Mem, left vec.V) (values, present vec.V) {
	present = vec.Do(VPCMPGTD, vec.LaneNumbers(), left)
	values = YMM()
	VPMASKMOVD(from, present, values)
	return values, present
}

// evenLanes returns the low half of each 64-bit lane.
func evenLanes(x vec.V) vec.V {
	return vec.And(x, vec.PerLane(func(lane int) uint32 { return -uint32(1 - lane%2) }))
}

// packGroups writes groups up to the first that is too wide or does not fit. It reports how many groups it left, and
// how many values it took.
func packGroups() {
	// Pairs of fields, or fours of narrow ones, are joined in 64-bit lanes, and each lane is written at once.
	const widestInPairs, widestInFours = 28, 14
	w := newBitWriter()
	values, group, groupsLeft := argument("values"), argument("groups"), argument("count")
	mask := vec.SplatArg("mask")
	field := func(name string) Mem { return vec.Ptr(group, vec.Offset("Group", name)) }

	Label("group")
	width, bitsLeft := GP64(), GP64()
	MOVL(field("Width"), width.As32())
	MOVL(field("Length"), bitsLeft.As32())
	IMULQ(width, bitsLeft)
	TESTQ(bitsLeft, bitsLeft)
	JZ(LabelRef("next"))
	w.jumpUnlessRoom(bitsLeft, "stop")
	base, left := vec.Splat(field("Base")), vec.Splat(field("Length"))
	ones := vec.LowBits(vec.Load(vec.Const(^uint32(0))), vec.Splat(field("Width")))
	widths := vec.Do(VPSRLQ, U8(32), vec.Splat(field("Width")))
	pairWidths := vec.Add(widths, widths)
	toTop := vec.Sub(vec.Load(vec.PerLane(func(lane int) uint32 { return uint32(1-lane%2) * 64 })), pairWidths)
	from := vec.Copy(values)
	CMPQ(width, U8(widestInFours))
	JBE(LabelRef("narrow"))
	CMPQ(width, U8(widestInPairs))
	JA(LabelRef("stop"))

	for _, joined := range []int{2, 4} {
		if joined == 4 {
			Label("narrow")
		}
		IMUL3Q(U8(joined), width, width)
		eight := vec.NewLabel("eight")
		vec.Place(eight)
		x, present := loadSome(vec.Ptr(from, 0), left)
		x = vec.And(vec.Do(VPMINUD, ones, vec.And(vec.Sub(x, base), mask)), present)
		first := vec.Do(VPSLLVQ, widths, evenLanes(x))
		x = vec.Do(VPSLLVQ, toTop, vec.Or(first, vec.Do(VPSRLQ, U8(32), x)))
		if joined == 4 {
			x = vec.Or(x, vec.Do(VPSRLVQ, pairWidths, vec.Do(VPUNPCKHQDQ, x, x)))
		}
		upper := XMM()
		VEXTRACTI128(U8(1), x, upper)
		for _, half := range []Op{x.AsX(), upper} {
			for lane := range 4 / joined {
				word, taken := GP64(), vec.Copy(width)
				VPEXTRQ(U8(lane), half, word)
				CMPQ(bitsLeft, taken)
				CMOVQLT(bitsLeft, taken)
				SUBQ(taken, bitsLeft)
				w.put(word, taken)
			}
		}
		ADDQ(U8(32), from)
		VPSUBD(vec.Const(8), left, left)
		TESTQ(bitsLeft, bitsLeft)
		JNZ(eight)
		JMP(LabelRef("next"))
	}

	Label("next")
	MOVL(field("Length"), width.As32())
	LEAQ(Mem{Base: values, Index: width, Scale: 4}, values)
	ADDQ(U8(vec.Size("Group")), group)
	DECQ(groupsLeft)
	JNZ(LabelRef("group"))
	Label("stop")
	w.finish()
	SUBQ(argument("values"), values)
	SHRQ(U8(2), values)
	report(groupsLeft, values)
}

// packUnaries writes eight codes at a time, for as long as they fit a word. It reports where it stopped, which may be
// past the last value.
func packUnaries() {
	const mostAtOnce = 56
	w := newBitWriter()
	values, count, done := vec.Base("values"), vec.Len("values"), vec.Zeroed()
	shift, left := vec.SplatRegister(vec.Int("shift")), vec.SplatRegister(count)
	top := vec.Load(vec.PerLane(func(lane int) uint32 { return uint32(lane%2) << 31 }))

	Label("eight")
	x, present := loadSome(vec.At(values, done, 4), left)
	ends := vec.Sub(vec.Do(VPMINUD, vec.Const(mostAtOnce), vec.ShrBy(x, shift)), present)
	width := GP64()
	VMOVD(runningSum(ends).AsX(), width.As32())
	CMPQ(width, U8(mostAtOnce))
	JA(LabelRef("stop"))
	w.jumpUnlessRoom(width, "stop")
	// A lane that is not present repeats the bit of the last that is.
	VPSUBD(vec.Const(1), ends, ends)
	even := vec.Do(VPSRLVQ, evenLanes(ends), top)
	bits := vec.Or(even, vec.Do(VPSRLVQ, vec.Do(VPSRLQ, U8(32), ends), top))
	upper, word := XMM(), GP64()
	VEXTRACTI128(U8(1), bits, upper)
	VPOR(bits.AsX(), upper, upper)
	VPSRLDQ(U8(8), upper, bits.AsX())
	VPOR(bits.AsX(), upper, upper)
	VMOVQ(upper, word)
	w.put(word, width)
	VPSUBD(vec.Const(8), left, left)
	ADDQ(U8(8), done)
	CMPQ(done, count)
	JL(LabelRef("eight"))
	Label("stop")
	w.finish()
	report(done)
}
