package families

import (
	"math"

	"github.com/gridpress/gridpress/internal/coding/loggrid"
	"github.com/gridpress/gridpress/lossy/internal/check"
	"github.com/gridpress/gridpress/lossy/internal/finite"
	"github.com/gridpress/gridpress/lossy/internal/tile"
)

// logGrid rounds magnitudes to points in equal ratios, which the exact coder finds by itself. Where an absolute bound
// takes over, at small or large magnitudes, it rounds to the multiples of a step. Its own step is the widest gap.
type logGrid struct {
	floats   loggrid.Grid
	integers logScale
}

func (*logGrid) Traits() Traits { return Traits{Name: "log-grid"} }

// tooFineForLogGrid reports whether a relative bound is left to the rounding of mantissas. That rounding gains nothing
// from an absolute bound beside the relative one, so it will not do for Quantize, where no other family gets a turn.
func (b *Block) tooFineForLogGrid() bool {
	return b.isFloat() && loggrid.StepsFor(b.Limits.Relative) == 0 && (b.Purpose == ForStream || b.Limits.Floor == 0)
}

func (*logGrid) Widest(b *Block) float64 { return b.widestLogGap() }

func (b *Block) widestLogGap() float64 {
	l := &b.Limits
	boundIsUniform := l.Least >= l.Most && b.Purpose == ForStream
	if !finite.Is(l.Relative) || boundIsUniform || b.tooFineForLogGrid() {
		return 0
	}
	return b.stepWithin(min(l.Ceiling, largestTolerance))
}

func (*logGrid) snap(b *Block, step float64) float64 { return grid{}.snap(b, step) }

func (f *logGrid) Render(b *Block, s Setting, decoded []byte) bool {
	if !b.isFloat() {
		return f.renderIntegers(b, s, decoded)
	}
	share := min(b.Limits.Relative, 0.5)
	if b.Zero != 0 {
		share -= b.epsilon() // Adding the zero back rounds each result once more.
	}
	round := f.rounder(b, share)

	// The logarithmic gaps are as wide as a step at this multiple of the step.
	multiple := math.Round(0.5 / share)
	fineStep := min(s.Step, b.snapToType(2*b.Limits.Floor, 2*b.Limits.Floor*multiple))
	low := multiple * fineStep
	high := multiple * s.Step
	if low == 0 && high > 2*b.Field.MaxAbs() && b.Zero == 0 {
		b.renderTiles(decoded, func(y, x []float64, _ check.Span) { round(y, x) })
		return true
	}
	b.renderTiles(decoded, func(y, x []float64, _ check.Span) {
		for i, value := range x {
			y[i] = math.Abs(value - b.Zero)
		}
		round(y, y)
		// Both low and high are points of the grid, so that rounding a second time changes nothing.
		for i, rounded := range y {
			magnitude := math.Abs(x[i] - b.Zero)
			switch {
			case magnitude >= high:
				rounded = math.RoundToEven(magnitude/s.Step) * s.Step
			case magnitude < low:
				rounded = math.RoundToEven(magnitude/fineStep) * fineStep
			case high-magnitude < math.Abs(rounded-magnitude):
				rounded = high
			case magnitude-low < math.Abs(rounded-magnitude):
				rounded = low
			}
			y[i] = math.Copysign(rounded, x[i]-b.Zero) + b.Zero
		}
	})
	return true
}

// rounder returns a function that rounds each of x to within that share of itself.
func (f *logGrid) rounder(b *Block, share float64) func(y, x []float64) {
	perOctave := loggrid.StepsFor(share)
	if perOctave == 0 || b.Purpose == ForGzip {
		return func(y, x []float64) { roundMantissas(y, x, share) }
	}
	f.floats.Reset(perOctave)
	return f.floats.Round
}

// renderIntegers rounds to magnitudes whose gaps are the widest odd ones that the bounds allow.
func (f *logGrid) renderIntegers(b *Block, s Setting, decoded []byte) bool {
	scale := &f.integers
	scale.zero = math.RoundToEven(b.Zero)
	scale.magnitudes = append(scale.magnitudes[:0], 0, 1)
	share := min(b.Limits.Relative, 1) * Margin
	top := b.largestMagnitude()
	magnitude := 1.0
	for magnitude < top && len(scale.magnitudes) < mostMagnitudes {
		magnitude += min(s.Step, b.stepWithin(max(b.Limits.Floor, share*(magnitude-0.5))))
		scale.magnitudes = append(scale.magnitudes, magnitude)
	}
	if !scale.buildIndex() {
		return false
	}
	var codes [tile.Size]float32
	b.renderTiles(decoded, func(y, x []float64, _ check.Span) {
		scale.encode(codes[:], x)
		scale.decode(y, codes[:])
	})
	return true
}
