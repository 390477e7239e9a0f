// Command tile generates the AVX2 and AVX-512 kernels of package tile.
package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/gridpress/gridpress/internal/asmgen/vec"
)

// Predicates of VCMPPD.
const (
	equal      = 0x00
	notGreater = 0x1a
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

// lanes is how many values a kernel takes at a time. That is one vector with AVX-512, and two with AVX2.
const lanes = 8

// kernel is a function that loops over the whole groups of lanes in its parameter src.
type kernel struct{ index, count Register }

// define generates a function, which returns at once where there is nothing to do, before any vector instruction.
func define(name, parameters string, body func(k kernel)) {
	TEXT(name, NOSPLIT, "func("+parameters+") int")
	k, active := kernel{GP64(), Load(Param("src").Len(), GP64())}, GP64()
	MOVBQZX(NewDataAddr(Symbol{Name: "github·com∕gridpress∕gridpress∕internal∕simd·Active"}, 0), active)
	TESTQ(active, active)
	CMOVQEQ(active, k.count)
	ANDQ(I8(-lanes), k.count)
	Store(k.count, ReturnIndex(0))
	JZ(LabelRef("done"))
	CMPQ(active, Imm(2))
	JEQ(LabelRef("avx512"))
	for _, vec.Lanes = range []int{8, 16} {
		if vec.Wide() {
			Label("avx512")
		}
		body(k)
		VZEROUPPER()
		RET()
	}
	Label("done")
	RET()
}

// perVector returns how many float64 a vector holds.
func perVector() int { return vec.Lanes / 2 }

// slice returns the current vector of a slice parameter whose elements have that size.
func (k kernel) slice(name string, size uint8) Mem {
	return Mem{Base: Load(Param(name).Base(), GP64()), Index: k.index, Scale: size}
}

// loop runs body for the vectors that start at first and every stride after it.
func (k kernel) loop(first, stride int, body func()) {
	again := vec.NewLabel("loop")
	MOVQ(U32(uint32(first)), k.index)
	vec.Place(again)
	body()
	ADDQ(Imm(uint64(stride)), k.index)
	CMPQ(k.index, k.count)
	JB(again)
}

func (k kernel) each(body func()) { k.loop(0, perVector(), body) }

func broadcast(from Op) vec.V { return vec.Do(VBROADCASTSD, from) }

// where returns all ones in the lanes in which a predicate holds of a and b.
func where(predicate uint64, a, b Op) vec.V {
	m := vec.Compare(func(operands ...Op) { VCMPPD(append([]Op{Imm(predicate)}, operands...)...) }, a, b)
	if vec.Wide() {
		return vec.Do(func(operands ...Op) { VPMOVM2Q(operands[0], operands[1]) }, m.Register)
	}
	return m.Register.(vec.V)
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

// sum runs body for every vector, with its lanes of the eight sums of the parameter sums in registers.
func (k kernel) sum(body func(sums []vec.V)) {
	address, sums := Mem{Base: Load(Param("sums"), GP64())}, make([]vec.V, 8)
	for first := 0; first < lanes; first += perVector() {
		for i := range sums {
			sums[i] = vec.Load(address.Offset(8 * (i*lanes + first)))
		}
		k.loop(first, lanes, func() { body(sums) })
		for i, sum := range sums {
			vec.Store(address.Offset(8*(i*lanes+first)), sum)
		}
	}
}

// loadPresent returns a vector whose absent lanes are NaN, and the mask of the others.
func loadPresent(from Mem) (values, present vec.V) {
	values = vec.Load(from)
	nothing := vec.Do(VSUBPD, values, values)
	return vec.Do(VSUBPD, nothing, values), where(equal, nothing, nothing)
}

// add adds to sum the lanes of v that mask selects.
func add(sum, v, mask vec.V) { VADDPD(vec.And(v, mask), sum, sum) }

func widen() {
	define("widenVectors", "dst []float64, src []float32", func(k kernel) {
		dst, src := k.slice("dst", 8), k.slice("src", 4)
		k.each(func() { vec.Store(dst, vec.Do(VCVTPS2PD, src)) })
	})
}

// narrow generates a kernel whose source has elements of that type and size, which load reads as float64.
func narrow(name, element string, size uint8, load func(...Op)) {
	define(name, "dst []float32, src []"+element+", m *[4]float64", func(k kernel) {
		dst, src, m := k.slice("dst", 4), k.slice("src", size), Mem{Base: Load(Param("m"), GP64())}
		scale, offset, low, high := broadcast(m), broadcast(m.Offset(8)), broadcast(m.Offset(16)), broadcast(m.Offset(24))
		k.each(func() {
			v, half := vec.Do(load, src), vec.NewHalf()
			VMULPD(v, scale, v)
			VADDPD(offset, v, v)
			VMAXPD(v, low, v)
			if VMINPD(v, high, v); vec.Wide() {
				VCVTPD2PS(v, half)
			} else {
				VCVTPD2PSY(v, half)
			}
			vec.Store(dst, half)
		})
	})
}

func round() {
	define("roundVectors", "dst, src []float64, origin, step float64", func(k kernel) {
		dst, src, origin, step := k.slice("dst", 8), k.slice("src", 8), scalar("origin"), scalar("step")
		k.each(func() {
			v := vec.Load(src)
			VSUBPD(origin, v, v)
			if VDIVPD(step, v, v); vec.Wide() {
				VRNDSCALEPD(Imm(8), v, v)
			} else {
				VROUNDPD(Imm(8), v, v)
			}
			VMULPD(step, v, v)
			VADDPD(origin, v, v)
			vec.Store(dst, v)
		})
	})
}

func blank() {
	define("blankVectors", "src []float64, value float64", func(k kernel) {
		src, value := k.slice("src", 8), scalar("value")
		k.each(func() { vec.Store(src, vec.Or(where(equal, value, src), src)) })
	})
}

// Minima and maxima pass over a NaN that is their second operand.

func measure() {
	define("measureVectors", "sums *[64]float64, src []float64, zero, pivot float64", func(k kernel) {
		src, zero, pivot := k.slice("src", 8), scalar("zero"), scalar("pivot")
		one, magnitudeBits, nothing := constant(math.Float64bits(1)), constant(math.MaxInt64), constant(0)
		k.sum(func(sums []vec.V) {
			points, nonzero, low, high, least, sumAbs, sum, squares := sums[0], sums[1], sums[2], sums[3], sums[4], sums[5], sums[6], sums[7]
			v, present := loadPresent(src)
			add(points, one, present)
			VMINPD(low, v, low)
			VMAXPD(high, v, high)
			shifted := vec.And(vec.Do(VSUBPD, pivot, v), present)
			VADDPD(shifted, sum, sum)
			VADDPD(vec.Do(VMULPD, shifted, shifted), squares, squares)
			magnitude := vec.And(vec.Do(VSUBPD, zero, v), magnitudeBits)
			add(sumAbs, magnitude, present)
			none := where(notGreater, magnitude, nothing)
			VADDPD(vec.Without(one, none), nonzero, nonzero)
			VMINPD(least, vec.Or(magnitude, none), least)
		})
	})
}

func compare() {
	define("compareVectors", "sums *[64]float64, x, src []float64, zero float64", func(k kernel) {
		original, decoded, zero := k.slice("x", 8), k.slice("src", 8), scalar("zero")
		one, magnitudeBits, ones := constant(math.Float64bits(1)), constant(math.MaxInt64), constant(math.MaxUint64)
		k.sum(func(sums []vec.V) {
			points, sum, sumAbs, squares, worst, worstRelative, low, high := sums[0], sums[1], sums[2], sums[3], sums[4], sums[5], sums[6], sums[7]
			x, present := loadPresent(original)
			add(points, one, present)
			y := vec.Or(vec.Without(ones, present), decoded)
			VMINPD(low, y, low)
			VMAXPD(high, y, high)
			e := vec.And(vec.Do(VSUBPD, x, y), present)
			VADDPD(e, sum, sum)
			VANDPD(magnitudeBits, e, e)
			VADDPD(e, sumAbs, sumAbs)
			VMAXPD(worst, e, worst)
			VADDPD(vec.Do(VMULPD, e, e), squares, squares)
			VMAXPD(worstRelative, vec.Do(VDIVPD, vec.And(vec.Do(VSUBPD, zero, x), magnitudeBits), e), worstRelative)
		})
	})
}
