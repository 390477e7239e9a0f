package families

import (
	"math"
	"slices"

	"github.com/gridpress/gridpress/lossy/internal/check"
	"github.com/gridpress/gridpress/lossy/internal/finite"
	"github.com/gridpress/gridpress/lossy/internal/requirement"
)

// keepOrderAcrossBlocks deals with the axes along which values never fall and the block is not alone. No trial can
// check those, since each block is encoded by itself. Every block of the variable comes to the same decision here.
//
// Where the values rise by wide steps, it is enough to keep errors under half a step. Otherwise all blocks share a
// grid that follows from the requirement and the survey alone, since rounding never turns two values round.
func (b *Block) keepOrderAcrossBlocks() {
	leastRise := math.Inf(1)
	for _, order := range b.Findings.Orders {
		if b.Survey != nil && len(b.OrderedAxes) > 0 && !b.SpansAxis(order.Axis) {
			leastRise = min(leastRise, order.LeastRise)
		}
	}
	if !finite.Is(leastRise) {
		return
	}
	given, own := b.Variable, b.Field
	b.require(b.pointwiseRequirement(0))
	b.Field.Min = b.Judge.Whole.Min
	b.Field.Max = b.Judge.Whole.Max
	b.Field.Least = b.Judge.Whole.Least
	b.findLimits()

	if halfRise := leastRise / 2 * Margin; halfRise > b.Limits.Most {
		b.Variable, b.Field = given, own
		b.require(b.Require.And(requirement.Of(requirement.Term{Kind: requirement.Absolute, Value: halfRise})))
		return
	}
	b.SharedGrid = true
	b.OrderedAxes = nil
	if b.Purpose == ForStream {
		b.Purpose = ForQuantize
	}
	b.widenToMeasuredStep(given)
}

// widenToMeasuredStep takes the widest step that the survey has shown to meet the mean-abs terms of the given variable.
// A step between two measured ones need not meet them, so the other terms must allow exactly that step.
func (b *Block) widenToMeasuredStep(given *check.Variable) {
	safe := b.Variable
	safeStep := 2 * b.Limits.Most
	for _, rounding := range slices.Backward(b.Findings.Roundings) {
		b.Variable = given
		if rounding.Step <= safeStep || !b.meetsMeans(rounding) {
			continue
		}
		b.require(b.pointwiseRequirement(rounding.Step / 2))
		b.findLimits()
		_, bitsAsked := b.Require.KeepBits()
		if !bitsAsked && !finite.Is(b.Limits.Relative) && (grid{}).snap(b, grid{}.Widest(b)) == rounding.Step {
			return
		}
	}
	b.Variable = safe
}

func (b *Block) meetsMeans(rounding check.Rounding) bool {
	for t := range b.Require.Terms() {
		if t.Kind == requirement.MeanAbsolute && rounding.SumAbs > check.Budget(t, b.Judge.Whole)*Margin {
			return false
		}
	}
	return true
}

// require holds the block to a stricter requirement than the caller's, whose variable it leaves as it is.
func (b *Block) require(r requirement.Requirement) {
	b.Variable = new(*b.Variable)
	b.Require = r
}

// pointwiseRequirement returns pointwise bounds that imply the requirement and the guard, so that no search is needed.
// A measured tolerance that is not 0 stands for the mean-abs terms.
func (b *Block) pointwiseRequirement(measured float64) requirement.Requirement {
	r := b.Require.Map(func(t requirement.Term) requirement.Term {
		if t.Kind == requirement.MeanAbsolute && measured > 0 {
			return requirement.Term{Kind: requirement.Absolute, Value: measured}
		}
		return pointwiseTerm(t, b.Judge.Whole, b.Zero)
	})
	if tolerance := b.Findings.GuardTolerance; b.Guarded() && finite.Is(tolerance) {
		r = r.And(requirement.Of(requirement.Term{Kind: requirement.Absolute, Value: tolerance}))
	}
	// This term turns the guard off. The other promises have been made by now.
	return r.And(requirement.Of(requirement.Term{Kind: requirement.BoundOnly}))
}

// pointwiseTerm returns a term that implies t, and whose repairs keep the order of values.
func pointwiseTerm(t requirement.Term, whole check.Statistics, zero float64) requirement.Term {
	switch t.Kind {
	case requirement.MeanRelative:
		return requirement.Term{Kind: requirement.Relative, Value: t.Value * Margin}
	case requirement.MeanAbsolute, requirement.MeanRangeRelative, requirement.Bias:
		changing := whole.Count
		if zero == 0 && (whole.Min == 0 || whole.Max == 0) {
			changing = whole.Nonzero
		}
		bound := finite.Clamp(check.Budget(t, whole)) / float64(max(1, changing)) * Margin
		return requirement.Term{Kind: requirement.Absolute, Value: bound}
	case requirement.Quadratic:
		// Where a bound grows faster than the values, a point could pass that is further from the grid than one that
		// fails.
		t.Value = math.Min(t.Value, (t.High-t.Low)/8)
	}
	return t
}
