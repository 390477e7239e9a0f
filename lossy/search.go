package lossy

import (
	"math"
	"slices"

	"github.com/gridpress/gridpress/codecs/block"
	"github.com/gridpress/gridpress/codecs/element"
)

// family is one way of coming near a block's values.
type family struct {
	name string
	// widest returns the largest step that the pointwise terms allow, or 0 where the family does not suit the block.
	widest func(e *Encoder) float64
	// snap, if any, rounds a step down to one that the family can take.
	snap func(e *Encoder, step float64) float64
	// render sets e.y, and reports whether it could.
	render func(e *Encoder, s setting) bool
	// appendBase appends what render made, as a payload of that method. Without it, the exact coder stores e.y.
	appendBase func(e *Encoder, dst []byte) []byte
	method     byte
	// byLevel says that each level may have a step of its own; single, that there is only the widest step.
	byLevel, single bool
}

var families = []*family{
	bitsFamily, gridFamily, latticeFamily, logGridFamily, transformFamily, meanTransformFamily, logTransformFamily, constantFamily,
}

// searchAll offers the best setting of each family that may be the smallest.
func (e *Encoder) searchAll() {
	if _, asked := e.Require.KeepBits(); asked {
		e.considerFirst(bitsFamily)
		return
	}
	e.considerFirst(constantFamily)
	t, transformed := e.texture(), false
	// Where an option names a model or a coder, the exact coder must run.
	if o := e.options; o.Level != block.Fast && o.Model == "" && o.Coder == "" && (t.bits < rough || o.Level == block.Max && t.bits < 2*rough) {
		transformed = e.considerFirst(logTransformFamily)
		transformed = e.considerFirst(transformFamily, meanTransformFamily) || transformed
	}
	if transformed && !e.gridMayWin(t) {
		return
	}
	e.considerFirst(logGridFamily, bitsFamily)
	e.considerFirst(latticeFamily, gridFamily)
}

// gridMayWin reports whether a block has something that only the exact coder turns to use.
func (e *Encoder) gridMayWin(t texture) bool {
	if t.flat > flat || e.options.Level == block.Max && t.bits > smoothForMax {
		return true
	}
	if t.bits > smooth && (t.flat > flat/4 || e.field.Count < e.n || widestLattice(e) > 0) {
		return true
	}
	return e.exactWithin(len(e.best.payload)*5/4) || e.planesRepeat()
}

// considerFirst offers the first of those families that passes, and reports whether one did.
func (e *Encoder) considerFirst(candidates ...*family) bool {
	for _, f := range candidates {
		if s, found := e.search(f); found {
			e.offer(s)
			return true
		}
	}
	return false
}

// verdict is how a trial went.
type verdict struct {
	// broken says that the family failed, or a pointwise term could not be repaired.
	broken bool
	// spent is the largest share of a budget that was spent, and guard that of what the guard allows.
	spent, guard float64
}

func (v verdict) use() float64 { return max(v.spent, v.guard) }

func (v verdict) passed() bool { return !v.broken && v.spent <= 1 && v.guard < 1 }

const (
	// A search aims to use this share of what limits it, and stops at enough.
	aim, enough = 0.993, 0.98
	mostTrials  = 16
)

// search returns the widest step of a family that passes, and leaves its result in e.
// The error grows nearly in proportion to the step, so a secant finds it in about three trials.
func (e *Encoder) search(f *family) (best setting, found bool) {
	widest := f.widest(e)
	if !(widest > 0) {
		return best, false
	}
	step := widest
	if !f.single {
		step = min(step, e.firstStep())
	}
	passing, failing := 0.0, math.Inf(1)
	var last setting
	var lastUse float64
	for range mostTrials {
		if f.snap != nil {
			step = f.snap(e, step)
		}
		if step <= passing || step >= failing {
			break
		}
		s := setting{family: f, step: step}
		v := e.tryGuarded(&s)
		if v.passed() {
			best, found, passing = s, true, step
		} else {
			failing = step
		}
		use, previous, previousUse := v.use(), last.step, lastUse
		last, lastUse = s, use
		if f.byLevel {
			use, lastUse = v.spent, v.spent
		}
		guardLimits := s.halvings != nil && !slices.Contains(s.halvings, 0)
		if v.broken || f.single || v.passed() && (use >= enough || guardLimits) {
			break
		}
		next := step * aim / max(use, 0.125)
		if slope := (use - previousUse) / (step - previous); previous > 0 && slope > 0 {
			next = max(step/8, min(8*step, step+(aim-use)/slope))
		}
		if step = min(next, widest); (step <= passing || step >= failing) && finite(failing) {
			step = max(failing/2, math.Sqrt(passing)*math.Sqrt(failing))
		}
	}
	if found && last.step != best.step {
		found = e.try(best).passed()
	}
	return best, found
}

// firstStep returns where a search starts: the step whose rounding would spend the budgets and pass the guard.
func (e *Encoder) firstStep() float64 {
	step := math.Inf(1)
	for _, b := range e.limits.budgets {
		if b.term.kind != bias {
			step = min(step, 4*aim*b.allowed/float64(max(1, e.own.Nonzero)))
		}
	}
	if e.Require.guarded() {
		step = min(step, e.field.spread()/guardValues)
	}
	return step
}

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

// guardUse returns how much of what the guard allows a level has used. Too few values count as twice too much.
func (l *level) guardUse() float64 {
	if len(l.decoded) < len(l.original) {
		return max(2, l.errorOverDeviation()/guardShare)
	}
	return l.errorOverDeviation() / (guardShare * margin)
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
	for t := range e.Require.terms() {
		if t.kind == gradient && all.max >= t.value*float64(t.stride)*(1-doubt) {
			e.compareGradients(e.y, func(fault) { v.broken = true })
			break
		}
	}
	return v
}
