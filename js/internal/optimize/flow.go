package main

import (
	"log"
	"slices"
)

// Go's assembler (cmd/internal/obj/wasm) lays out a function of n+1 segments like this:
//
//	block                 only if the function calls: a branch to it returns 1, and so unwinds the goroutine
//	loop                  only if it jumps: a jump sets pcLocal and branches to it
//	block ... block       n+1 of them
//	local.get pcLocal
//	br_table              gives the segment for each program counter
//	end  segment 0  end  segment 1 ... end  segment n
//
// The caller sets pcLocal, which is the function's one parameter: to 0 for a call, and otherwise to resume a goroutine.
// No other local is then live, because Go keeps values on its own stack across calls.
const pcLocal = 0

// graph is a function's segments, and the ways between them.
type graph struct {
	prologue []byte // the declarations of locals, and the code ahead of the dispatcher
	segments []*segment
	byPC     []*segment // the dispatcher's table
}

// segment is straight code that is entered only at its start.
type segment struct {
	pc         int // a program counter that selects it
	steps      []step
	dispatched bool // whether it may be entered by its program counter, rather than by a branch
}

// step is a jump, or else an instruction that is copied.
type step struct {
	instruction
	target      *segment
	conditional bool // whether the jump takes a condition from the stack
}

// unwindStep returns 1 if a call did. It is longer than Go's branch, but has the same bytes everywhere, and so gzips
// to less.
var unwindStep = step{instruction: instruction{
	opcode: opBrIf, operand: -1, encoded: []byte{opIf, noResult, opI32Const, 1, opReturn, opEnd},
}}

// readFlow takes a function apart. It reports false for one without a dispatcher.
func readFlow(f function, functions []function) (graph, bool) {
	at := slices.IndexFunc(f.code, func(i instruction) bool { return i.opcode == opBrTable })
	if at < 1 || !f.code[at-1].is(opLocalGet, pcLocal) {
		return graph{}, false
	}
	dispatcher := f.code[at]
	g := graph{prologue: slices.Clone(f.locals), segments: make([]*segment, dispatcher.operand+1)}
	for i := range g.segments {
		g.segments[i] = new(segment)
	}
	for pc, index := range append(dispatcher.labels, dispatcher.operand) {
		g.segments[index].pc = pc
		g.byPC = append(g.byPC, g.segments[index])
	}
	g.segments[0].dispatched = true

	r := flowReader{graph: g, name: f.name, functions: functions, code: f.code[at+2:]}
	for _, i := range f.code[:at-1] {
		if i.depthChange() == 0 {
			g.prologue = append(g.prologue, i.encoded...)
		}
		r.hasLoop = r.hasLoop || i.opcode == opLoop
	}
	for index := range g.segments {
		r.readSegment(index)
	}
	g.trapEarly(functions)
	return g, true
}

type flowReader struct {
	graph
	name      string
	functions []function
	code      []instruction // what is still to be read
	hasLoop   bool
}

func (r *flowReader) readSegment(index int) {
	s := r.segments[index]
	blocksAround := len(r.segments) - 1 - index
	for depth := 0; ; {
		i := r.code[0]
		r.code = r.code[1:]
		depth += i.depthChange()
		switch {
		case depth < 0:
			r.finish(index)
			return
		case (i.opcode == opBr || i.opcode == opBrIf) && i.operand >= depth:
			r.readBranch(s, i, i.operand-depth-blocksAround)
		case i.opcode == opBrTable:
			log.Fatalf("%s has a second br_table", r.name)
		case i.opcode == opEnd:
			s.close(i)
		default:
			s.steps = append(s.steps, step{instruction: i})
		}
	}
}

// readBranch reads a branch out of a segment, to the label that lies so far outside all segments.
func (r *flowReader) readBranch(s *segment, branch instruction, label int) {
	isToLoop := r.hasLoop && label == 0
	switch {
	case isToLoop && branch.opcode == opBr && s.endsWith(opI32Const, opLocalSet):
		pc := s.drop(2)[0].operand
		s.steps = append(s.steps, step{target: r.byPC[min(pc, len(r.byPC)-1)]})
	case !isToLoop && label >= 0 && branch.opcode == opBrIf:
		r.readUnwinding(s)
	default:
		log.Fatalf("%s has a branch that is neither a jump nor an unwinding", r.name)
	}
}

// readUnwinding reads the test of a call's result, which follows the reloading of the stack pointer.
func (r *flowReader) readUnwinding(s *segment) {
	if s.endsWith(opCall, opGlobalGet, opLocalSet) && r.functions[s.steps[len(s.steps)-3].operand].panics() {
		s.endWithTrap()
	} else {
		s.steps = append(s.steps, unwindStep)
	}
}

// close ends a block inside a segment. An `if` that holds only a jump becomes a conditional jump.
func (s *segment) close(end instruction) {
	count := len(s.steps)
	if count >= 2 && s.steps[count-2].is(opIf, noResult) && s.steps[count-1].leavesByJump() {
		target := s.drop(2)[1].target
		s.steps = append(s.steps, step{target: target, conditional: true})
	} else {
		s.steps = append(s.steps, step{instruction: end})
	}
}

// finish turns running off the end of a segment into a jump, so that segments can be put in any order.
func (r *flowReader) finish(index int) {
	s := r.segments[index]
	var last step
	if len(s.steps) > 0 {
		last = s.steps[len(s.steps)-1]
	}
	switch {
	case last.leavesByJump() || last.opcode == opReturn || last.isTrap():
	case index == len(r.segments)-1:
		s.steps = append(s.steps, trapStep)
	default:
		next := r.segments[index+1]
		next.dispatched = next.dispatched || last.isUnwinding()
		s.steps = append(s.steps, step{target: next})
	}
}

func (s step) isUnwinding() bool { return s.is(unwindStep.opcode, unwindStep.operand) }

func (s step) leavesByJump() bool { return s.target != nil && !s.conditional }

func (s *segment) endsWith(opcodes ...byte) bool {
	last := s.steps[max(0, len(s.steps)-len(opcodes)):]
	return slices.EqualFunc(last, opcodes, func(s step, opcode byte) bool { return s.opcode == opcode })
}

// drop removes the last steps, and returns them.
func (s *segment) drop(count int) []step {
	kept := len(s.steps) - count
	dropped := slices.Clone(s.steps[kept:])
	s.steps = s.steps[:kept]
	return dropped
}
