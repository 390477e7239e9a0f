package search

import (
	"math"
	"slices"

	"github.com/gridpress/gridpress/lossy/internal/families"
	"github.com/gridpress/gridpress/lossy/internal/finite"
)

const (
	// A search stops once it uses this share of what limits it.
	enoughUsed = 0.98
	// wellUsed is the share under which it is worth looking past a step that failed.
	wellUsed = 0.93
	// mostTrials bounds each stage of a search.
	mostTrials = 24
	// leastRatio is the least ratio of two steps that are both worth a trial.
	leastRatio = 1.012
	// mostRatio is the most that the step changes from one trial to the next.
	mostRatio = 8
	// luckyRatio is how many times wider than the widest that passed a step may be, and still pass by luck.
	luckyRatio = 1.3
)

// stepSearch looks for the widest step of one family that passes.
type stepSearch struct {
	encoder *Encoder
	family  families.Family
	widest  float64          // the widest step that the pointwise terms allow
	passing families.Setting // the widest that passed, or one whose step is 0
	used    float64          // the share of what limits it that passing uses
	failing float64          // the finest step that failed, or infinity
}

// findWidestStep reports whether a setting of the family passes. The widest such setting is then e's last trial.
func (e *Encoder) findWidestStep(f families.Family) bool {
	s := stepSearch{encoder: e, family: f, widest: f.Widest(&e.block), failing: math.Inf(1)}
	if !(s.widest > 0) { // An overflow may have made it NaN.
		return false
	}
	s.run()
	if s.passing.Step == 0 {
		return false
	}
	return e.last.Step == s.passing.Step || e.try(s.passing).passed()
}

func (s *stepSearch) run() {
	if s.family.Traits().WidestOnly {
		s.attempt(s.widest)
		return
	}
	if len(s.encoder.block.Limits.Budgets) > 0 {
		if s.converge() && s.passing.Step > 0 && s.used < wellUsed {
			s.lookPastFailure()
		}
		return
	}
	// Without a mean term only the guard can stand in the way of the widest step, and it mostly does not.
	step := s.snap(s.widest)
	if step <= 0 {
		return
	}
	if _, goOn := s.attempt(step); goOn && s.passing.Step == 0 {
		s.converge()
	}
}

// attempt tries a step that is wider than all that passed. It returns the share that the step used of what limits it,
// and whether another step could do better.
func (s *stepSearch) attempt(step float64) (use float64, goOn bool) {
	tried, v := s.encoder.tryGuarded(families.Setting{Family: s.family, Step: step})
	use = v.use()
	if s.family.Traits().StepByLevel {
		use = v.spent // Halving the steps of single levels has dealt with the guard.
	}
	if !v.passed() {
		s.failing = min(s.failing, step)
		return use, !v.broken
	}
	s.passing = tried
	s.used = use
	guardLimitsEveryLevel := tried.Halvings != nil && !slices.Contains(tried.Halvings, 0)
	return use, use < enoughUsed && !guardLimitsEveryLevel
}

func (s *stepSearch) snap(step float64) float64 {
	return families.Snap(s.family, &s.encoder.block, step)
}

// worthTrying reports whether a step lies between those that passed and failed, with something left to gain.
func (s *stepSearch) worthTrying(step float64) bool {
	between := s.passing.Step < step && step < s.failing
	return between && (s.used < wellUsed || s.failing > leastRatio*s.passing.Step)
}

// converge follows secants, and reports whether it was stopped by a step that failed. The error mostly grows in
// proportion to the step, so it takes about three trials.
func (s *stepSearch) converge() bool {
	step := s.snap(min(s.widest, s.encoder.block.FirstStep()))
	var previousStep, previousUse float64
	for trial := 0; trial < mostTrials && s.worthTrying(step); trial++ {
		use, goOn := s.attempt(step)
		if !goOn {
			return false
		}
		next := step * families.Aim / max(use, 1.0/mostRatio)
		slope := (use - previousUse) / (step - previousStep)
		if previousStep > 0 && slope > 0 {
			next = max(step/mostRatio, min(mostRatio*step, step+(families.Aim-use)/slope))
		}
		previousStep = step
		previousUse = use

		step = s.snap(min(next, s.widest))
		if finite.Is(s.failing) && (step <= s.passing.Step || step >= s.failing) {
			// The secant has left the bracket, so the search bisects.
			step = s.snap(max(s.failing/2, math.Sqrt(s.passing.Step)*math.Sqrt(s.failing)))
		}
	}
	return finite.Is(s.failing)
}

// lookPastFailure is for errors that jump up and down with the step, as they do where many points share a value.
func (s *stepSearch) lookPastFailure() {
	step := s.failing
	lastTried := s.failing
	for trials := 0; trials < mostTrials && s.used < wellUsed; {
		// A subnormal step may be too small to grow.
		if step*leastRatio <= step || step >= min(s.widest/leastRatio, luckyRatio*s.passing.Step) {
			return
		}
		step *= leastRatio
		snapped := s.snap(step)
		if snapped <= lastTried {
			continue
		}
		lastTried = snapped
		trials++
		if _, goOn := s.attempt(snapped); !goOn {
			return
		}
	}
}
