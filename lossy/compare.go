package lossy

import (
	"math"

	"github.com/gridpress/gridpress/lossy/internal/tile"
)

// What a point can break besides a term.
const (
	absentRule = "values that are missing, NaN or infinite stay as they are"
	finiteRule = "finite values stay finite"
)

// fault is a point that breaks a rule.
type fault struct {
	index  int
	x, y   float64
	clause clause // or nil, where the rule is no term
	rule   string
}

// errorSums sums up the errors y - x at points that are not absent.
type errorSums struct {
	sum, sumAbs, squares float64
	max, maxRelative     float64
}

func (e *errorSums) merge(other errorSums) {
	e.sum, e.sumAbs, e.squares = e.sum+other.sum, e.sumAbs+other.sumAbs, e.squares+other.squares
	e.max, e.maxRelative = max(e.max, other.max), max(e.maxRelative, other.maxRelative)
}

// compare returns a span's errors in decoded, whose values are y, and passes each point that breaks a rule to report.
func (s *source) compare(j *judge, at span, x, y []float64, decoded []byte, report func(fault)) errorSums {
	d := tile.Compare(x, y, s.Zero)
	if d.Count < at.n && !tile.CopyAbsent(s.bytes(decoded, at), s.bytes(s.chunk.Data, at), x, true) {
		s.compareAbsent(at, x, y, decoded, report)
	}
	var buffer [8]clause
	open := j.doubtful(buffer[:0], d)
	if !finite(d.SumAbs) {
		open = j.clauses
	} else if len(open) == 0 {
		x = nil
	}
	for i := range x {
		if !finite(x[i]) {
			continue
		}
		if !finite(y[i]) {
			report(fault{at.start + i, x[i], y[i], nil, finiteRule})
		} else if c := j.broken(open, x[i], y[i]); c != nil {
			report(fault{at.start + i, x[i], y[i], c, ""})
		}
	}
	return errorSums{d.Sum, d.SumAbs, d.Squares, d.Max, d.MaxRelative}
}

// compareAbsent lets one NaN stand for another, unless every bit is required. Padding is no part of the variable.
// The encoder holds itself to every bit of both.
func (s *source) compareAbsent(at span, x, y []float64, decoded []byte, report func(fault)) {
	_, strict := s.Require.alone(lossless)
	strict = strict || s.encoding
	var stored [tile.Size]float64
	tile.Widen(stored[:at.n], s.bytes(s.chunk.Data, at), s.chunk.Type)
	for i := range x {
		index := at.start + i
		if finite(x[i]) || s.word(decoded, index) == s.word(s.chunk.Data, index) || s.padding != nil && s.padding[index] && !s.encoding {
			continue
		}
		if strict || !s.chunk.Type.IsFloat() || stored[i] != y[i] && !(math.IsNaN(stored[i]) && math.IsNaN(y[i])) {
			report(fault{index, stored[i], y[i], nil, absentRule})
		}
	}
}
