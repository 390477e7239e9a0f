package lossy

import (
	"math"
	"slices"
)

const (
	// A search aims to use this share of what limits it, and stops at enough.
	aim, enough = 0.993, 0.98
	// wellUsed is the share under which it is worth looking further.
	wellUsed = 0.93
	// mostTrials bounds each stage of a search.
	mostTrials = 24
	// stride is the least ratio of two steps that are both worth a trial.
	stride = 1.012
	// farthestDip is how many times wider than the widest that passed a step may be, and still pass by luck.
	farthestDip = 1.3
)

// search is the hunt for the widest step of one family that passes.
type search struct {
	*Encoder
	family  *family
	widest  float64 // that the pointwise terms allow
	passing setting // the widest that passed, or one of step 0
	used    float64 // by that
	failing float64 // the finest step that failed
	last    float64 // the step whose result the encoder holds
}

// search returns the widest setting of a family that it finds to pass, and leaves its result in e.
func (e *Encoder) search(f *family) (best setting, found bool) {
	s := search{Encoder: e, family: f, widest: f.widest(e), failing: math.Inf(1)}
	if !(s.widest > 0) {
		return best, false
	}
	if f.single {
		s.attempt(s.widest)
	} else if s.converge() && s.passing.step > 0 && s.used < wellUsed {
		s.lookPastFailure()
	}
	return s.passing, s.passing.step > 0 && (s.last == s.passing.step || e.try(s.passing).passed())
}

// attempt tries a step that is wider than all that passed. It returns the share that it used of what limits it, and
// whether another step could do better.
func (s *search) attempt(step float64) (use float64, open bool) {
	tried := setting{family: s.family, step: step}
	v := s.tryGuarded(&tried)
	if s.last, use = step, v.use(); s.family.byLevel {
		use = v.spent
	}
	if !v.passed() {
		s.failing = min(s.failing, step)
		return use, !v.broken
	}
	s.passing, s.used = tried, use
	guardLimits := tried.halvings != nil && !slices.Contains(tried.halvings, 0)
	return use, use < enough && !guardLimits
}

func (s *search) snapped(step float64) float64 {
	if s.family.snap == nil {
		return step
	}
	return s.family.snap(s.Encoder, step)
}

// converge follows secants, and reports whether it was stopped by a step that failed. The error mostly grows in
// proportion to the step, so it takes about three trials.
func (s *search) converge() bool {
	step := s.snapped(min(s.widest, s.firstStep()))
	var previous, previousUse float64
	for trial := 0; trial < mostTrials && s.passing.step < step && step < s.failing && (s.used < wellUsed || s.failing > stride*s.passing.step); trial++ {
		use, open := s.attempt(step)
		if !open {
			return false
		}
		next := step * aim / max(use, 0.125)
		if slope := (use - previousUse) / (step - previous); previous > 0 && slope > 0 {
			next = max(step/8, min(8*step, step+(aim-use)/slope))
		}
		previous, previousUse = step, use
		if step = s.snapped(min(next, s.widest)); (step <= s.passing.step || step >= s.failing) && finite(s.failing) {
			step = s.snapped(max(s.failing/2, math.Sqrt(s.passing.step)*math.Sqrt(s.failing)))
		}
	}
	return finite(s.failing)
}

// lookPastFailure is for errors that jump up and down with the step, as they do where many points share a value.
func (s *search) lookPastFailure() {
	tried := s.failing
	for step, trials := tried, 0; trials < mostTrials && step*stride > step && s.used < wellUsed && step < min(s.widest/stride, farthestDip*s.passing.step); {
		if step *= stride; s.snapped(step) > tried {
			tried, trials = s.snapped(step), trials+1
			if _, open := s.attempt(tried); !open {
				return
			}
		}
	}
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
