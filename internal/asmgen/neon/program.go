package neon

import (
	"fmt"
	"slices"
)

// A value is a virtual register.
type value int

// class says which of the processor's two sets of registers a value lives in.
type class int

const (
	general class = iota
	vector
)

// block is the contents of a NEON register.
type block [16]byte

// kind says how an instruction is printed, and whether it may be dropped.
type kind int

const (
	computation kind = iota // has no effect but its results
	effect                  // stores, or sets flags
	move                    // copies uses[0] to results[0]
	selection               // takes the bits of uses[1] where uses[0] has them set, and those of uses[2] elsewhere
	label
	branch // may go to its target
	jump   // always goes to its target, or returns where it has none
)

// instruction is one line of arm64 assembly on values. It has either a text or an encoding.
type instruction struct {
	kind kind
	// text is Go assembly, in which %[n]d stands for the number of the n-th register: results first, then uses.
	text string
	// encoding is a NEON instruction whose registers are 0. They are filled in from the result and the uses.
	encoding      uint32
	results, uses []value
	implied       int    // how many of the last uses the encoding does not name
	target        string // of a label, branch or jump
}

// program is one function.
type program struct {
	code      []instruction
	classes   []class         // of each value
	constants map[value]block // the values that can be loaded again at any place
	pinned    map[value]int   // the values that must be in a certain register
	frame     int             // bytes of stack
	pool      *pool
}

func (p *program) newValue(c class) value {
	p.classes = append(p.classes, c)
	return value(len(p.classes) - 1)
}

// The registers that the allocator may use. Go reserves R18 and those from R26 on, and R25 points to the pool.
var allocatable = map[class][]int{
	general: {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 19, 20, 21, 22, 23, 24},
	vector: {
		0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15,
		16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31,
	},
}

const (
	poolRegister = "R25"
	// linkBytes lie between the stack pointer and a function's own frame; they hold its return address.
	linkBytes = 8
)

// pool holds the constant vectors of a file.
type pool struct{ blocks []block }

// load returns the instruction that puts a constant in a value.
func (p *pool) load(contents block, into value) instruction {
	if contents == (block{}) {
		return instruction{encoding: moviZero, results: []value{into}}
	}
	if !slices.Contains(p.blocks, contents) {
		p.blocks = append(p.blocks, contents)
	}
	offset := len(contents) * slices.Index(p.blocks, contents)
	return instruction{text: fmt.Sprintf("FMOVQ %d(%s), F%%[1]d", offset, poolRegister), results: []value{into}}
}

// element is the size of a vector's elements, as the base-2 logarithm of their bytes.
type element uint32

const (
	byte8 element = iota
	half16
	word32
	double64
)

func (e element) bytes() int { return 1 << e }

func (e element) bits() int { return 8 << e }

// repeated returns a block that has a number in each element.
func repeated(e element, number uint64) block {
	var contents block
	for i := range contents {
		contents[i] = byte(number >> (8 * (i % e.bytes())))
	}
	return contents
}
