package families

import (
	"slices"

	"github.com/gridpress/gridpress/internal/cf"
	"github.com/gridpress/gridpress/lossy/internal/check"
	"github.com/gridpress/gridpress/lossy/internal/finite"
	"github.com/gridpress/gridpress/lossy/internal/requirement"
	"github.com/gridpress/gridpress/lossy/internal/tile"
)

// promises is what the encoder keeps to without being asked. See "What is kept without asking" in docs/lossy.md.
type promises struct {
	// clamp leaves values as they are, but within the variable's range where that is promised.
	clamp tile.Map
	// plateaus are values that stay exact, commonest first. Nearby values may join one, but may not cross it.
	plateaus []float64
	// OrderedAxes lists the axes along which each trial must be checked not to fall.
	OrderedAxes []int
	// SharedGrid says that the block must be rounded to the same grid as all the others, to keep an order among them.
	SharedGrid bool
}

// makePromises decides what is promised, and returns the terms that say so at each point.
func (b *Block) makePromises(whole check.Statistics) (terms []requirement.Term) {
	b.promises = promises{clamp: tile.Identity}
	if b.BoundOnly() {
		return nil
	}
	if fill := cf.DefaultFill(b.Chunk.Type); !b.isFloat() && b.Chunk.Type.Size() > 1 && finite.Is(fill) {
		terms = append(terms, requirement.Term{Kind: requirement.Missing, Value: fill})
	}
	// Pieces that are quantized one by one must agree, so nothing may depend on the values of one piece.
	if b.Purpose != ForStream && b.Survey == nil && !b.Require.HasMeanOrRange() {
		return terms
	}
	for _, order := range b.Findings.Orders {
		b.OrderedAxes = append(b.OrderedAxes, order.Axis)
	}
	// Bit rounding says what each value becomes, and a value at an end of the range would need more bits.
	if _, asked := b.Require.KeepBits(); asked {
		return terms
	}
	b.clamp.Low = whole.Min
	b.clamp.High = whole.Max
	b.plateaus = b.Findings.Plateaus
	terms = append(terms,
		requirement.Term{Kind: requirement.Minimum, Value: whole.Min},
		requirement.Term{Kind: requirement.Maximum, Value: whole.Max})
	for _, value := range b.plateaus {
		if value > whole.Min {
			terms = append(terms, requirement.Term{Kind: requirement.Minimum, Value: value})
		}
		if value < whole.Max {
			terms = append(terms, requirement.Term{Kind: requirement.Maximum, Value: value})
		}
	}
	return terms
}

func (b *Block) isPlateau(value float64) bool { return slices.Contains(b.plateaus, value) }

// zeroIsInnerPlateau reports whether zero is a plateau with values of the block on both sides.
func (b *Block) zeroIsInnerPlateau() bool {
	return b.isPlateau(b.Zero) && b.Field.Min < b.Zero && b.Zero < b.Field.Max
}

// HasPlateauOffZero reports whether the block reaches a plateau that a grid through 0 may miss.
func (b *Block) HasPlateauOffZero() bool {
	return slices.ContainsFunc(b.plateaus, func(value float64) bool {
		return value != 0 && b.Field.Min <= value && value <= b.Field.Max
	})
}
