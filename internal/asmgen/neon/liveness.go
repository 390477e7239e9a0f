package neon

import (
	"maps"
	"slices"
)

// set is a set of values.
type set map[value]bool

// walkBack calls visit for each instruction from the last to the first, with the values that are live after it. An
// instruction that is not needed keeps nothing alive.
func (p *program) walkBack(visit func(i *instruction, live set)) {
	atLabel := map[string]set{}
	pass := func(visit func(i *instruction, live set)) (changed bool) {
		live := set{}
		for n := len(p.code) - 1; n >= 0; n-- {
			i := &p.code[n]
			switch i.kind {
			case label:
				changed = changed || len(live) != len(atLabel[i.target])
				atLabel[i.target] = maps.Clone(live)
			case jump:
				clear(live)
				maps.Copy(live, atLabel[i.target])
			case branch:
				maps.Copy(live, atLabel[i.target])
			}
			visit(i, live)
			if !i.needed(live) {
				continue
			}
			for _, result := range i.results {
				delete(live, result)
			}
			for _, use := range i.uses {
				live[use] = true
			}
		}
		return changed
	}
	for changed := true; changed; {
		changed = pass(func(*instruction, set) {})
	}
	pass(visit)
}

// needed reports whether an instruction has an effect, or a result that is live after it.
func (i *instruction) needed(live set) bool {
	return len(i.results) == 0 || slices.ContainsFunc(i.results, func(result value) bool { return live[result] })
}

// dropUnneeded removes the instructions whose results are never used, and the copies of a value to itself.
func (p *program) dropUnneeded() {
	var kept []instruction
	p.walkBack(func(i *instruction, live set) {
		if i.needed(live) && (i.kind != move || i.results[0] != i.uses[0]) {
			kept = append(kept, *i)
		}
	})
	slices.Reverse(kept)
	p.code = kept
}

// conflicts returns, for each value, the values that cannot share its register.
func (p *program) conflicts() []set {
	graph := make([]set, len(p.classes))
	for v := range graph {
		graph[v] = set{}
	}
	connect := func(a, b value) {
		if a != b && p.classes[a] == p.classes[b] {
			graph[a][b], graph[b][a] = true, true
		}
	}
	p.walkBack(func(i *instruction, live set) {
		for _, result := range i.results {
			connect(result, i.results[0])
			for other := range live {
				// The two sides of a copy are equal, so they may share a register.
				if i.kind != move || other != i.uses[0] {
					connect(result, other)
				}
			}
		}
	})
	return graph
}

// frequencies returns a guess at how often each instruction runs, from how many loops are around it.
func (p *program) frequencies() []float64 {
	const turnsOfALoop = 8
	frequency := slices.Repeat([]float64{1}, len(p.code))
	labels := map[string]int{}
	for n, i := range p.code {
		if i.kind == label {
			labels[i.target] = n
			continue
		}
		start, goesBack := labels[i.target]
		for inside := start; goesBack && inside <= n; inside++ {
			frequency[inside] *= turnsOfALoop
		}
	}
	return frequency
}
