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
}

var (
	avx2   = vectorUnit{"AVX2", 8, YMM}
	avx512 = vectorUnit{"AVX512", 16, ZMM}
)

type instruction func(...Op)

// op runs an instruction into a new register.
func (u vectorUnit) op(run instruction, sources ...Op) Op {
	result := u.newRegister()
	run(append(sources, result)...)
	return result
}

// apply returns x operator y.
func (u vectorUnit) apply(operator instruction, x, y Op) value {
	return value{vector: u.op(operator, y, u.inRegister(x))}
}

func (u vectorUnit) inRegister(x Op) Op {
	if IsMem(x) {
		return u.op(VMOVUPS, x)
	}
	return x
}

var constants = map[uint32]Mem{}

// constant returns a register with these bits in every lane.
func (u vectorUnit) constant(bits uint32) Op {
	if _, ok := constants[bits]; !ok {
		constants[bits] = ConstData(fmt.Sprintf("x%08x", bits), U32(bits))
	}
	return u.op(VBROADCASTSS, constants[bits])
}

func (u vectorUnit) pick(mask, a, b Op) value {
	if u.lanes == avx2.lanes {
		result := YMM()
		VBLENDVPS(u.inRegister(mask), a, u.inRegister(b), result)
		return value{vector: result}
	}
	const firstPicksSecondOrThird = 0xca
	result := u.op(VMOVUPS, mask)
	VPTERNLOGD(U8(firstPicksSecondOrThird), b, u.inRegister(a), result)
	return value{vector: result}
}

// transpose turns a square of 16 by 16 numbers, four rows and eight columns of the result at a time.
func transpose(dst, src reg.Register) {
	at := func(base reg.Register, row, column int) Mem { return Mem{Base: base, Disp: 4 * (16*row + column)} }
	for row := 0; row < 16; row += 4 {
		for column := 0; column < 16; column += 8 {
			var in [4]Op
			for i := range in {
				r := YMM()
				VBROADCASTF128(at(src, column+i, row), r)
				VINSERTF128(U8(1), at(src, column+i+4, row), r, r)
				in[i] = r
			}
			for half, interleave := range []instruction{VUNPCKLPS, VUNPCKHPS} {
				upper, lower := avx2.op(interleave, in[1], in[0]), avx2.op(interleave, in[3], in[2])
				VMOVUPS(avx2.op(VUNPCKLPD, lower, upper), at(dst, row+2*half, column))
				VMOVUPS(avx2.op(VUNPCKHPD, lower, upper), at(dst, row+2*half+1, column))
			}
		}
	}
}
