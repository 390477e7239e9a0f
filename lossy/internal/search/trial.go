package search

import (
	"math"
	"slices"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/lossy/internal/check"
	"github.com/gridpress/gridpress/lossy/internal/families"
	"github.com/gridpress/gridpress/lossy/internal/finite"
	"github.com/gridpress/gridpress/lossy/internal/requirement"
)

// verdict is how a trial went.
type verdict struct {
	// broken says that the family failed, or that a point could not be repaired. No other step is then tried.
	broken bool
	// spent is the largest share of a budget that was spent.
	spent float64
	// guard is the largest share that a level used of what the guard allows.
	guard float64
}

func (v verdict) use() float64 { return max(v.spent, v.guard) }

func (v verdict) passed() bool { return !v.broken && v.spent <= 1 && v.guard < 1 }

// guardUse returns how much a level has used of what the guard allows. Too few values count as twice too much.
func guardUse(l *check.Level) float64 {
	if l.LostValues() {
		return max(2, l.ErrorOverStd()/check.GuardShare)
	}
	return l.ErrorOverStd() / (check.GuardShare * families.Margin)
}

// tryGuarded is try, but it halves the step of each level that fails the guard, where the family allows that.
// It returns the setting with those halvings.
func (e *Encoder) tryGuarded(s families.Setting) (families.Setting, verdict) {
	b := &e.block
	if !s.Family.Traits().StepByLevel || !b.Guarded() {
		return s, e.try(s)
	}
	s.Halvings = make([]int, len(b.Levels))
	for i := range b.Levels {
		// A wider step than this cannot leave the level enough distinct values.
		widest := b.Levels[i].Values.Range() / (check.GuardValues - 2)
		for !b.Levels[i].HasFewValues() && math.Ldexp(s.Step, -s.Halvings[i]) > widest {
			s.Halvings[i]++
		}
	}
	for round := 0; ; round++ {
		v := e.try(s)
		if v.broken || v.guard < 1 || round == mostTrials {
			return s, v
		}
		for i := range b.Levels {
			if guardUse(&b.Levels[i]) >= 1 {
				// Later rounds halve more often, so that they reach even a level whose values span many decades.
				s.Halvings[i] += 1 + round*round/8
			}
		}
	}
}

// try renders a setting, repairs it, and checks every point of the result, which it leaves in e.last.
func (e *Encoder) try(s families.Setting) verdict {
	b := &e.block
	e.last.Setting = s
	e.last.decoded = element.Resize(e.last.decoded, len(b.Chunk.Data))
	e.repairs.Reset()
	for i := range b.Levels {
		b.Levels[i].ForgetDecoded()
	}
	if !s.Family.Render(b, s, e.last.decoded) || !e.repairAndCheck() {
		return verdict{broken: true}
	}

	var v verdict
	var errors check.Errors
	for i := range b.Levels {
		errors.Merge(b.Levels[i].Errors)
		if b.Guarded() {
			v.guard = max(v.guard, guardUse(&b.Levels[i]))
		}
	}
	for _, budget := range b.Limits.Budgets {
		if spent := errors.Spent(budget.Term); spent != 0 {
			v.spent = max(v.spent, finite.Clamp(spent/budget.Allowed))
		}
	}
	e.last.use = v.use()
	falls := func(axis int) bool { return !b.KeepsOrder(e.last.decoded, axis) }
	v.broken = !e.gradientsHold(errors.Max) || slices.ContainsFunc(b.OrderedAxes, falls)
	return v
}

// gradientsHold visits the points only where the largest error is enough to break a gradient term.
func (e *Encoder) gradientsHold(maxError float64) bool {
	for t := range e.block.Require.Terms() {
		if t.Kind == requirement.Gradient && maxError >= t.Value*float64(t.Stride)*(1-check.RoundingMargin) {
			hold := true
			e.block.CompareGradients(e.last.decoded, func(check.Fault) { hold = false })
			return hold
		}
	}
	return true
}
