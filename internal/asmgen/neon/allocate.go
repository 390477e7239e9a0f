package neon

import (
	"cmp"
	"fmt"
	"log"
	"math"
	"slices"
)

// allocate returns the register of each value, by the method of Chaitin and Briggs. Values that find none move to the
// stack, or are loaded again if they are constants, and the colouring is tried anew.
func (p *program) allocate() []int {
	p.dropUnneeded()
	p.coalesce()
	// The values from here on are made by spilling, and live for one instruction.
	firstBrief := value(len(p.classes))
	for {
		p.dropUnneeded()
		registers, failed := p.colour(firstBrief)
		if len(failed) == 0 {
			return registers
		}
		for _, v := range failed {
			if v >= firstBrief {
				log.Fatal("NEON: a kernel needs more registers than spilling frees")
			}
			p.spill(v)
		}
	}
}

// coalesce merges the two sides of each copy where they do not conflict, starting with the copies that run most often.
func (p *program) coalesce() {
	graph, frequency := p.conflicts(), p.frequencies()
	var copies []int
	for n, i := range p.code {
		if i.kind == move {
			copies = append(copies, n)
		}
	}
	slices.SortStableFunc(copies, func(a, b int) int { return cmp.Compare(frequency[b], frequency[a]) })

	merged := map[value]value{}
	find := func(v value) value {
		for next, found := merged[v]; found; next, found = merged[v] {
			v = next
		}
		return v
	}
	for _, n := range copies {
		kept, gone := find(p.code[n].results[0]), find(p.code[n].uses[0])
		_, isConstant := p.constants[gone]
		_, isPinned := p.pinned[gone]
		if kept == gone || graph[kept][gone] || isConstant || isPinned {
			continue
		}
		merged[gone] = kept
		for other := range graph[gone] {
			graph[kept][other], graph[other][kept] = true, true
		}
	}
	for n := range p.code {
		p.code[n].rename(find)
	}
}

func (i *instruction) rename(to func(value) value) {
	i.results, i.uses = slices.Clone(i.results), slices.Clone(i.uses)
	for _, values := range [][]value{i.results, i.uses} {
		for k, v := range values {
			values[k] = to(v)
		}
	}
}

// spillCosts returns how many loads and stores it would take to keep each value out of the registers.
func (p *program) spillCosts(firstBrief value) []float64 {
	costs, frequency := make([]float64, len(p.classes)), p.frequencies()
	for n, i := range p.code {
		for _, v := range slices.Concat(i.results, i.uses) {
			costs[v] += frequency[n]
			if v >= firstBrief {
				costs[v] = math.Inf(1)
			}
		}
	}
	return costs
}

// colouringOrder takes from the graph, again and again, the values that surely find a register. Where there is none, it
// takes the value that is cheapest to spill for its conflicts. Colouring then goes the opposite way.
func (p *program) colouringOrder(graph []set, costs []float64) []value {
	var order, left []value
	degrees := make([]int, len(graph))
	for v := range value(len(graph)) {
		degrees[v] = len(graph[v])
		_, isPinned := p.pinned[v]
		if costs[v] > 0 && !isPinned {
			left = append(left, v)
		}
	}
	take := func(v value) {
		order = append(order, v)
		for other := range graph[v] {
			degrees[other]--
		}
	}
	for len(left) > 0 {
		before := len(left)
		left = slices.DeleteFunc(left, func(v value) bool {
			easy := degrees[v] < len(allocatable[p.classes[v]])
			if easy {
				take(v)
			}
			return easy
		})
		if len(left) == before {
			cheapest := slices.MinFunc(left, func(a, b value) int {
				return cmp.Compare(costs[a]/float64(degrees[a]), costs[b]/float64(degrees[b]))
			})
			take(cheapest)
			left = slices.DeleteFunc(left, func(v value) bool { return v == cheapest })
		}
	}
	slices.Reverse(order)
	return order
}

func (p *program) colour(firstBrief value) (registers []int, failed []value) {
	const none = -1
	graph := p.conflicts()
	registers = slices.Repeat([]int{none}, len(graph))
	for v, register := range p.pinned {
		registers[v] = register
	}
	// A copy or a selection is shorter where its result has the register of a source.
	partners := map[value][]value{}
	for _, i := range p.code {
		for _, use := range i.uses {
			if i.kind == move || i.kind == selection {
				partners[use] = append(partners[use], i.results[0])
				partners[i.results[0]] = append(partners[i.results[0]], use)
			}
		}
	}
	for _, v := range p.colouringOrder(graph, p.spillCosts(firstBrief)) {
		taken := map[int]bool{none: true}
		for other := range graph[v] {
			taken[registers[other]] = true
		}
		var choices []int
		for _, partner := range partners[v] {
			choices = append(choices, registers[partner])
		}
		choices = append(choices, allocatable[p.classes[v]]...)
		free := slices.IndexFunc(choices, func(register int) bool { return !taken[register] })
		if free < 0 {
			failed = append(failed, v)
		} else {
			registers[v] = choices[free]
		}
	}
	return registers, failed
}

// spill gives a value a new, brief one at each instruction that has it, which is loaded before and stored after.
func (p *program) spill(spilled value) {
	contents, isConstant := p.constants[spilled]
	var load, store string
	if !isConstant {
		const slotBytes = 16
		at := (linkBytes + p.frame + slotBytes - 1) &^ (slotBytes - 1)
		p.frame = at + slotBytes - linkBytes
		mnemonic, register := "FMOVQ", "F%[1]d"
		if p.classes[spilled] == general {
			mnemonic, register = "MOVD", "R%[1]d"
		}
		load = fmt.Sprintf("%s %d(RSP), %s", mnemonic, at, register)
		store = fmt.Sprintf("%s %s, %d(RSP)", mnemonic, register, at)
	}
	var code []instruction
	for _, i := range p.code {
		reads, writes := slices.Contains(i.uses, spilled), slices.Contains(i.results, spilled)
		if !reads && !writes {
			code = append(code, i)
			continue
		}
		brief := p.newValue(p.classes[spilled])
		if isConstant {
			p.constants[brief] = contents
		}
		i.rename(func(v value) value {
			if v == spilled {
				return brief
			}
			return v
		})
		if reads {
			code = append(code, instruction{text: load, results: []value{brief}})
		}
		code = append(code, i)
		if writes && !isConstant {
			code = append(code, instruction{kind: effect, text: store, uses: []value{brief}})
		}
	}
	p.code = code
}
