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
	if !e.chunk.Type.IsFloat() {
		return 2*math.Floor(tolerance) + 1
	}
	return 2 * tolerance
}

const (
	// stepBits is the most significant bits in a step. More make it closer to the bound.
	stepBits = 8
	// fixedStepBits is fewer, so that the step seldom depends on the size of the values.
	fixedStepBits = 6
)

// snapToType rounds a step down until its multiples, as far as the block reaches, are exact in the block's type.
func snapToType(e *Encoder, step float64) float64 {
	fraction, exponent := math.Frexp(step)
	if e.powersOfTwo && (step >= 1 || e.chunk.Type.IsFloat()) {
		return math.Ldexp(0.5, exponent)
	}
	if !e.chunk.Type.IsFloat() {
		return math.Floor(step)
	}
	_, reach := math.Frexp(e.field.magnitude() + step)
	bits := stepBits
	if e.fixed {
		bits = fixedStepBits
	}
	bits = max(1, min(bits, e.precision()-(reach-exponent)))
	return math.Ldexp(math.Floor(math.Ldexp(fraction, bits)), exponent-bits)
}

func renderGrid(e *Encoder, s setting) bool {
	return e.renderEach(e.fills, func(y, x []float64, at span) {
		step := s.step
		if s.halvings != nil {
			step = math.Ldexp(step, -s.halvings[at.level])
		}
		if !e.chunk.Type.IsFloat() {
			step = max(1, math.Floor(step))
		}
		tile.Round(y, x, 0, step)
	})
}

// renderEach sets e.y a tile at a time to what change makes of x. Absent points, and those values, stay as they are.
func (e *Encoder) renderEach(kept []float64, change func(y, x []float64, at span)) bool {
	for at := range e.spans() {
		x, y := e.without(kept, at), e.source.y[:at.n]
		change(y, x, at)
		tile.Narrow(e.bytes(e.y, at), y, e.chunk.Type, tile.Identity)
		if e.own.Count < e.n || len(kept) > 0 {
			tile.CopyAbsent(e.bytes(e.y, at), e.bytes(e.chunk.Data, at), x, false)
		}
	}
	return true
}

// bitsFamily rounds mantissas. Its step is the value of the last bit that is kept, where the first is 1.
// It also serves relative bounds that are too fine for a logarithmic grid.
var bitsFamily = &family{name: "bits", widest: widestBits, render: renderBits, single: true}

func widestBits(e *Encoder) float64 {
	if bits, asked := e.Require.KeepBits(); asked && e.chunk.Type.IsFloat() {
		return math.Ldexp(1, -bits)
	}
	l := e.limits
	onlyRelative := finite(l.relative) && l.floor == 0 && !finite(l.ceiling) && e.Zero == 0
	if _, exponent := math.Frexp(min(l.relative, 0.5)); e.chunk.Type.IsFloat() && l.relative > 0 && (l.relative < finestLadder || e.powersOfTwo && onlyRelative) {
		return math.Ldexp(1, exponent)
	}
	return 0
}

func renderBits(e *Encoder, s setting) bool {
	_, exponent := math.Frexp(s.step)
	dropped := uint(max(0, min(mantissaBits, mantissaBits+exponent-1)))
	return dropped > 0 && e.renderEach(e.fills, func(y, x []float64, _ span) {
		for i, value := range x {
			bits := math.Float64bits(value)
			y[i] = math.Float64frombits((bits + (1<<(dropped-1) - 1) + bits>>dropped&1) >> dropped << dropped)
		}
	})
}
