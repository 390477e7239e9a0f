package lossy

import (
	"math"

	"github.com/gridpress/gridpress/internal/coding/loggrid"
	"github.com/gridpress/gridpress/lossy/internal/tile"
)

// logGridFamily rounds magnitudes to rungs in equal ratios, which the exact coder finds by itself. Where an absolute
// bound takes over, at small or large magnitudes, it rounds to multiples of a step. Its own step is the widest gap.
var logGridFamily = &family{name: "log-grid", widest: widestLogGrid, snap: snapToType, render: renderLogGrid}

// tooFineForRungs reports whether a relative bound is left to rounding mantissas. That ignores an absolute bound beside
// it, so it will not do where no other family gets a turn.
func (e *Encoder) tooFineForRungs() bool {
	return e.chunk.Type.IsFloat() && loggrid.StepsFor(e.limits.relative) == 0 && (!e.fixed || e.limits.floor == 0)
}

func widestLogGrid(e *Encoder) float64 {
	if l := e.limits; !finite(l.relative) || l.least >= l.most && !e.fixed || e.tooFineForRungs() {
		return 0
	}
	return e.stepWithin(min(e.limits.ceiling, math.MaxFloat64/4))
}

func renderLogGrid(e *Encoder, s setting) bool {
	if !e.chunk.Type.IsFloat() {
		return renderWholeLogGrid(e, s)
	}
	share := min(e.limits.relative, 0.5)
	if e.Zero != 0 {
		share -= math.Ldexp(1, 1-precision(e.chunk.Type)) // rungs are rounded to the type
	}
	rungs, round := loggrid.StepsFor(share), e.logGrid.Round
	if e.logGrid.Reset(max(1, rungs)); rungs == 0 || e.powersOfTwo {
		round = func(y, x []float64) { roundMantissas(y, x, share) }
	}
	// Gaps are as wide as a step at this multiple of it.
	multiple := math.Round(0.5 / share)
	fine := min(s.step, e.snap(2*e.limits.floor, 2*e.limits.floor*multiple))
	low, high := multiple*fine, multiple*s.step
	if low == 0 && high > 2*e.field.magnitude() && e.Zero == 0 {
		return e.renderEach(func(y, x []float64, _ span) { round(y, x) })
	}
	return e.renderEach(func(y, x []float64, _ span) {
		for i, value := range x {
			y[i] = math.Abs(value - e.Zero)
		}
		round(y, y)
		// The ends of each stretch are on the grid, so that rounding again changes nothing.
		for i, rung := range y {
			switch magnitude := math.Abs(x[i] - e.Zero); {
			case magnitude >= high:
				rung = math.RoundToEven(magnitude/s.step) * s.step
			case magnitude < low:
				rung = math.RoundToEven(magnitude/fine) * fine
			case high-magnitude < math.Abs(rung-magnitude):
				rung = high
			case magnitude-low < math.Abs(rung-magnitude):
				rung = low
			}
			y[i] = math.Copysign(rung, x[i]-e.Zero) + e.Zero
		}
	})
}

// renderWholeLogGrid is for integers, whose gaps are the widest odd ones that the bounds allow.
func renderWholeLogGrid(e *Encoder, s setting) bool {
	l, share, top := &e.ladder, min(e.limits.relative, 1)*margin, e.reach()
	l.zero, l.values = math.RoundToEven(e.Zero), append(l.values[:0], 0, 1)
	for rung := 1.0; rung < top && len(l.values) < mostRungs; l.values = append(l.values, rung) {
		rung += min(s.step, e.stepWithin(max(e.limits.floor, share*(rung-0.5))))
	}
	var codes [tile.Size]float32
	return l.prepareSearch() && e.renderEach(func(y, x []float64, _ span) {
		l.encode(codes[:], x)
		l.decode(y, codes[:])
	})
}

// reach returns the greatest distance of a value from zero.
func (e *Encoder) reach() float64 { return max(e.Zero-e.field.Min, e.field.Max-e.Zero) }
