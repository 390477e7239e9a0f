// Command pyramid generates the AVX2 and AVX-512 kernels of package pyramid. Each mirrors a portable one, which says what it does.
package main

import (
	"fmt"
	"math"
	"slices"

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
	for _, vec.Lanes = range []int{2 * width, width} {
		filter()
		restore()
		quantize()
		classify()
		decode()
	}
	interleave()
	deinterleave()
	dot()
	encode()
	Generate()
}

// define starts the function of that name for the instruction set at hand.
func define(name, signature string) {
	if vec.Wide() {
		TEXT(name+"AVX512", NOSPLIT, signature)
	} else {
		TEXT(name+"AVX2", NOSPLIT, signature)
	}
}

// narrowly generates with vectors of width lanes, as the coder's are on any instruction set.
func narrowly(body func()) {
	defer func(lanes int) { vec.Lanes = lanes }(vec.Lanes)
	vec.Lanes = width
	body()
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

func broadcast(from Op) vec.V { return vec.Do(VBROADCASTSS, from) }

var constants = map[uint32]Mem{}

// constant returns a vector in memory that has those bits in each lane.
func constant(bits uint32) Mem {
	if _, known := constants[bits]; !known {
		constants[bits] = GLOBL(fmt.Sprintf("lanes%08x", bits), RODATA|NOPTR)
		for pair := range width {
			DATA(8*pair, U64(uint64(bits)<<32|uint64(bits)))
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

// stencilSums returns the value of the parameter st around count vectors from src[index] on. Its groups have those
// sizes, and it may end after each of those counts of them.
func stencilSums(st structure, src, index Register, count int, sizes []int, ends ...int) []vec.V {
	centre, summed, tap := GP64(), vec.NewLabel("summed"), 0
	totals, groups := make([]vec.V, count), make([]vec.V, count)
	LEAQ(element(src, index), centre)
	for g, size := range sizes {
		if slices.Contains(ends, g) {
			CMPL(st.field("groups"), Imm(uint64(g)))
			JE(summed)
		}
		for i := range size {
			offset := GP64()
			MOVQ(st.array("offsets").Offset(8*(tap+i)), offset)
			for k, group := range groups {
				if points := element(centre, offset).Offset(4 * vec.Lanes * k); i == 0 {
					groups[k] = vec.Load(points)
				} else {
					VADDPS(points, group, group)
				}
			}
		}
		weight := broadcast(st.array("weights").Offset(4 * g))
		for k, group := range groups {
			if product := vec.Do(VMULPS, weight, group); g == 0 {
				totals[k] = product
			} else {
				VADDPS(product, totals[k], totals[k])
			}
		}
		tap += size
	}
	vec.Place(summed)
	return totals
}

// eachVector runs body for every count vectors that start below n, which is positive.
func eachVector(n Op, count int, body func(index Register)) {
	index, again := GP64(), vec.NewLabel("vector")
	XORQ(index, index)
	vec.Place(again)
	body(index)
	ADDQ(Imm(uint64(count*vec.Lanes)), index)
	CMPQ(index, n)
	JL(again)
}

func finish() {
	VZEROUPPER()
	RET()
}
