package lossy

import (
	"math"

	"github.com/gridpress/gridpress/internal/element"
)

// verdict is how a trial went.
type verdict struct {
	// broken says that the family failed, or a pointwise term could not be repaired.
	broken bool
	// spent is the largest share of a budget that was spent, and guard that of what the guard allows.
	spent, guard float64
}

func (v verdict) use() float64 { return max(v.spent, v.guard) }

func (v verdict) passed() bool { return !v.broken && v.spent <= 1 && v.guard < 1 }

// tryGuarded is try, but halves the step of each level that fails the guard, where the family can.
func (e *Encoder) tryGuarded(s *setting) verdict {
	if !s.family.byLevel || !e.Require.guarded() {
		return e.try(*s)
	}
	s.halvings = make([]int, e.levels)
	for i := range e.byLevel {
		l := &e.byLevel[i]
		for len(l.original) == guardValues && math.Ldexp(s.step, -s.halvings[i]) > l.values.spread()/(guardValues-2) {
			s.halvings[i]++
		}
	}
	for round := 0; ; round++ {
		v := e.try(*s)
		if v.broken || v.guard < 1 || round == mostTrials {
			return v
		}
		for i := range e.byLevel {
			if e.byLevel[i].guardUse() >= 1 {
				s.halvings[i] += 1 + round*round/8
			}
		}
	}
}

// try renders a setting, repairs it, and checks every point of the result.
func (e *Encoder) try(s setting) verdict {
	e.y, e.patches = element.Resize(e.y, len(e.chunk.Data)), e.patches[:0]
	for i := range e.byLevel {
		e.byLevel[i].errors, e.byLevel[i].decoded = errorSums{}, e.byLevel[i].decoded[:0]
	}
	if !s.family.render(e, s) || !e.repairAndCheck(s) {
		return verdict{broken: true}
	}
	var v verdict
	var all errorSums
	for i := range e.byLevel {
		if all.merge(e.byLevel[i].errors); e.Require.guarded() {
			v.guard = max(v.guard, e.byLevel[i].guardUse())
		}
	}
	for _, b := range e.limits.budgets {
		if spent := b.term.sum(all); spent != 0 {
			v.spent = max(v.spent, saturate(spent/b.allowed))
		}
	}
	e.use = v.use()
	for t := range e.Require.terms() {
		if t.kind == gradient && all.max >= t.value*float64(t.stride)*(1-doubt) {
			e.compareGradients(e.y, func(fault) { v.broken = true })
			break
		}
	}
	return v
}
