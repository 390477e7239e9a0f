package check

import (
	"github.com/gridpress/gridpress/lossy/internal/finite"
	"github.com/gridpress/gridpress/lossy/internal/tile"
)

// Statistics sums up the values at points that are not absent. The zero value stands for no values.
// A magnitude is a value's distance from the variable's zero.
type Statistics struct {
	Count   int     `json:"count"`
	Nonzero int     `json:"nonzero"`
	Min     float64 `json:"min"`
	Max     float64 `json:"max"`
	Least   float64 `json:"least"`   // the smallest magnitude above zero
	SumAbs  float64 `json:"sum_abs"` // the sum of the magnitudes
	Mean    float64 `json:"mean"`
	Squares float64 `json:"squares"` // the sum of squared distances from the mean
}

// Measure returns the statistics of a tile.
func Measure(x []float64, zero float64) Statistics {
	m := tile.Measure(x, zero)
	if m.Count == 0 {
		return Statistics{}
	}
	// The tile's sums are of distances from a pivot, and the mean lies this far from that pivot.
	shift := finite.Clamp(m.Sum) / float64(m.Count)
	return Statistics{
		Count:   m.Count,
		Nonzero: m.Nonzero,
		Min:     m.Min,
		Max:     m.Max,
		Least:   finite.Clamp(m.Least),
		SumAbs:  finite.Clamp(m.SumAbs),
		Mean:    finite.Clamp(m.Pivot + shift),
		Squares: max(0, finite.Clamp(m.Squares-float64(shift*m.Sum))),
	}
}

// Merge adds the values that other covers.
func (s *Statistics) Merge(other Statistics) {
	if s.Count == 0 {
		*s = other
		return
	}
	if other.Count == 0 {
		return
	}
	// This is Chan's formula for the variance of two groups together.
	share := float64(other.Count) / float64(s.Count+other.Count)
	gap := finite.Clamp(other.Mean - s.Mean)
	s.Squares = finite.Clamp(s.Squares + other.Squares + float64(gap*gap*share*float64(s.Count)))
	s.Mean = finite.Clamp(s.Mean + float64(gap*share))

	s.Count += other.Count
	s.Nonzero += other.Nonzero
	s.Min = min(s.Min, other.Min)
	s.Max = max(s.Max, other.Max)
	s.Least = min(s.Least, other.Least)
	s.SumAbs = finite.Clamp(s.SumAbs + other.SumAbs)
}

// Range returns the distance from the lowest value to the highest.
func (s Statistics) Range() float64 { return finite.Clamp(s.Max - s.Min) }

// MaxAbs returns the largest absolute value as it is stored, whatever the variable's zero is.
func (s Statistics) MaxAbs() float64 { return max(-s.Min, s.Max) }
