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
	only := Const(1 << bit)
	if Wide() {
		return Compare(build.VPTESTMD, a, only)
	}
	return Mask{Shl(a, 31-bit)}
}

// Select returns yes where m holds and no elsewhere. Only yes may be in memory.
func Select(m Mask, yes, no Op) V {
	if Wide() {
		// avo thinks that VPBLENDMD reads its result, and would keep that alive from the kernel's start.
		result := Load(no)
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

// JumpIfAnyBits jumps if any lane of a has one of those bits set.
func JumpIfAnyBits(a V, bits uint32, to operand.LabelRef) {
	if Wide() {
		set := Compare(build.VPTESTMD, a, Const(bits)).Register
		build.KORTESTW(set, set)
	} else {
		build.VPTEST(Const(bits), a)
	}
	build.JNE(to)
}
