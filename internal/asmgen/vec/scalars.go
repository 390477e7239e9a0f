package vec

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// At addresses element i of an array of elements of that size.
func At(base, i reg.Register, size uint8) operand.Mem {
	return operand.Mem{Base: base, Index: i, Scale: size}
}

// Ptr addresses what base points to, plus offset bytes.
func Ptr(base reg.Register, offset int) operand.Mem { return operand.Mem{Base: base, Disp: offset} }

// Address returns a new general register that holds an address.
func Address(of operand.Mem) reg.GPVirtual {
	r := build.GP64()
	build.LEAQ(of, r)
	return r
}

// Zeroed returns a new general register that holds 0.
func Zeroed() reg.GPVirtual {
	r := build.GP64()
	build.XORL(r.As32(), r.As32())
	return r
}

// Copy returns a new general register that holds from.
func Copy(from operand.Op) reg.GPVirtual {
	r := build.GP64()
	build.MOVQ(from, r)
	return r
}

// labels counts the labels that have been made.
var labels int

// NewLabel returns a label whose name is unique.
func NewLabel(name string) operand.LabelRef {
	labels++
	return operand.LabelRef(fmt.Sprintf("%s_%d", name, labels))
}

// Place puts a label here.
func Place(label operand.LabelRef) { build.Label(string(label)) }

// Loop runs body for i = 0, step, ... while i < n.
func Loop(n operand.Op, step int, body func(i reg.Register)) { loop(n, step, true, body) }

// Repeat is Loop where n is known not to be 0.
func Repeat(n operand.Op, step int, body func(i reg.Register)) { loop(n, step, false, body) }

// Each runs body for every vector of a slice parameter.
func Each(slice string, body func(i reg.Register)) { Loop(Len(slice), Lanes, body) }

// Pipeline runs each stage for i = 0, step, ... while i < n, all in one loop. Each stage is lag behind the one before,
// so the stages of one turn do not wait for each other, and the processor can overlap them.
func Pipeline(n reg.Register, step, lag int, stages ...func(i reg.Register)) {
	count := OnStack(n)
	end := OnStack(Address(Ptr(n, lag*(len(stages)-1))))
	Repeat(end, step, func(i reg.Register) {
		for k, stage := range stages {
			next := NewLabel("stage")
			behind := Address(Ptr(i, -k*lag))
			// Without its sign, a place before the first is beyond the last.
			build.CMPQ(behind, count)
			build.JCC(next)
			stage(behind)
			Place(next)
		}
	})
}

// OnStack frees a general register whose value is only compared with.
func OnStack(value reg.Register) operand.Mem {
	place := build.AllocLocal(8)
	build.MOVQ(value, place)
	return place
}

// These start the labels of a loop's first instruction and of its test.
const loopLabel, testLabel = "loop", "test"

func loop(n operand.Op, step int, mayBeEmpty bool, body func(i reg.Register)) {
	i := Zeroed()
	again, test := NewLabel(loopLabel), NewLabel(testLabel)
	if mayBeEmpty {
		build.JMP(test)
	}
	Place(again)
	body(i)
	build.ADDQ(operand.I32(step), i)
	Place(test)
	build.CMPQ(i, n)
	build.JLT(again)
}
