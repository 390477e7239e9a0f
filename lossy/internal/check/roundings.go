package check

import (
	"math"

	"github.com/gridpress/gridpress/lossy/internal/finite"
	"github.com/gridpress/gridpress/lossy/internal/requirement"
	"github.com/gridpress/gridpress/lossy/internal/tile"
)

// measuredSteps is how many steps a survey tries. They reach from about 3 to 20 times a mean bound: rounding causes a
// mean error of a quarter of the step, and less where many values are zero.
const measuredSteps = 11

// Rounding is what rounding to the multiples of a step would do to some values.
// It lets chunks that share a grid use up a mean bound, although none of them can search for the step.
type Rounding struct {
	Step   float64 `json:"step"`
	Count  int     `json:"count"`
	SumAbs float64 `json:"sum_abs"` // of the errors
}

// surveyRoundings measures rising steps that may suit a mean-abs term. They follow from the requirement alone, and
// have three significant bits, so that their multiples are exact in float32.
func (s *Source) surveyRoundings() []Rounding {
	t, found := s.Require.Alone(requirement.MeanAbsolute)
	if !found || !s.Chunk.Type.IsFloat() || t.Value == 0 || !finite.Is(32*t.Value) {
		return nil
	}
	roundings := make([]Rounding, measuredSteps)
	fraction, exponent := math.Frexp(4 * t.Value)
	first := int(8*fraction) - 1 // This is the step below 4 times the bound, in eighths of its power of two.
	for i := range roundings {
		eighths := first + i
		roundings[i].Step = math.Ldexp(float64(4+eighths%4), exponent-4+eighths/4)
	}
	for at := range s.fullSpans() {
		x := s.Original(at)
		y := s.decoded[:at.Len]
		for i := range roundings {
			r := &roundings[i]
			tile.Round(y, x, 0, r.Step)
			d := tile.Compare(x, y, 0)
			r.Count += d.Count
			r.SumAbs = finite.Clamp(r.SumAbs + d.SumAbs)
		}
	}
	return roundings
}

func (s *Survey) mergeRoundings(other []Rounding) {
	for i, r := range other {
		if i == len(s.Roundings) {
			s.Roundings = append(s.Roundings, Rounding{Step: r.Step})
		}
		s.Roundings[i].Count += r.Count
		s.Roundings[i].SumAbs = finite.Clamp(s.Roundings[i].SumAbs + r.SumAbs)
	}
}
