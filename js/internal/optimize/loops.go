package main

import "slices"

// unit is a loop, or a single segment outside any further loop. Within a list of units all jumps lead forwards, except
// those to the header of a loop around the list.
type unit struct {
	header  *segment
	members []*segment
	body    []unit // of a loop; its first unit is the header alone
}

// needsDispatcher tells whether a loop can be entered elsewhere than at its header.
func (u unit) needsDispatcher() bool {
	return slices.ContainsFunc(u.members, func(s *segment) bool { return s.dispatched && s != u.header })
}

// arrange orders segments as units. first is where they are entered, and jumps to it are left to the caller if inLoop.
func arrange(segments []*segment, first *segment, inLoop bool) []unit {
	within := map[*segment]bool{}
	for _, s := range segments {
		within[s] = true
	}
	within[first] = !inLoop

	search := cycleSearch{within: within, reached: map[*segment]int{}}
	search.visit(first)
	// The dispatcher may enter segments that no jump reaches.
	for _, s := range segments {
		if s.dispatched && search.reached[s] == 0 {
			search.visit(s)
		}
	}
	// A component is found only after all that it leads to, so the order is the reverse.
	slices.Reverse(search.components)
	var units []unit
	for _, members := range search.components {
		units = append(units, unitOf(members, segments, within))
	}
	return units
}

func unitOf(members, all []*segment, within map[*segment]bool) unit {
	u := unit{header: members[0], members: members}
	jumpsToItself := slices.ContainsFunc(u.header.steps, func(s step) bool { return s.target == u.header })
	if len(members) == 1 && (!jumpsToItself || !within[u.header]) {
		return u
	}
	// A jump into the middle of a loop goes through its dispatcher, as the resuming of a goroutine does.
	for _, s := range all {
		if slices.Contains(members, s) {
			continue
		}
		for _, step := range s.steps {
			if step.target != nil && step.target != u.header && slices.Contains(members, step.target) {
				step.target.dispatched = true
			}
		}
	}
	u.body = arrange(members, u.header, true)
	return u
}

// cycleSearch finds the strongly connected components of the jumps, by Tarjan's algorithm.
type cycleSearch struct {
	within     map[*segment]bool // the segments that jumps are followed to
	reached    map[*segment]int  // when each was reached, counted from 1
	open       []*segment        // those that are reached but in no component yet
	components [][]*segment      // each starts with the member that was reached first
}

// visit returns the earliest time at which an open segment that s leads to was reached.
func (c *cycleSearch) visit(s *segment) int {
	earliest := len(c.reached) + 1
	c.reached[s] = earliest
	start := len(c.open)
	c.open = append(c.open, s)
	// The last jump is followed last, which places its target next and so needs no branch.
	for _, step := range s.steps {
		switch {
		case !c.within[step.target]:
		case c.reached[step.target] == 0:
			earliest = min(earliest, c.visit(step.target))
		case slices.Contains(c.open, step.target):
			earliest = min(earliest, c.reached[step.target])
		}
	}
	if earliest == c.reached[s] {
		c.components = append(c.components, slices.Clone(c.open[start:]))
		c.open = c.open[:start]
	}
	return earliest
}
