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
	if Wide() {
		return Compare(build.VPTESTMD, a, Const(1<<bit))
	}
	return Mask{Shl(a, 31-bit)}
}

// Select returns yes where m holds and no elsewhere. Only yes may be in memory.
func Select(m Mask, yes, no Op) V {
	if Wide() {
		return Do(build.VPBLENDMD, yes, no, m.Register)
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

// Gatherer returns a function that reads table[index] for each lane. Separate loads beat the gather instruction, which
// is microcode on AMD's processors and on Intel's patched ones.
func Gatherer(table reg.Register) func(index V) V {
	spill := build.AllocLocal(4 * Lanes)
	return func(index V) V {
		Store(spill, index)
		return GatherFrom(table, func(lane int, into reg.GPVirtual) { build.MOVL(spill.Offset(4*lane), into.As32()) })
	}
}

// GatherFrom reads a word of table for each lane, at the index that load gives.
func GatherFrom(table reg.Register, load func(lane int, into reg.GPVirtual)) V {
	var eights []V
	for first := 0; first < Lanes; first += 8 {
		var parts []V
		for lane := range 8 {
			index, word := build.GP64(), build.YMM()
			load(first+lane, index)
			build.VPBROADCASTD(At(table, index, 4), word)
			// Blend in pairs, fours and eights, as soon as each is complete.
			for size := 1; lane&size != 0; size *= 2 {
				upper := (1<<size - 1) << (lane - size + 1)
				build.VPBLENDD(operand.U8(upper), word, parts[len(parts)-1], word)
				parts = parts[:len(parts)-1]
			}
			parts = append(parts, word)
		}
		eights = append(eights, parts[0])
	}
	if Wide() {
		return Do(build.VINSERTI64X4, operand.U8(1), eights[1], eights[0].AsZ())
	}
	return eights[0]
}
