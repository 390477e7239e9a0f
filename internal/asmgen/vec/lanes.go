package vec

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type (
	// V is a vector register.
	V = reg.VecVirtual
	// Op is a register or memory.
	Op = operand.Op
)

// New returns an unused vector.
func New() V {
	if Wide() {
		return build.ZMM()
	}
	return build.YMM()
}

// NewHalf returns an unused vector of half the width.
func NewHalf() V {
	if Wide() {
		return build.YMM()
	}
	return build.XMM()
}

// Do emits an instruction with its operands in Go's order, and returns its result in a new vector.
func Do(instruction func(...Op), operands ...Op) V {
	result := New()
	instruction(append(operands, result)...)
	return result
}

// Load reads a vector.
func Load(from Op) V { return Do(build.VMOVUPS, from) }

// Store writes a vector to memory, or over another.
func Store(to, v Op) { build.VMOVUPS(v, to) }

// LoadBytes reads a byte into each lane.
func LoadBytes(from Op) V { return Do(build.VPMOVZXBD, from) }

// Splat reads one 32-bit word into every lane.
func Splat(from Op) V { return Do(build.VPBROADCASTD, from) }

// SplatArg puts a 32-bit parameter in every lane.
func SplatArg(name string) V {
	word := build.XMM()
	build.VMOVD(build.Load(build.Param(name), build.GP32()), word)
	return Splat(word)
}

// SplatRegister puts the low 32 bits of a general register in every lane.
func SplatRegister(r reg.Register) V {
	word := build.XMM()
	build.VMOVQ(r, word)
	return Splat(word)
}

// Zero returns a vector of zeros.
func Zero() V { return Load(Const(0)) }

// Add returns a + b. Here and below, lanes are 32-bit integers and only b may be in memory.
func Add(a, b Op) V { return Do(build.VPADDD, b, a) }

// Sub returns a - b.
func Sub(a, b Op) V { return Do(build.VPSUBD, b, a) }

// Mul returns the low bits of a * b.
func Mul(a, b Op) V { return Do(build.VPMULLD, b, a) }

// Dot returns the sum of the products of each lane's two signed halves.
func Dot(a, b Op) V { return Do(build.VPMADDWD, b, a) }

// DotAdd adds Dot(a, b) to sum, in place.
func DotAdd(sum V, a, b Op) {
	if Wide() {
		build.VPDPWSSD(b, a, sum)
	} else {
		build.VPADDD(Dot(a, b), sum, sum)
	}
}

// PlusDot returns sum + Dot(a, b). a may not be in memory.
func PlusDot(sum, a, b Op) V {
	if !Wide() {
		return Add(Dot(a, b), sum)
	}
	result := Load(sum)
	DotAdd(result, a, b)
	return result
}

// Hold returns a place for a vector that lives long: a register where there are 32, and the stack otherwise.
func Hold(initial Op) Op {
	if Wide() {
		return Load(initial)
	}
	place := Local(4 * Lanes)
	Store(place, Load(initial))
	return place
}

// And returns a & b.
func And(a, b Op) V { return Do(build.VANDPS, b, a) }

// Without returns a &^ b; here only a may be in memory.
func Without(a, b Op) V { return Do(build.VANDNPS, a, b) }

// Or returns a | b.
func Or(a, b Op) V { return Do(build.VORPS, b, a) }

// Xor returns a ^ b.
func Xor(a, b Op) V { return Do(build.VXORPS, b, a) }

// Min returns the signed minimum.
func Min(a, b Op) V { return Do(build.VPMINSD, b, a) }

// Max returns the signed maximum.
func Max(a, b Op) V { return Do(build.VPMAXSD, b, a) }

// Shl returns a << n.
func Shl(a Op, n uint8) V { return Do(build.VPSLLD, operand.U8(n), a) }

// Shr returns a >> n, unsigned.
func Shr(a Op, n uint8) V { return Do(build.VPSRLD, operand.U8(n), a) }

// Sar returns a >> n, signed.
func Sar(a Op, n uint8) V { return Do(build.VPSRAD, operand.U8(n), a) }

// ShlBy shifts each lane by its own count; from 32 on, that gives 0.
func ShlBy(a, n Op) V { return Do(build.VPSLLVD, n, a) }

// ShrBy is ShlBy to the right, unsigned.
func ShrBy(a, n Op) V { return Do(build.VPSRLVD, n, a) }

// ShlFrom shifts each lane of a up by its own count, which is below 32, and fills it with the top bits of from.
func ShlFrom(a, from V, n Op) V {
	rest := Const(32)
	if !Wide() {
		return Or(ShlBy(a, n), ShrBy(from, Sub(Load(rest), n)))
	}
	result := Load(a)
	build.VPSHLDVD(n, from, result)
	return result
}

// LowBits returns the low n bits of each lane of a.
func LowBits(a, n Op) V { return Without(a, ShlBy(Load(Const(^uint32(0))), n)) }

// Zigzag maps 0, -1, 1, -2 ... to 0, 1, 2, 3 ...
func Zigzag(a Op) V { return Xor(Add(a, a), Sar(a, 31)) }

// Unzigzag undoes Zigzag.
func Unzigzag(a Op) V { return Xor(Shr(a, 1), Sub(Zero(), And(a, Const(1)))) }

// UnzigzagWords is Unzigzag on each 16-bit half of a's lanes.
func UnzigzagWords(a V) V {
	sign := Do(build.VPSUBW, And(a, Const(0x00010001)), Zero())
	return Xor(Do(build.VPSRLW, operand.U8(1), a), sign)
}

// Merge returns the bits of yes where mask has them set, and those of no elsewhere. Only mask may be in memory.
func Merge(mask, yes, no Op) V {
	if !Wide() {
		return Xor(And(Xor(yes, no), mask), no)
	}
	result := Load(no)
	const secondWhereThirdElseFirst = 0xd8
	build.VPTERNLOGD(operand.U8(secondWhereThirdElseFirst), mask, yes, result)
	return result
}

// AndOr returns a & b | c, where c has no bit of b. Only b may be in memory.
func AndOr(a, b, c Op) V {
	if Wide() {
		return Merge(b, a, c)
	}
	return Or(And(a, b), c)
}

// Halves returns the low half of each lane of low with the high half of each lane of high.
func Halves(low, high V) V {
	upper := Const(0xffff0000)
	if Wide() {
		return Merge(upper, high, low)
	}
	result := New()
	build.VPBLENDW(operand.U8(0xaa), high, low, result)
	return result
}
