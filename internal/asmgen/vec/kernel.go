package vec

import (
	"go/types"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gridpress/gridpress/internal/asmgen/source"
)

// Lanes is the number of 32-bit lanes in the code being generated: 8 or 16.
var Lanes int

const (
	narrowLanes = 8
	wideLanes   = 16

	// activeSet and avx512Set are simd.Active and simd.AVX512.
	activeSet = "github·com∕gridpress∕gridpress∕internal∕simd·Active"
	avx512Set = 2
	// wideLabel starts the label of a kernel's AVX-512 form.
	wideLabel = "avx512"
	// neonSuffix tells a kernel's NEON form from its other forms, until it is translated.
	neonSuffix = "NEON"
)

var (
	// signature is that of the kernel being generated.
	signature *types.Signature
	// kernels lists those that have been defined.
	kernels []kernel
	// onNEON is set while a kernel's NEON form is generated.
	onNEON bool
)

// kernel is a function's Go side.
type kernel struct {
	name, parameters string
	hasNEON          bool
}

// Wide reports whether AVX-512 is being generated.
func Wide() bool { return Lanes == wideLanes }

// Kernel generates a function that runs body in the widest form that is active. If it has a bool parameter named wide,
// its AVX-512 form runs only where that is true.
func Kernel(name, parameters string, body func()) {
	define(name, parameters, func() {
		wide := NewLabel(wideLabel)
		jumpIfWide(wide)
		body()
		leave()

		Lanes = wideLanes
		locals = nil
		Place(wide)
		holdConstants()
		body()
	})
	defineNEON(name, parameters, body)
}

func jumpIfWide(to operand.LabelRef) {
	narrow := NewLabel("narrow")
	choice := parameterNamed("wide")
	if choice != nil && choice.Type() == types.Typ[types.Bool] {
		build.CMPB(Arg("wide"), operand.U8(0))
		build.JEQ(narrow)
	}
	build.CMPB(operand.NewDataAddr(operand.Symbol{Name: activeSet}, 0), operand.U8(avx512Set))
	build.JEQ(to)
	Place(narrow)
}

// NarrowKernel generates a function that has no AVX-512 form.
func NarrowKernel(name, parameters string, body func()) {
	define(name, parameters, body)
	defineNEON(name, parameters, body)
}

// X86Kernel generates a function that has an AVX2 form alone, for work that leans on x86's flags or its bit
// instructions. It may be called only where simd.OnX86 is true.
func X86Kernel(name, parameters string, body func()) {
	define(name, parameters, body)
	kernels = append(kernels, kernel{name: name, parameters: parameters})
}

func define(name, parameters string, body func()) {
	signature = evaluate("func(" + parameters + ")").Type.(*types.Signature)
	build.TEXT(name, 0, source.PlainSignature(signature))
	Lanes = narrowLanes
	locals = nil
	forgetConstants()
	body()
	leave()
}

// defineNEON generates the AVX2 form again, for package neon to translate.
func defineNEON(name, parameters string, body func()) {
	onNEON = true
	define(name+neonSuffix, parameters, body)
	onNEON = false
	kernels = append(kernels, kernel{name: name, parameters: parameters, hasNEON: true})
}

// Narrowly generates part of a kernel with 8 lanes, whichever form it is in. That part takes its constants from
// [InMemory], because the registers that [Const] gives have the form's width.
func Narrowly(body func()) {
	outer := Lanes
	Lanes = narrowLanes
	body()
	Lanes = outer
}

func leave() {
	build.VZEROUPPER()
	build.RET()
}

// parameterNamed returns a parameter of the kernel being generated, or nil.
func parameterNamed(name string) *types.Var {
	for parameter := range signature.Params().Variables() {
		if parameter.Name() == name {
			return parameter
		}
	}
	return nil
}

// Int loads an integer or pointer parameter.
func Int(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

// Base loads where a slice parameter starts.
func Base(name string) reg.Register { return build.Load(build.Param(name).Base(), build.GP64()) }

// Len loads the length of a slice parameter.
func Len(name string) reg.Register { return build.Load(build.Param(name).Len(), build.GP64()) }

// Arg returns the address of a parameter.
func Arg(name string) operand.Mem {
	basic, err := build.Param(name).Resolve()
	check(err)
	return basic.Addr
}

// Global loads the address of a variable of the kernel's package.
func Global(name string) reg.GPVirtual {
	evaluate(name) // A name that the package lacks is better refused here than by the linker.
	return Address(operand.NewDataAddr(operand.Symbol{Name: "·" + name}, 0))
}

// locals points to the present kernel's aligned room on the stack, of which localBytes are given out.
var (
	locals     reg.Register
	localBytes int
)

// Local returns room on the stack that starts a cache line. Go aligns a frame to 8 bytes only, and a load cannot be
// forwarded from a store that crosses a line. The first call must come before any loop.
func Local(size int) operand.Mem {
	const line = 64
	if locals == nil {
		locals = Address(build.AllocLocal(line).Offset(line - 1))
		localBytes = 0
		build.ANDQ(operand.I8(-line), locals)
	}
	size = (size + line - 1) &^ (line - 1)
	build.AllocLocal(size)
	localBytes += size
	return Ptr(locals, localBytes-size)
}
