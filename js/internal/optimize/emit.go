package main

import "slices"

// emitter writes a function's body with direct branches.
type emitter struct {
	graph
	code []byte
	// labels has an entry for each open block or loop: the unit that a branch to it enters, or nil.
	labels []label
}

type label struct {
	unit   *unit
	isLoop bool // whether this is the loop itself, seen from inside, rather than a block that ends ahead of the unit
}

func emit(g graph) []byte {
	e := emitter{graph: g, code: g.prologue}
	e.units(arrange(g.segments, g.segments[0], false), nil)
	return append(e.code, opUnreachable, opEnd)
}

// units writes the body of a loop, or of the function if loop is nil. Each unit that is branched to starts where a
// block ends, and all those blocks open at the top.
func (e *emitter) units(units []unit, loop *unit) {
	dispatches := loop == nil || loop.needsDispatcher()
	labelled := branchTargets(units, dispatches)
	for i := range slices.Backward(units) {
		if labelled[i] {
			e.open(opBlock, label{unit: &units[i]})
		}
	}
	if dispatches {
		e.dispatcher(units, loop)
	}
	for i := range units {
		if labelled[i] {
			e.close()
		}
		var next *unit
		if i+1 < len(units) {
			next = &units[i+1]
		}
		if units[i].body == nil {
			e.segment(units[i].header, next)
			continue
		}
		e.open(opLoop, label{unit: &units[i], isLoop: true})
		e.units(units[i].body, &units[i])
		e.close()
	}
}

// branchTargets tells which units need a label: all but those that are only run into from the segment before.
func branchTargets(units []unit, dispatches bool) []bool {
	placeOf := map[*segment]int{}
	for i, u := range units {
		for _, s := range u.members {
			placeOf[s] = i
		}
	}
	labelled := make([]bool, len(units))
	labelled[0] = dispatches
	for i, u := range units {
		for _, s := range u.members {
			labelled[i] = labelled[i] || (dispatches && s.dispatched)
			for at, step := range s.steps {
				place, found := placeOf[step.target]
				runsInto := u.body == nil && at == len(s.steps)-1 && place == i+1
				if found && place > i && !runsInto {
					labelled[place] = true
				}
			}
		}
	}
	return labelled
}

// dispatcher branches to the unit that holds the segment of pcLocal, or else to the first unit.
func (e *emitter) dispatcher(units []unit, loop *unit) {
	depths := map[*segment]int{}
	for i := range units {
		for _, s := range units[i].members {
			if s.dispatched {
				depths[s] = e.depthOf(func(l label) bool { return l.unit == &units[i] })
			}
		}
	}
	firstPC := -1
	var table []int
	needed := 0
	for pc, s := range e.byPC {
		depth, found := depths[s]
		switch {
		case found && firstPC < 0:
			firstPC = pc
			fallthrough
		case found:
			table = append(table, depth)
			needed = len(table)
		case firstPC >= 0:
			// This counter never arrives, and a repeat gzips best.
			table = append(table, table[len(table)-1])
		}
	}
	e.code = append(e.code, opLocalGet, pcLocal)
	if loop != nil {
		e.code = append(appendSigned(append(e.code, opI32Const), firstPC), opI32Sub)
	}
	e.code = appendNumber(append(e.code, opBrTable), needed)
	for _, depth := range table[:needed] {
		e.code = appendNumber(e.code, depth)
	}
	e.code = append(e.code, 0)
}

// segment writes a segment that the unit next follows, unless that is nil.
func (e *emitter) segment(s *segment, next *unit) {
	for at, step := range s.steps {
		switch {
		case step.target != nil && at == len(s.steps)-1 && next != nil && slices.Contains(next.members, step.target):
			e.prepareEntry(step.target, next)
		case step.target != nil:
			e.jump(step)
		case step.depthChange() > 0:
			e.labels = append(e.labels, label{})
			e.code = append(e.code, step.encoded...)
		case step.depthChange() < 0:
			e.close()
		default:
			e.code = append(e.code, step.encoded...)
		}
	}
}

func (e *emitter) jump(s step) {
	depth := e.depthOf(func(l label) bool {
		if l.isLoop {
			return l.unit.header == s.target
		}
		return l.unit != nil && slices.Contains(l.unit.members, s.target)
	})
	e.prepareEntry(s.target, e.labels[len(e.labels)-1-depth].unit)
	opcode := byte(opBr)
	if s.conditional {
		opcode = opBrIf
	}
	e.code = appendNumber(append(e.code, opcode), depth)
}

// prepareEntry tells the dispatcher of the unit that is about to be entered, if it has one, where to go.
func (e *emitter) prepareEntry(target *segment, entered *unit) {
	if !entered.needsDispatcher() {
		return
	}
	// A counter of 0 lies outside the table, or else belongs to the header.
	pc := 0
	if target != entered.header {
		pc = target.pc
	}
	e.code = append(appendSigned(append(e.code, opI32Const), pc), opLocalSet, pcLocal)
}

// depthOf returns the operand of a branch to the innermost label that matches.
func (e *emitter) depthOf(matches func(label) bool) int {
	for i, l := range slices.Backward(e.labels) {
		if matches(l) {
			return len(e.labels) - 1 - i
		}
	}
	panic("a jump has no label")
}

func (e *emitter) open(opcode byte, l label) {
	e.labels = append(e.labels, l)
	e.code = append(e.code, opcode, noResult)
}

func (e *emitter) close() {
	e.labels = e.labels[:len(e.labels)-1]
	e.code = append(e.code, opEnd)
}
