package families

import (
	"math"
	"slices"

	"github.com/gridpress/gridpress/lossy/internal/check"
	"github.com/gridpress/gridpress/lossy/internal/finite"
	"github.com/gridpress/gridpress/lossy/internal/requirement"
)

const (
	// Margin keeps sums clear of their bounds, so that they hold in whatever order a checker adds them.
	Margin = 1 - 0x1p-20
	// Aim is the share of a budget that a search tries to spend.
	Aim = 0.993
	// noiseShare is how far past a min or max term the block may reach, as a share of its range, for the transform to
	// clamp to that term. Values that far out are rounding noise, such as the slightly negative rain of packed data.
	noiseShare = 0x1p-12
	// uniformShare is the least that the tightest bound may be of the loosest, for one step to be tried on all points.
	uniformShare = 0.25
	// largestTolerance leaves room to double a tolerance without overflow.
	largestTolerance = math.MaxFloat64 / 4
)

// Limits is what a requirement allows in one block, in the form that the families need.
// They only guide a family: the checker decides what holds. A limit that no term sets is infinite.
type Limits struct {
	// Least and Most are the extremes of the error that the pointwise terms allow at a value other than zero.
	Least, Most float64
	// Under relative terms, the error at x may be Relative * abs(x), but never less than Floor or more than Ceiling.
	Relative, Floor, Ceiling float64
	Budgets                  []Budget

	// low and high are the block's range, within any min or max term that nearly all of it keeps to.
	low, high float64
	// keepsZeros says that a term allows no error at zero.
	keepsZeros bool
}

// Budget is the share of a mean term that a block may spend.
type Budget struct {
	Term    requirement.Term
	Allowed float64
}

// IsBias reports whether errors of opposite signs cancel in the budget.
func (b Budget) IsBias() bool { return b.Term.Kind == requirement.Bias }

func (b *Block) findLimits() {
	inf := math.Inf(1)
	b.Limits = Limits{
		Least: inf, Most: inf, Relative: inf, Floor: inf, Ceiling: inf,
		Budgets: b.Limits.Budgets[:0], low: b.Field.Min, high: b.Field.Max,
	}
	l := &b.Limits
	for _, c := range b.Require.Clauses() {
		t := c[0]
		switch {
		case t.Kind == requirement.Gradient:
			// Two errors of this size cannot break the bound on their difference. Coding the differences themselves
			// would be up to twice as small, but would let the values drift by hundreds of times this much.
			bound := t.Value * float64(t.Stride) * Margin
			b.narrowLimits(requirement.Clause{{Kind: requirement.Absolute, Value: bound}})
		case t.Kind.IsMean():
			l.Budgets = append(l.Budgets, Budget{t, b.shareOf(t) * Margin})
			l.keepsZeros = l.keepsZeros || t.Kind == requirement.MeanRelative
		case slices.ContainsFunc(c, func(t requirement.Term) bool { return t.Kind.BoundsError() }):
			b.narrowLimits(c)
		case len(c) == 1:
			l.clampTo(t)
		}
	}
	onlyBias := !slices.ContainsFunc(l.Budgets, func(budget Budget) bool { return !budget.IsBias() })
	if onlyBias && !finite.Is(l.Most) {
		// A bias alone would allow any error, so it is taken for a bound on the mean error, which implies it.
		for _, budget := range l.Budgets {
			l.Budgets = append(l.Budgets, Budget{requirement.Term{Kind: requirement.MeanAbsolute}, budget.Allowed})
		}
	}
}

// clampTo narrows the range to a min or max term, unless more than rounding noise lies beyond that term.
func (l *Limits) clampTo(t requirement.Term) {
	noise := noiseShare * (l.high - l.low)
	if t.Kind == requirement.Minimum && t.Value-l.low < noise {
		l.low = max(l.low, t.Value)
	}
	if t.Kind == requirement.Maximum && l.high-t.Value < noise {
		l.high = min(l.high, t.Value)
	}
}

// narrowLimits adds a clause that bounds the error. Of its alternatives, the loosest counts.
func (b *Block) narrowLimits(c requirement.Clause) {
	var least, most, relative, uniform float64
	for _, t := range c {
		low, high := b.boundsOf(t)
		least = max(least, low)
		most = max(most, high)
		if t.Kind == requirement.Relative {
			relative = max(relative, t.Value)
		} else {
			uniform = max(uniform, high)
		}
	}
	l := &b.Limits
	l.Least = min(l.Least, finite.Clamp(least))
	l.Most = min(l.Most, finite.Clamp(most))
	if relative == 0 {
		l.Ceiling = min(l.Ceiling, uniform)
		return
	}
	l.Relative = min(l.Relative, relative)
	l.Floor = min(l.Floor, uniform)
	l.keepsZeros = l.keepsZeros || uniform == 0
}

// boundsOf returns the least and the most error that a term allows at the block's values, zero aside.
func (b *Block) boundsOf(t requirement.Term) (low, high float64) {
	atMin := b.Judge.Bound(&t, b.Field.Min)
	atMax := b.Judge.Bound(&t, b.Field.Max)
	low = min(atMin, atMax)
	high = max(atMin, atMax)
	switch t.Kind {
	case requirement.Relative:
		return float64(t.Value * b.Field.Least), high
	case requirement.KeepBits:
		return 0, high
	case requirement.Quadratic:
		return low, t.Value
	case requirement.RangeRelative:
		return low * Margin, high * Margin
	}
	return low, high
}

// shareOf returns the block's part of what a mean term allows. Zeros cost no error, so they earn no part.
func (b *Block) shareOf(t requirement.Term) float64 {
	whole := b.Judge.Whole
	if t.Kind == requirement.MeanRelative || whole.Nonzero < max(1, b.Field.Nonzero) {
		return finite.Clamp(check.Budget(t, b.Field))
	}
	return finite.Clamp(check.Budget(t, whole)) * (float64(b.Field.Nonzero) / float64(whole.Nonzero))
}

// FirstStep returns where a search starts: the step whose rounding would spend the budgets and pass the guard.
// It is infinite where only pointwise terms apply.
func (b *Block) FirstStep() float64 {
	// Rounding causes a mean error of a quarter of the step.
	const stepsPerError = 4
	step := math.Inf(1)
	for _, budget := range b.Limits.Budgets {
		if !budget.IsBias() {
			step = min(step, stepsPerError*Aim*budget.Allowed/float64(max(1, b.Field.Nonzero)))
		}
	}
	if b.Guarded() {
		step = min(step, b.Field.Range()/check.GuardValues)
	}
	return step
}

// uniformTolerance returns the error that one step for all points may cause, or 0 where that would waste too much.
func (b *Block) uniformTolerance() float64 {
	l := &b.Limits
	if l.Least < uniformShare*l.Most && l.Least < b.FirstStep() {
		return 0
	}
	return b.usefulTolerance(l.Least)
}

// usefulTolerance caps a tolerance at the size that already rounds every value to zero.
func (b *Block) usefulTolerance(tolerance float64) float64 {
	return min(tolerance, 2*b.Field.MaxAbs(), largestTolerance)
}

// stepWithin returns the widest step whose rounding stays within a tolerance.
func (b *Block) stepWithin(tolerance float64) float64 {
	if !b.isFloat() {
		return 2*math.Floor(tolerance) + 1
	}
	return 2 * tolerance
}
