package lossy

import (
	"math"

	"github.com/gridpress/gridpress/lossy/internal/tile"
)

const (
	// A family gives up where more than one point in patchShare would be stored as it is.
	patchShare = 8
	// mostRefinements is how often the step is halved for a point that breaks a term, before it is kept as it is.
	mostRefinements = 12
)

// repairAndCheck mends the points of e.y that break a pointwise rule, sums up the errors of each level, and reports
// whether every rule then holds.
func (e *Encoder) repairAndCheck(s setting) bool {
	guarded, faults := e.Require.guarded(), 0
	count := func(fault) { faults++ }
	mend := func(f fault) {
		if faults++; s.family.appendBase != nil || f.clause == nil || !e.refine(f, s.step) {
			e.keep(f.index)
		}
	}
	for at := range e.spans() {
		l, x := &e.byLevel[at.level], e.original(at)
		if guarded && len(l.original) < guardValues {
			// Only a level that stays as it is keeps all its values whatever other chunks hold.
			for index := at.start; index < at.start+at.n; index++ {
				e.keep(index)
			}
		}
		y := e.decoded(e.y, at)
		errors := e.compare(&e.rules, at, x, y, e.y, mend)
		if faults > 0 {
			faults, y = 0, e.decoded(e.y, at)
			errors = e.compare(&e.rules, at, x, y, e.y, count)
		}
		if s.family.appendBase == nil || e.fixed {
			e.patches = e.patches[:0]
		}
		if faults > 0 || len(e.patches) > e.n/patchShare {
			return false
		}
		if l.errors.merge(errors); guarded {
			l.decoded.add(y, x, guardValues)
		}
	}
	return true
}

// patch is a point that keeps its original value in place of found.
type patch struct {
	index int
	found uint64
}

// keep gives a point its original value, which the repair layer then stores.
func (e *Encoder) keep(index int) {
	if found := e.word(e.y, index); found != e.word(e.chunk.Data, index) {
		at := span{start: index, n: 1}
		copy(e.bytes(e.y, at), e.bytes(e.chunk.Data, at))
		e.patches = append(e.patches, patch{index, found})
	}
}

// refine looks for a value that holds at a point and that other points will share, so that it is cheap to store:
// the limit that was passed, or the nearest on a finer grid.
func (e *Encoder) refine(f fault, step float64) bool {
	var room [8]byte
	stored := room[:e.chunk.Type.Size()]
	holds := func(candidate float64) bool {
		y := [1]float64{candidate}
		tile.Narrow(stored, y[:], e.chunk.Type, tile.Identity)
		tile.Widen(y[:], stored, e.chunk.Type)
		if !finite(y[0]) || e.rules.broken(e.rules.clauses, f.x, y[0]) != nil {
			return false
		}
		copy(e.bytes(e.y, span{start: f.index, n: 1}), stored)
		return true
	}
	if t := f.clause[0]; t.kind.namesValue() && math.Abs(t.value-f.x) <= math.Abs(f.y-f.x) && holds(t.value) {
		return true
	}
	for range mostRefinements {
		if step /= 2; holds(math.RoundToEven(f.x/step) * step) {
			return true
		}
	}
	return false
}
