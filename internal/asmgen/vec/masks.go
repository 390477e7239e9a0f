package vec

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Mask holds a truth for each lane: in a mask register with AVX-512, and in each lane's sign with AVX2.
type Mask struct{ reg.Register }

// Compare emits a comparison of a with b.
func Compare(instruction func(...Op), a, b Op) Mask {
	m := Mask{build.K()}
	if !Wide() {
		m = Mask{New()}
	}
	instruction(b, a, m.Register)
	return m
}

// Greater returns where a > b, signed.
func Greater(a, b Op) Mask { return Compare(build.VPCMPGTD, a, b) }

// Equal returns where a == b.
func Equal(a, b Op) Mask { return Compare(build.VPCMPEQD, a, b) }

// HasBit returns where that bit of a is set.
func HasBit(a V, bit uint8) Mask {
	if only := Const(1 << bit); Wide() {
		return Compare(build.VPTESTMD, a, only)
	}
	return Mask{Shl(a, 31-bit)}
}

// Select returns yes where m holds and no elsewhere. Only yes may be in memory.
func Select(m Mask, yes, no Op) V {
	if Wide() {
		result := Load(no) // avo thinks that VPBLENDMD reads its result, and would keep that alive from the start
		build.VMOVDQU32(yes, m.Register, result)
		return result
	}
	result := New()
	build.VBLENDVPS(m.Register, yes, no, result)
	return result
}

// Bits returns m with a bit for each lane.
func (m Mask) Bits() reg.GPVirtual {
	bits := build.GP64()
	if Wide() {
		build.KMOVW(m.Register, bits.As32())
	} else {
		build.VMOVMSKPS(m.Register, bits.As32())
	}
	return bits
}

// Gatherer reads words of a table by separate loads. They beat the gather instruction, which is microcode on AMD's
// processors and on Intel's patched ones.
type Gatherer struct {
	table reg.Register
	// With AVX-512, a load goes straight into its quarter of one of four vectors, which are then blended by place.
	quarters [3]reg.Register
	places   [2]reg.Register
}

// NewGatherer must be called outside the loop.
func NewGatherer(table reg.Register) Gatherer {
	g := Gatherer{table: table}
	if Wide() {
		mask := func(bits uint32) reg.Register {
			word, k := build.GP32(), build.K()
			build.MOVL(operand.U32(bits), word)
			build.KMOVW(word, k)
			return k
		}
		g.quarters, g.places = [3]reg.Register{mask(0x00f0), mask(0x0f00), mask(0xf000)}, [2]reg.Register{mask(0xaaaa), mask(0xcccc)}
	}
	return g
}

// At returns the table's word for each index in memory. Indices have that size, which is 2 or 4.
func (g Gatherer) At(indices operand.Mem, size int) V {
	word := func(lane int) operand.Mem {
		index := build.GP64()
		if size == 2 {
			build.MOVWLZX(indices.Offset(2*lane), index.As32())
		} else {
			build.MOVL(indices.Offset(4*lane), index.As32())
		}
		return At(g.table, index, 4)
	}
	pair := func(lane int) (even, odd operand.Mem) {
		if size == 2 || !Wide() {
			return word(lane), word(lane + 1)
		}
		// Only one load a cycle can take its value from a store that is still on its way, which holds back AVX-512.
		low, both := build.GP64(), build.GP64()
		build.MOVQ(indices.Offset(4*lane), both)
		build.MOVL(both.As32(), low.As32())
		build.SHRQ(operand.U8(32), both)
		return At(g.table, low, 4), At(g.table, both, 4)
	}
	// blend returns a vector in which count lanes from first on are right, and with AVX-512 those in every quarter.
	var blend func(first, count int) V
	blend = func(first, count int) V {
		var lower, upper V
		if count > 2 {
			lower, upper = blend(first, count/2), blend(first+count/2, count/2)
		} else {
			even, odd := pair(first)
			lower, upper = Splat(even), Splat(odd)
			for quarter := 1; Wide() && quarter < 4; quarter++ {
				even, odd = pair(first + 4*quarter)
				build.VPBROADCASTD(even, g.quarters[quarter-1], lower)
				build.VPBROADCASTD(odd, g.quarters[quarter-1], upper)
			}
		}
		if Wide() {
			return Select(Mask{g.places[count/4]}, upper, lower)
		}
		build.VPBLENDD(operand.U8((1<<(count/2)-1)<<(first+count/2)), upper, lower, lower)
		return lower
	}
	if Wide() {
		return blend(0, 4)
	}
	return blend(0, 8)
}
