package main

import (
	"slices"
	"strings"
)

// A panic or a fatal error becomes a WebAssembly trap, which saves the code that prepares each one. The decoder
// recovers from none, and its host starts a new instance after a trap.

var (
	trapStep = step{instruction: instruction{opcode: opUnreachable, encoded: []byte{opUnreachable}}}
	// trapIfStep takes a condition from the stack.
	trapIfStep = step{instruction: instruction{opcode: opBrIf, encoded: []byte{opIf, noResult, opUnreachable, opEnd}}}
)

func (s step) isTrap() bool {
	return s.target == nil && len(s.encoded) == 1 && s.opcode == opUnreachable
}

// panics tells the runtime's functions that start a panic or end the program. Lacking a return is not enough to tell
// them by: mcall, for one, comes back by resuming its caller.
func (f function) panics() bool {
	name, inRuntime := strings.CutPrefix(f.name, "runtime.")
	if !inRuntime {
		return false
	}
	returns := slices.ContainsFunc(f.code, func(i instruction) bool { return i.opcode == opReturn })
	return name == "sigpanic" || name == "throw" || name == "fatal" ||
		(strings.Contains(strings.ToLower(name), "panic") && !returns)
}

// endWithTrap replaces the straight code that the segment ends with, which leads up to a panic.
func (s *segment) endWithTrap() {
	for len(s.steps) > 0 && s.steps[len(s.steps)-1].isStraight() {
		s.drop(1)
	}
	s.steps = append(s.steps, trapStep)
}

// isStraight tells a step after which the next one always runs, unless the goroutine is unwound.
func (s step) isStraight() bool {
	changesFlow := s.opcode <= opReturn
	return s.target == nil && !changesFlow
}

// trapEarly moves each trap ahead of the jumps to it, and ahead of the printing that explains a fatal error.
func (g graph) trapEarly(functions []function) {
	for changed := true; changed; {
		changed = false
		for _, s := range slices.Backward(g.segments) {
			for at, step := range s.steps {
				if step.target == nil || !step.target.steps[0].isTrap() {
					continue
				}
				changed = true
				s.steps[at] = trapStep
				if step.conditional {
					s.steps[at] = trapIfStep
				}
			}
			if s.onlyPrintsAndTraps(functions) {
				changed = true
				s.steps = []step{trapStep}
			}
		}
	}
	// Nothing is resumed after a call that is gone.
	for index, s := range g.segments[1:] {
		s.dispatched = s.dispatched && slices.ContainsFunc(g.segments[index].steps, step.isUnwinding)
	}
}

func (s *segment) onlyPrintsAndTraps(functions []function) bool {
	last := len(s.steps) - 1
	if last == 0 || !s.steps[last].isTrap() {
		return false
	}
	for _, step := range s.steps[:last] {
		callsOther := step.opcode == opCallIndirect ||
			(step.opcode == opCall && !strings.HasPrefix(functions[step.operand].name, "runtime.print"))
		if callsOther || (!step.isStraight() && !step.isUnwinding()) {
			return false
		}
	}
	return true
}
