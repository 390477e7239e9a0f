package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gridpress/gridpress/internal/asmgen/vec"
)

func unpackKernels() {
	vec.NarrowKernel("groupsVector",
		"dst *uint32, room int, src *byte, size, bit int, groups *Group, count int, reached *[3]int", groups)
	vec.NarrowKernel("accumulateVector", "values []uint32, sum uint32", accumulate)
	const scaling = "dst []float64, src []uint32, terms *[7]float64, flip uint32"
	vec.NarrowKernel("scaleVector", scaling, func() { scale(false) })
	vec.NarrowKernel("scaleDividingVector", scaling, func() { scale(true) })
	vec.NarrowKernel("narrowVector", "dst []float32, src []float64", narrow)
	vec.NarrowKernel("narrowingErrorVector", "src []float64, largest *[4]float64", narrowingError)
}

// groups unpacks groups up to the first that is too wide, or too near the end of src or dst. It reports how many
// groups and values it took, and the bit after them.
func groups() {
	dst, room, src, lastBit := argument("dst"), argument("room"), argument("src"), argument("size")
	bit, group, left := argument("bit"), argument("groups"), argument("count")
	values := vec.Zeroed()
	SUBQ(U8(16), room)
	SUBQ(U8(maxWidth+reach), lastBit)
	SHLQ(U8(3), lastBit)

	Label("group")
	width, end, after := GP64(), GP64(), GP64()
	MOVL(vec.Ptr(group, vec.Offset("Group", "Width")), width.As32())
	CMPQ(width, U8(maxWidth))
	JA(LabelRef("stop"))
	MOVL(vec.Ptr(group, vec.Offset("Group", "Length")), end.As32())
	LEAQ(Mem{Base: values, Index: end, Scale: 1}, after)
	CMPQ(after, room)
	JG(LabelRef("stop"))
	IMULQ(width, end)
	ADDQ(bit, end)
	CMPQ(end, lastBit)
	JG(LabelRef("stop"))
	fields, base := newUnpacker(src, bit, width), YMM()
	MOVQ(end, bit)
	VPBROADCASTD(vec.Ptr(group, vec.Offset("Group", "Base")), base)

	Label("sixteen")
	for half := range 2 {
		next := fields.next()
		VPADDD(base, next, next)
		VMOVDQU(next, Mem{Base: dst, Index: values, Scale: 4, Disp: 32 * half})
	}
	ADDQ(U8(16), values)
	CMPQ(values, after)
	JL(LabelRef("sixteen"))
	MOVQ(after, values)
	ADDQ(U8(vec.Size("Group")), group)
	DECQ(left)
	JNZ(LabelRef("group"))

	Label("stop")
	done := argument("count")
	SUBQ(left, done)
	report(done, values, bit)
}

func accumulate() {
	base, sum := vec.Base("values"), vec.SplatArg("sum")
	vec.Each("values", func(i reg.Register) {
		values := vec.Load(vec.At(base, i, 4))
		total := runningSum(values)
		vec.Store(vec.At(base, i, 4), vec.Add(values, sum))
		VPADDD(total, sum, sum)
	})
}

func scale(divide bool) {
	dst, src, terms, flip := vec.Base("dst"), vec.Base("src"), vec.Int("terms"), vec.SplatArg("flip")
	term := func(i int) vec.V { return vec.SplatDouble(vec.Ptr(terms, 8*i)) }
	reference, step, multiplier, divisor := term(0), term(1), term(2), term(3)
	hole, bias, nan := term(4), term(5), term(6)
	vec.Each("src", func(i reg.Register) {
		PREFETCHT0(vec.At(dst, i, 8).Offset(2048))
		for half := range 2 {
			x, missing := YMM(), YMM()
			VPXOR(vec.At(src, i, 4).Offset(16*half), flip.AsX(), x.AsX())
			VCVTDQ2PD(x.AsX(), x)
			VADDPD(bias, x, x)
			VCMPPD(U8(vec.IsEqual), hole, x, missing)
			VMULPD(step, x, x)
			VADDPD(reference, x, x)
			if divide {
				VDIVPD(divisor, x, x)
			} else {
				VMULPD(multiplier, x, x)
			}
			VBLENDVPD(missing, nan, x, x)
			vec.Store(vec.At(dst, i, 8).Offset(32*half), x)
		}
	})
}

func narrow() {
	dst, src := vec.Base("dst"), vec.Base("src")
	vec.Each("src", func(i reg.Register) {
		for half := range 2 {
			values := XMM()
			VCVTPD2PSY(vec.At(src, i, 8).Offset(32*half), values)
			vec.Store(vec.At(dst, i, 4).Offset(16*half), values)
		}
	})
}

func narrowingError() {
	src, largest := vec.Base("src"), vec.Zero()
	withoutSign := vec.Load(vec.PerLane(func(lane int) uint32 { return ^uint32(0) >> (lane % 2) }))
	vec.Loop(vec.Len("src"), 4, func(i reg.Register) {
		values := vec.Load(vec.At(src, i, 8))
		change := vec.And(vec.Do(VSUBPD, values, vec.Do(VCVTPS2PD, vec.DoublesToFloats(values))), withoutSign)
		change = vec.And(change, vec.WhereDoubles(vec.IsEqual, change, change))
		VMAXPD(change, largest, largest)
	})
	vec.Store(vec.Ptr(vec.Int("largest"), 0), largest)
}
