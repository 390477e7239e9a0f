package families

import (
	"math"

	"github.com/gridpress/gridpress/lossy/internal/check"
	"github.com/gridpress/gridpress/lossy/internal/finite"
	"github.com/gridpress/gridpress/lossy/internal/tile"
)

// grid rounds to the multiples of a step. The exact coder finds that lattice by itself.
type grid struct{}

const (
	// stepBits is the most significant bits in a step. More bits would come closer to the bound, but the step would
	// depend on the size of the values more often, and so differ between pieces of an array.
	stepBits = 6
	// searchedStepBits is for steps that depend on the values anyway.
	searchedStepBits = 8
)

func (grid) Traits() Traits { return Traits{Name: "grid", StepByLevel: true} }

func (grid) Widest(b *Block) float64 {
	if finite.Is(b.Limits.Relative) {
		return b.stepWithin(b.uniformTolerance())
	}
	// The points where a quadratic bound is tighter than this are repaired.
	return b.stepWithin(b.usefulTolerance(b.Limits.Most))
}

func (grid) snap(b *Block, step float64) float64 { return b.snapToType(step, b.Field.MaxAbs()) }

// snapToType rounds a step down until its multiples, up to maxAbs, are exact in the block's type.
func (b *Block) snapToType(step, maxAbs float64) float64 {
	fraction, exponent := math.Frexp(step)
	if b.Purpose == ForGzip && (step >= 1 || b.isFloat()) {
		return math.Ldexp(math.Floor(2*fraction), exponent-1)
	}
	if !b.isFloat() {
		return math.Floor(step)
	}
	bits := stepBits
	if b.searchesStep() {
		bits = searchedStepBits
	}
	// A multiple needs the bits of the step and those of the factor.
	_, largestExponent := math.Frexp(maxAbs + step)
	factorBits := largestExponent - exponent
	bits = max(1, min(bits, Precision(b.Chunk.Type)-factorBits))
	return math.Ldexp(math.Floor(math.Ldexp(fraction, bits)), exponent-bits)
}

func (grid) Render(b *Block, s Setting, decoded []byte) bool {
	// Integers are exact on a grid through any point, so theirs goes through the commonest plateau.
	origin := 0.0
	if !b.isFloat() && len(b.plateaus) > 0 && b.Purpose != ForGzip {
		origin = b.plateaus[0]
	}
	b.renderTiles(decoded, func(y, x []float64, at check.Span) {
		step := s.Step * s.share(at.Level)
		if !b.isFloat() {
			step = max(1, math.Floor(step))
		}
		tile.Round(y, x, origin, step)
	})
	return true
}
