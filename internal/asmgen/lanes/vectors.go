package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// vectorUnit is an instruction set.
type vectorUnit struct {
	name        string
	lanes       int
	newRegister func() reg.VecVirtual
	broadcasts  map[Mem]Op // nil, or the registers that hold numbers from memory for the present statement
}

var (
	avx2   = vectorUnit{name: "AVX2", lanes: 8, newRegister: YMM}
	avx512 = vectorUnit{name: "AVX512", lanes: 16, newRegister: ZMM}
	// arm is written in AVX-512's spelling, which package neon translates.
	arm = vectorUnit{name: "NEON", lanes: 4, newRegister: XMM}
)

type instruction func(...Op)

// operator is an instruction on two vectors, and its AVX-512 form that broadcasts one from memory.
type operator struct{ plain, broadcasting instruction }

// single is a number in memory that stands for every lane. It is loaded where it is used.
type single struct{ Mem }

// spread returns x as an operand that any instruction takes.
func (u vectorUnit) spread(x Op) Op {
	number, ok := x.(single)
	if !ok {
		return x
	}
	if u.broadcasts == nil {
		return u.op(VBROADCASTSS, number.Mem)
	}
	if u.broadcasts[number.Mem] == nil {
		u.broadcasts[number.Mem] = u.op(VBROADCASTSS, number.Mem)
	}
	return u.broadcasts[number.Mem]
}

// copy returns x in a new register.
func (u vectorUnit) copy(x Op) Op { return u.op(VMOVUPS, u.spread(x)) }

// op runs an instruction into a new register.
func (u vectorUnit) op(run instruction, sources ...Op) Op {
	result := u.newRegister()
	run(append(sources, result)...)
	return result
}

func (u vectorUnit) apply(o operator, x, y Op) value {
	if number, ok := y.(single); ok && u.lanes != avx2.lanes {
		return value{vector: u.op(o.broadcasting, number.Mem, u.inRegister(x))}
	}
	return value{vector: u.op(o.plain, u.spread(y), u.inRegister(x))}
}

func (u vectorUnit) inRegister(x Op) Op {
	if IsRegister(x) {
		return x
	}
	return u.copy(x)
}

var constants = map[uint32]Mem{}

// constant returns these bits in every lane.
func (u vectorUnit) constant(bits uint32) Op {
	if _, ok := constants[bits]; !ok {
		constants[bits] = ConstData(fmt.Sprintf("x%08x", bits), U32(bits))
	}
	return single{constants[bits]}
}

func (u vectorUnit) pick(mask, a, b Op) value {
	if u.lanes == avx2.lanes {
		result := YMM()
		VBLENDVPS(u.inRegister(mask), u.spread(a), u.inRegister(b), result)
		return value{vector: result}
	}
	const firstPicksSecondOrThird = 0xca
	result := u.copy(mask)
	VPTERNLOGD(U8(firstPicksSecondOrThird), u.spread(b), u.inRegister(a), result)
	return value{vector: result}
}

// transpose transposes a square of 16 by 16 numbers, four rows and up to eight columns of the result at a time.
func (u vectorUnit) transpose(dst, src reg.Register) {
	if u.lanes > avx2.lanes {
		u = avx2
	}
	at := func(base reg.Register, row, column int) Mem { return Mem{Base: base, Disp: 4 * (16*row + column)} }
	for row := 0; row < 16; row += 4 {
		for column := 0; column < 16; column += u.lanes {
			var in [4]Op
			for i := range in {
				if u.lanes == arm.lanes {
					in[i] = u.copy(at(src, column+i, row))
					continue
				}
				in[i] = YMM()
				VBROADCASTF128(at(src, column+i, row), in[i])
				VINSERTF128(U8(1), at(src, column+i+4, row), in[i], in[i])
			}
			for half, interleave := range []instruction{VUNPCKLPS, VUNPCKHPS} {
				upper, lower := u.op(interleave, in[1], in[0]), u.op(interleave, in[3], in[2])
				VMOVUPS(u.op(VUNPCKLPD, lower, upper), at(dst, row+2*half, column))
				VMOVUPS(u.op(VUNPCKHPD, lower, upper), at(dst, row+2*half+1, column))
			}
		}
	}
}
