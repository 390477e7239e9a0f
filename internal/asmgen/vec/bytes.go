package vec

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// MeanBytes returns the mean of each two unsigned bytes, rounded up. Only b may be in memory.
func MeanBytes(a, b Op) V { return Do(build.VPAVGB, b, a) }

// SelectBytes returns the bytes of yes where those of flags have that bit set, and the bytes of no elsewhere.
func SelectBytes(flags operand.Mem, bit uint8, yes Op, no V) V {
	only := Const(0x01010101 << bit)
	if Wide() {
		result := Load(no)
		build.VMOVDQU8(yes, Compare(build.VPTESTMB, Load(flags), only).Register, result)
		return result
	}
	result := New()
	build.VPBLENDVB(Shl(Load(flags), 7-bit), yes, no, result)
	return result
}

// TransposeBytes returns the first byte of every lane, then the second of every lane, and so on.
func TransposeBytes(a V) V {
	quarters := Lanes / 4
	a = Do(build.VPSHUFB, PerLane(func(lane int) uint32 { return 0x0c080400 + 0x01010101*uint32(lane%4) }), a)
	return Permute(a, Load(PerLane(func(lane int) uint32 { return uint32(lane%quarters*4 + lane/quarters) })))
}

// JumpUnlessAllBytes jumps unless each of 64 bytes has that bit set.
func JumpUnlessAllBytes(flags operand.Mem, bit uint8, to operand.LabelRef) {
	only := Const(0x01010101 << bit)
	if Wide() {
		set := Compare(build.VPTESTMB, Load(flags), only).Register
		build.KORTESTQ(set, set)
	} else {
		build.VPTEST(only, And(Load(flags), flags.Offset(32)))
	}
	build.JCC(to)
}
