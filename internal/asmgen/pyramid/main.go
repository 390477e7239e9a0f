// Command pyramid generates the AVX2 kernels of package pyramid. Each mirrors a portable one, which says what it does.
package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/gridpress/gridpress/internal/asmgen/vec"
)

// The structures that the kernels share with package pyramid.
const (
	stencilType   = "*struct{offsets [22]int; weights [7]float32; groups int32}"
	filteringType = "*struct{dst, addend, src []float32; at, addendStride, srcStride, rows, cols int}"
	stripType     = "*struct{residuals, activity, misses, sizes []float32; at, n, batch int; step, tolerance, gain float32}"
	tokensType    = "*struct{values, runs []int32; count, ran, skip int}"
	lanesType     = "*struct{states [32]uint32; tables [32]uint8; words []uint16; next, turn, turns, skip int}"
)

const width = 8

func main() {
	ConstraintExpr("!noasm")
	vec.Lanes = width
	filter()
	interleave()
	deinterleave()
	restore()
	quantize()
	dot()
	classify()
	encode()
	decode()
	Generate()
}

// structure is a parameter that points to a struct.
type structure struct{ gotypes.Component }

func structureParam(name string) structure { return structure{Dereference(Param(name))} }

func address(c gotypes.Component) Mem {
	resolved, err := c.Resolve()
	if err != nil {
		panic(err)
	}
	return resolved.Addr
}

func (s structure) field(name string) Mem { return address(s.Field(name)) }

func (s structure) array(name string) Mem { return address(s.Field(name).Index(0)) }

func (s structure) load(name string) Register { return Load(s.Field(name), GP64()) }

func (s structure) slice(name string) Register { return Load(s.Field(name).Base(), GP64()) }

// sliceAt returns the address of a slice's element whose index is the field at.
func (s structure) sliceAt(name string) Register {
	pointer := s.slice(name)
	LEAQ(element(pointer, s.load("at")), pointer)
	return pointer
}

func element(base, index Register) Mem { return Mem{Base: base, Index: index, Scale: 4} }

func broadcast(from Op) VecVirtual {
	v := YMM()
	VBROADCASTSS(from, v)
	return v
}

var constants = map[uint32]Mem{}

// constant returns a vector in memory that has those bits in each lane.
func constant(bits uint32) Mem {
	if _, known := constants[bits]; !known {
		constants[bits] = GLOBL(fmt.Sprintf("lanes%08x", bits), RODATA|NOPTR)
		for lane := range width / 2 {
			DATA(8*lane, U64(uint64(bits)<<32|uint64(bits)))
		}
	}
	return constants[bits]
}

func number(x float32) Mem { return constant(math.Float32bits(x)) }

func global(name string) Register {
	pointer := GP64()
	LEAQ(NewDataAddr(Symbol{Name: "·" + name}, 0), pointer)
	return pointer
}

// stencilSum returns the value of the parameter st around src[index]. Its groups have those sizes, and it may end
// after each of those counts.
func stencilSum(st structure, src, index Register, sizes []int, ends ...int) VecVirtual {
	centre, total, tap := GP64(), YMM(), 0
	LEAQ(element(src, index), centre)
	for g, size := range sizes {
		for _, end := range ends {
			if g == end {
				CMPL(st.field("groups"), Imm(uint64(end)))
				JE(LabelRef("summed"))
			}
		}
		group, offset := YMM(), GP64()
		for i := range size {
			MOVQ(st.array("offsets").Offset(8*tap), offset)
			if tap++; i == 0 {
				VMOVUPS(element(centre, offset), group)
			} else {
				VADDPS(element(centre, offset), group, group)
			}
		}
		if weight := broadcast(st.array("weights").Offset(4 * g)); g == 0 {
			VMULPS(weight, group, total)
		} else {
			VMULPS(weight, group, group)
			VADDPS(group, total, total)
		}
	}
	Label("summed")
	return total
}

// eachVector runs body for every vector that starts below n, which is positive.
func eachVector(n Op, body func(index Register)) {
	index := GP64()
	XORQ(index, index)
	Label("vector")
	body(index)
	ADDQ(Imm(width), index)
	CMPQ(index, n)
	JL(LabelRef("vector"))
}

func finish() {
	VZEROUPPER()
	RET()
}
