package lossy

import (
	"math"

	"github.com/gridpress/gridpress/lossy/internal/tile"
)

// Survey sums up the values that a requirement is about: those that are finite, and neither missing nor padding.
// The zero value is that of no values.
type Survey struct {
	Count   int     `json:"count"`
	Nonzero int     `json:"nonzero"`
	Min     float64 `json:"min"`
	Max     float64 `json:"max"`
	Least   float64 `json:"least"`   // the smallest magnitude above zero
	SumAbs  float64 `json:"sum_abs"` // of magnitudes
	Mean    float64 `json:"mean"`
	Squares float64 `json:"squares"` // the sum of squared distances from the mean
}

// SurveyChunk returns the survey of one chunk. The variable's is that of all its chunks, merged.
func (v *Variable) SurveyChunk(c Chunk) (Survey, error) {
	var total Survey
	if err := v.Validate(c); err != nil {
		return total, err
	}
	s := new(source)
	s.open(v, c)
	for at := range s.spans() {
		total.Merge(surveyOf(s.original(at), v.Zero))
	}
	return total, nil
}

func surveyOf(x []float64, zero float64) Survey {
	m := tile.Measure(x, zero)
	if m.Count == 0 {
		return Survey{}
	}
	shift := saturate(m.Sum) / float64(m.Count)
	squares := max(0, saturate(m.Squares-float64(shift*m.Sum)))
	return Survey{m.Count, m.Nonzero, m.Min, m.Max, saturate(m.Least), saturate(m.SumAbs), saturate(m.Pivot + shift), squares}
}

// Merge adds the values that other covers.
func (s *Survey) Merge(other Survey) {
	if s.Count == 0 || other.Count == 0 {
		if s.Count == 0 {
			*s = other
		}
		return
	}
	share, gap := float64(other.Count)/float64(s.Count+other.Count), saturate(other.Mean-s.Mean)
	s.Squares = saturate(s.Squares + other.Squares + float64(gap*gap*share*float64(s.Count)))
	s.Mean = saturate(s.Mean + float64(gap*share))
	s.Count, s.Nonzero = s.Count+other.Count, s.Nonzero+other.Nonzero
	s.Min, s.Max, s.Least = min(s.Min, other.Min), max(s.Max, other.Max), min(s.Least, other.Least)
	s.SumAbs = saturate(s.SumAbs + other.SumAbs)
}

func (s Survey) spread() float64 { return saturate(s.Max - s.Min) }

func (s Survey) magnitude() float64 { return max(-s.Min, s.Max) }

// saturate keeps a sum that overflowed within what JSON can carry.
func saturate(x float64) float64 {
	if finite(x) {
		return x
	}
	if x < 0 {
		return -math.MaxFloat64
	}
	return math.MaxFloat64
}
