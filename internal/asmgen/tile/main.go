// Command tile generates the AVX2 kernels of package tile.
package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// Predicates of VCMPPD.
const (
	equal   = 0x00
	greater = 0x1e
)

func main() {
	ConstraintExpr("!noasm")
	widen()
	narrow("narrowVectors", "float64", 8, VMOVUPD)
	narrow("convertVectors", "float32", 4, VCVTPS2PD)
	round()
	blank()
	measure()
	compare()
	Generate()
}

// kernel is a function that loops over the whole vectors of its parameter src.
type kernel struct{ index, count Register }

// begin opens the function, which returns at once where there is nothing to do, before any AVX2 instruction.
func begin(name, parameters string) kernel {
	TEXT(name, NOSPLIT, "func("+parameters+") int")
	k := kernel{GP64(), Load(Param("src").Len(), GP64())}
	active := GP64()
	MOVBQZX(NewDataAddr(Symbol{Name: "github·com∕gridpress∕gridpress∕internal∕simd·Active"}, 0), active)
	TESTQ(active, active)
	CMOVQEQ(active, k.count)
	ANDQ(I8(^3), k.count)
	JZ(LabelRef("done"))
	return k
}

// slice returns the current vector of a slice parameter whose elements have that size.
func (k kernel) slice(name string, size uint8) Mem {
	return Mem{Base: Load(Param(name).Base(), GP64()), Index: k.index, Scale: size}
}

func (k kernel) loop(body func()) {
	XORQ(k.index, k.index)
	Label("loop")
	body()
	ADDQ(Imm(4), k.index)
	CMPQ(k.index, k.count)
	JB(LabelRef("loop"))
}

func (k kernel) end() {
	VZEROUPPER()
	Label("done")
	Store(k.count, ReturnIndex(0))
	RET()
}

func broadcast(from Op) VecVirtual {
	v := YMM()
	VBROADCASTSD(from, v)
	return v
}

func scalar(name string) VecVirtual {
	address, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return broadcast(address.Addr)
}

func constant(bits uint64) VecVirtual {
	word, v := GP64(), XMM()
	MOVQ(U64(bits), word)
	VMOVQ(word, v)
	return broadcast(v)
}

// withSums runs body with the eight lanes of the parameter sums in registers.
func withSums(body func(sums []VecVirtual)) {
	address, sums := Mem{Base: Load(Param("sums"), GP64())}, make([]VecVirtual, 8)
	for i := range sums {
		sums[i] = YMM()
		VMOVUPD(address.Offset(32*i), sums[i])
	}
	body(sums)
	for i, sum := range sums {
		VMOVUPD(sum, address.Offset(32*i))
	}
}

// loadPresent returns a vector and the mask of its present lanes.
func loadPresent(from Mem) (values, present VecVirtual) {
	values, present = YMM(), YMM()
	VMOVUPD(from, values)
	VSUBPD(values, values, present)
	VCMPPD(Imm(equal), present, present, present)
	return values, present
}

// count adds 1 to the lanes of sum that mask selects.
func count(sum, mask VecVirtual, one Op) {
	ones := YMM()
	VANDPD(one, mask, ones)
	VADDPD(ones, sum, sum)
}

func widen() {
	k := begin("widenVectors", "dst []float64, src []float32")
	dst, src, v := k.slice("dst", 8), k.slice("src", 4), YMM()
	k.loop(func() {
		VCVTPS2PD(src, v)
		VMOVUPD(v, dst)
	})
	k.end()
}

// narrow generates a kernel whose source has elements of that type and size, which load reads as float64.
func narrow(name, element string, size uint8, load func(...Op)) {
	k := begin(name, "dst []float32, src []"+element+", m *[4]float64")
	dst, src, m, v := k.slice("dst", 4), k.slice("src", size), Mem{Base: Load(Param("m"), GP64())}, YMM()
	scale, offset, low, high := broadcast(m), broadcast(m.Offset(8)), broadcast(m.Offset(16)), broadcast(m.Offset(24))
	k.loop(func() {
		load(src, v)
		VMULPD(v, scale, v)
		VADDPD(offset, v, v)
		VMAXPD(v, low, v)
		VMINPD(v, high, v)
		VCVTPD2PSY(v, v.AsX())
		VMOVUPS(v.AsX(), dst)
	})
	k.end()
}

func round() {
	k := begin("roundVectors", "dst, src []float64, origin, step float64")
	dst, src, origin, step, v := k.slice("dst", 8), k.slice("src", 8), scalar("origin"), scalar("step"), YMM()
	k.loop(func() {
		VMOVUPD(src, v)
		VSUBPD(origin, v, v)
		VDIVPD(step, v, v)
		VROUNDPD(Imm(8), v, v)
		VMULPD(step, v, v)
		VADDPD(origin, v, v)
		VMOVUPD(v, dst)
	})
	k.end()
}

func blank() {
	k := begin("blankVectors", "src []float64, value float64")
	src, value, v := k.slice("src", 8), scalar("value"), YMM()
	k.loop(func() {
		VCMPPD(Imm(equal), src, value, v)
		VORPD(src, v, v)
		VMOVUPD(v, src)
	})
	k.end()
}

func measure() {
	k := begin("measureVectors", "sums *[32]float64, src []float64, zero, pivot float64")
	src, zero, pivot := k.slice("src", 8), scalar("zero"), scalar("pivot")
	one, magnitudeBits := constant(math.Float64bits(1)), constant(math.MaxInt64)
	withSums(func(sums []VecVirtual) {
		points, nonzero, low, high, least, sumAbs, sum, squares := sums[0], sums[1], sums[2], sums[3], sums[4], sums[5], sums[6], sums[7]
		k.loop(func() {
			v, present := loadPresent(src)
			count(points, present, one)
			t := YMM()
			VSUBPD(pivot, v, t)
			VANDPD(present, t, t)
			VADDPD(t, sum, sum)
			VMULPD(t, t, t)
			VADDPD(t, squares, squares)
			blankUnless(v, present)
			VMINPD(low, v, low)
			VMAXPD(high, v, high)
			VSUBPD(zero, v, v)
			VANDPD(magnitudeBits, v, v)
			VANDPD(present, v, v)
			VADDPD(v, sumAbs, sumAbs)
			VXORPD(present, present, present)
			VCMPPD(Imm(greater), present, v, present)
			count(nonzero, present, one)
			blankUnless(v, present)
			VMINPD(least, v, least)
		})
	})
	k.end()
}

// blankUnless makes NaN the lanes of v that mask does not select, so that minima and maxima pass over them.
func blankUnless(v, mask VecVirtual) {
	others := YMM()
	VPCMPEQD(mask, mask, others)
	VXORPD(mask, others, others)
	VORPD(others, v, v)
}

func compare() {
	k := begin("compareVectors", "sums *[32]float64, x, src []float64, zero float64")
	original, decoded, zero := k.slice("x", 8), k.slice("src", 8), scalar("zero")
	one, magnitudeBits := constant(math.Float64bits(1)), constant(math.MaxInt64)
	withSums(func(sums []VecVirtual) {
		points, sum, sumAbs, squares, worst, worstRelative, low, high := sums[0], sums[1], sums[2], sums[3], sums[4], sums[5], sums[6], sums[7]
		k.loop(func() {
			x, present := loadPresent(original)
			count(points, present, one)
			y, e := YMM(), YMM()
			VMOVUPD(decoded, y)
			VSUBPD(x, y, e)
			blankUnless(y, present)
			VMINPD(low, y, low)
			VMAXPD(high, y, high)
			VANDPD(present, e, e)
			VADDPD(e, sum, sum)
			VANDPD(magnitudeBits, e, e)
			VADDPD(e, sumAbs, sumAbs)
			VMAXPD(worst, e, worst)
			VSUBPD(zero, x, x)
			VANDPD(magnitudeBits, x, x)
			VDIVPD(x, e, x)
			VMAXPD(worstRelative, x, worstRelative)
			VMULPD(e, e, e)
			VADDPD(e, squares, squares)
		})
	})
	k.end()
}
