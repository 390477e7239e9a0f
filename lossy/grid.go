package lossy

import (
	"math"

	"github.com/gridpress/gridpress/lossy/internal/tile"
)

// gridFamily rounds to the multiples of a step. The exact coder finds that lattice by itself.
var gridFamily = &family{name: "grid", widest: widestGrid, snap: snapToType, render: renderGrid, byLevel: true}

// uniformShare is the least that the tightest bound may be of the loosest, for one step to be tried on all points.
const uniformShare = 0.25

// uniformTolerance returns the error that one step for all points may cause, or 0 where that would waste too much.
func (e *Encoder) uniformTolerance() float64 {
	if l := e.limits; l.least < uniformShare*l.most && l.least < e.firstStep() {
		return 0
	}
	return min(e.limits.least, 2*e.field.magnitude(), math.MaxFloat64/4)
}

func widestGrid(e *Encoder) float64 {
	tolerance := e.uniformTolerance()
	if !finite(e.limits.relative) {
		// Points where a quadratic bound is tighter are refined.
		tolerance = min(e.limits.most, 2*e.field.magnitude(), math.MaxFloat64/4)
	}
	return e.stepWithin(tolerance)
}

// stepWithin returns the widest step whose rounding stays within a tolerance.
func (e *Encoder) stepWithin(tolerance float64) float64 {
	if !e.chunk.Type.IsFloat() {
		return 2*math.Floor(tolerance) + 1
	}
	return 2 * tolerance
}

const (
	// stepBits is the most significant bits in a step. More would come closer to the bound, but let the step depend on
	// the size of the values more often, and so differ between pieces.
	stepBits = 6
	// searchedStepBits is more, for steps that depend on the values anyway.
	searchedStepBits = 8
)

// snapToType rounds a step down until its multiples, as far as the block reaches, are exact in the block's type.
func snapToType(e *Encoder, step float64) float64 { return e.snap(step, e.field.magnitude()) }

func (e *Encoder) snap(step, magnitude float64) float64 {
	fraction, exponent := math.Frexp(step)
	if e.powersOfTwo && (step >= 1 || e.chunk.Type.IsFloat()) {
		return math.Ldexp(math.Floor(2*fraction), exponent-1)
	}
	if !e.chunk.Type.IsFloat() {
		return math.Floor(step)
	}
	_, reach := math.Frexp(magnitude + step)
	bits := stepBits
	if e.Require.guarded() {
		bits = searchedStepBits
	}
	bits = max(1, min(bits, precision(e.chunk.Type)-(reach-exponent)))
	return math.Ldexp(math.Floor(math.Ldexp(fraction, bits)), exponent-bits)
}

func renderGrid(e *Encoder, s setting) bool {
	return e.renderEach(func(y, x []float64, at span) {
		step := s.step * s.share(at.level)
		if !e.chunk.Type.IsFloat() {
			step = max(1, math.Floor(step))
		}
		tile.Round(y, x, 0, step)
	})
}

// renderEach sets e.y a tile at a time to what change makes of x. Absent points and fills stay as they are.
func (e *Encoder) renderEach(change func(y, x []float64, at span)) bool {
	for at := range e.spans() {
		x, y := e.without(e.fills, at), e.source.y[:at.n]
		change(y, x, at)
		tile.Narrow(e.bytes(e.y, at), y, e.chunk.Type, tile.Identity)
		if e.field.Count < e.n {
			tile.CopyAbsent(e.bytes(e.y, at), e.bytes(e.chunk.Data, at), x, false)
		}
	}
	return true
}
