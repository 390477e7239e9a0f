package check

import (
	"math"
	"slices"

	"github.com/gridpress/gridpress/lossy/internal/finite"
	"github.com/gridpress/gridpress/lossy/internal/requirement"
	"github.com/gridpress/gridpress/lossy/internal/tile"
)

// These rules hold under every requirement.
const (
	absentRule = "values that are missing, NaN or infinite stay as they are"
	finiteRule = "finite values stay finite"
)

// Fault is a point that breaks a clause, or one of the rules that always hold.
type Fault struct {
	Index             int
	Original, Decoded float64
	// Clause is nil where the point breaks a rule.
	Clause requirement.Clause
	rule   string
}

// Errors sums up the differences of decoded values from original ones, at points that are not absent.
type Errors struct {
	Sum, SumAbs, Squares float64
	Max, MaxRelative     float64
}

// Merge adds the points that other covers.
func (e *Errors) Merge(other Errors) {
	e.Sum += other.Sum
	e.SumAbs += other.SumAbs
	e.Squares += other.Squares
	e.Max = max(e.Max, other.Max)
	e.MaxRelative = max(e.MaxRelative, other.MaxRelative)
}

// Spent returns the sum of errors that a mean term bounds.
func (e Errors) Spent(t requirement.Term) float64 {
	if t.Kind == requirement.Bias {
		return math.Abs(e.Sum)
	}
	return e.SumAbs
}

// Budget returns the sum of errors that a mean term allows over those values.
func Budget(t requirement.Term, values Statistics) float64 {
	switch t.Kind {
	case requirement.MeanRelative:
		return t.Value * values.SumAbs
	case requirement.MeanRangeRelative:
		return t.Value * values.Range() * float64(values.Count)
	}
	return t.Value * float64(values.Count)
}

// Compare returns a span's errors, and passes each point that breaks a pointwise term or a rule to report.
// The span's values are x in the original and y in decoded.
func (s *Source) Compare(j *Judge, at Span, x, y []float64, decoded []byte, report func(Fault)) Errors {
	d := tile.Compare(x, y, s.Zero)
	outliersMoved := false
	if d.Count < at.Len && !tile.CopyAbsent(s.Bytes(decoded, at), s.Bytes(s.Chunk.Data, at), x, true) {
		outliersMoved = s.compareAbsent(at, x, y, decoded, report)
	}
	if outliersMoved {
		d = tile.Compare(x, y, s.Zero)
	}
	errors := Errors{Sum: d.Sum, SumAbs: d.SumAbs, Squares: d.Squares, Max: d.Max, MaxRelative: d.MaxRelative}

	// The tile's extremes mostly show that a clause holds, and then its points need not be visited.
	var buffer [8]requirement.Clause
	undecided := j.clauses
	if finite.Is(d.SumAbs) && !outliersMoved {
		undecided = j.appendUndecided(buffer[:0], d, x, y)
		if len(undecided) == 0 {
			return errors
		}
	}
	for i := range x {
		if !finite.Is(x[i]) {
			continue
		}
		if !finite.Is(y[i]) {
			report(Fault{Index: at.Start + i, Original: x[i], Decoded: y[i], rule: finiteRule})
			continue
		}
		if broken := j.firstBroken(undecided, x[i], y[i]); broken != nil {
			report(Fault{Index: at.Start + i, Original: x[i], Decoded: y[i], Clause: broken})
		}
	}
	return errors
}

// compareAbsent reports the absent points that changed. A reader's check ignores padding, and lets one NaN stand for
// another unless every bit is required. The encoder holds itself to every bit of both.
//
// No term says that outliers stay, so a reader's check judges one that moved like any other point. compareAbsent puts
// its value back into x for that, and reports whether there was any such point.
func (s *Source) compareAbsent(at Span, x, y []float64, decoded []byte, report func(Fault)) (outliersMoved bool) {
	_, lossless := s.Require.Alone(requirement.Lossless)
	everyBit := lossless || s.Encoding || !s.Chunk.Type.IsFloat()
	var stored [tile.Size]float64
	tile.Widen(stored[:at.Len], s.Bytes(s.Chunk.Data, at), s.Chunk.Type)
	for i := range x {
		index := at.Start + i
		if finite.Is(x[i]) || s.sameBits(decoded, index) {
			continue
		}
		if s.padding != nil && s.padding[index] && !s.Encoding {
			continue
		}
		if !s.Encoding && slices.Contains(s.Findings.Outliers, stored[i]) {
			x[i] = stored[i]
			outliersMoved = true
			continue
		}
		sameValue := stored[i] == y[i] || math.IsNaN(stored[i]) && math.IsNaN(y[i])
		if everyBit || !sameValue {
			report(Fault{Index: index, Original: stored[i], Decoded: y[i], rule: absentRule})
		}
	}
	return outliersMoved
}
