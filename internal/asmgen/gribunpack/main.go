// Command gribunpack generates the AVX2 kernels of grib2/internal/unpack.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	. "github.com/gridpress/gridpress/internal/asmgen/gribvector"
)

func main() {
	ConstraintExpr("!noasm")
	groups()
	accumulate()
	scale("scaleAVX2", false)
	scale("scaleDivideAVX2", true)
	narrow()
	Generate()
}

func groups() {
	tables := UnpackTables()
	TEXT("groupsAVX2", NOSPLIT, "func(dst *uint32, room int, src *byte, size, bit int, groups *uint32, count int) (done, values, end int)")
	Pragma("noescape")
	Doc("groupsAVX2 unpacks groups up to the first that is too wide, or too near the end of src or dst.")
	dst, room, src, lastBit := Argument("dst"), Argument("room"), Argument("src"), Argument("size")
	bit, group, left := Argument("bit"), Argument("groups"), Argument("count")
	values := GP64()
	XORL(values.As32(), values.As32())
	SUBQ(U8(16), room)
	SUBQ(U8(MaxWidth+Reach), lastBit)
	SHLQ(U8(3), lastBit)

	Label("group")
	width, end, after := GP64(), GP64(), GP64()
	MOVL(Mem{Base: group, Disp: 4}, width.As32())
	CMPQ(width, U8(MaxWidth))
	JA(LabelRef("stop"))
	MOVL(Mem{Base: group, Disp: 8}, end.As32())
	LEAQ(Mem{Base: values, Index: end, Scale: 1}, after)
	CMPQ(after, room)
	JG(LabelRef("stop"))
	IMULQ(width, end)
	ADDQ(bit, end)
	CMPQ(end, lastBit)
	JG(LabelRef("stop"))
	fields, base := NewUnpacker(tables, src, bit, width), YMM()
	MOVQ(end, bit)
	VPBROADCASTD(Mem{Base: group}, base)

	Label("sixteen")
	for half := range 2 {
		next := fields.Next()
		VPADDD(base, next, next)
		VMOVDQU(next, Mem{Base: dst, Index: values, Scale: 4, Disp: 32 * half})
	}
	ADDQ(U8(16), values)
	CMPQ(values, after)
	JL(LabelRef("sixteen"))
	MOVQ(after, values)
	ADDQ(U8(12), group)
	DECQ(left)
	JNZ(LabelRef("group"))

	Label("stop")
	done := Argument("count")
	SUBQ(left, done)
	Store(done, Return("done"))
	Store(values, Return("values"))
	Store(bit, Return("end"))
	VZEROUPPER()
	RET()
}

func accumulate() {
	TEXT("accumulateAVX2", NOSPLIT, "func(values *uint32, count int, sum uint32)")
	Pragma("noescape")
	Doc("accumulateAVX2 is Accumulate for a positive multiple of 8 values.")
	at, count, sum := Argument("values"), Argument("count"), Broadcast(Word("sum"))
	Label("eight")
	values := YMM()
	VMOVDQU(Mem{Base: at}, values)
	total := RunningSum(values)
	VPADDD(sum, values, values)
	VPADDD(total, sum, sum)
	VMOVDQU(values, Mem{Base: at})
	ADDQ(U8(32), at)
	SUBQ(U8(8), count)
	JNZ(LabelRef("eight"))
	VZEROUPPER()
	RET()
}

func scale(name string, divide bool) {
	TEXT(name, NOSPLIT, "func(dst *float64, src *uint32, count int, terms *[7]float64, flip uint32)")
	Pragma("noescape")
	Doc(name + " is Scale for a positive multiple of 8 values.")
	dst, src, count, terms := Argument("dst"), Argument("src"), Argument("count"), Argument("terms")
	flip := Broadcast(Word("flip"))
	term := func(i int) reg.VecVirtual {
		vector := YMM()
		VBROADCASTSD(Mem{Base: terms, Disp: 8 * i}, vector)
		return vector
	}
	reference, step, multiplier, divisor, hole, bias, nan := term(0), term(1), term(2), term(3), term(4), term(5), term(6)
	Label("eight")
	PREFETCHT0(Mem{Base: dst, Disp: 2048})
	for half := range 2 {
		x, missing := YMM(), YMM()
		VPXOR(Mem{Base: src, Disp: 16 * half}, flip.AsX(), x.AsX())
		VCVTDQ2PD(x.AsX(), x)
		VADDPD(bias, x, x)
		VCMPPD(U8(0), hole, x, missing)
		VMULPD(step, x, x)
		VADDPD(reference, x, x)
		if divide {
			VDIVPD(divisor, x, x)
		} else {
			VMULPD(multiplier, x, x)
		}
		VBLENDVPD(missing, nan, x, x)
		VMOVUPD(x, Mem{Base: dst, Disp: 32 * half})
	}
	ADDQ(U8(32), src)
	ADDQ(U8(64), dst)
	SUBQ(U8(8), count)
	JNZ(LabelRef("eight"))
	VZEROUPPER()
	RET()
}

func narrow() {
	TEXT("narrowAVX2", NOSPLIT, "func(dst *float32, src *float64, count int)")
	Pragma("noescape")
	Doc("narrowAVX2 is Narrow for a positive multiple of 8 values.")
	dst, src, count := Argument("dst"), Argument("src"), Argument("count")
	Label("eight")
	for half := range 2 {
		values := XMM()
		VCVTPD2PSY(Mem{Base: src, Disp: 32 * half}, values)
		VMOVUPS(values, Mem{Base: dst, Disp: 16 * half})
	}
	ADDQ(U8(64), src)
	ADDQ(U8(32), dst)
	SUBQ(U8(8), count)
	JNZ(LabelRef("eight"))
	VZEROUPPER()
	RET()
}
