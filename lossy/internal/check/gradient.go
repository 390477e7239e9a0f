package check

import (
	"math"
	"math/big"

	"github.com/gridpress/gridpress/lossy/internal/finite"
	"github.com/gridpress/gridpress/lossy/internal/requirement"
)

// CompareGradients passes to report each point whose centred difference breaks a gradient term.
//
// A difference may reach into another chunk. It holds if each of its ends has at most half the allowed error, so that
// is asked of the end that lies in this chunk.
func (s *Source) CompareGradients(decoded []byte, report func(Fault)) {
	if !s.Require.Has(requirement.Gradient) {
		return
	}
	x := make([]float64, s.Len)
	y := make([]float64, s.Len)
	for at := range s.Spans() {
		copy(x[at.Start:], s.Original(at))
		copy(y[at.Start:], s.Decoded(decoded, at))
	}
	for _, c := range s.Require.Clauses() {
		if c[0].Kind == requirement.Gradient {
			s.compareGradient(c, x, y, report)
		}
	}
}

func (s *Source) compareGradient(c requirement.Clause, x, y []float64, report func(Fault)) {
	t := c[0]
	axis := s.GradientAxis(t)
	length := s.Chunk.Shape[axis]
	stride := s.Chunk.stride(axis)
	distance := 2 * t.Stride
	present := func(i int) bool { return finite.Is(x[i]) && finite.Is(y[i]) }
	for k := range s.inside(axis) {
		ahead, aheadLies := s.otherEnd(t, k, distance)
		_, behindLies := s.otherEnd(t, k, -distance)
		leavesChunk := aheadLies == inOtherChunk || behindLies == inOtherChunk
		holdsAt := func(i int) bool {
			if leavesChunk && !differenceHolds(0, 0, x[i], y[i], t.Value, t.Stride) {
				return false
			}
			other := i + (ahead-k)*stride
			if aheadLies != inThisChunk || !present(other) {
				return true
			}
			return differenceHolds(x[i], y[i], x[other], y[other], t.Value, distance)
		}
		for start := k * stride; start < s.Len; start += length * stride {
			for i := start; i < start+stride; i++ {
				if present(i) && !holdsAt(i) {
					report(Fault{Index: i, Original: x[i], Decoded: y[i], Clause: c})
				}
			}
		}
	}
}

// location says where the other end of a difference lies.
type location int

const (
	pastTheEnd location = iota
	inThisChunk
	inOtherChunk
)

// otherEnd finds what lies at a distance from index k of the chunk, along t's axis. The index that it returns is
// meaningful only inThisChunk.
func (s *Source) otherEnd(t requirement.Term, k, distance int) (int, location) {
	axis := s.GradientAxis(t)
	length := s.Shape[axis]
	place := s.Chunk.origin(axis) + k + distance
	if t.Periodic {
		place = (place%length + length) % length
	}
	if place < 0 || place >= length {
		return 0, pastTheEnd
	}
	index := place - s.Chunk.origin(axis)
	if index < 0 || index >= s.Chunk.Shape[axis] {
		return 0, inOtherChunk
	}
	return index, inThisChunk
}

// differenceHolds reports whether the errors at two points differ by at most bound * distance, exactly.
func differenceHolds(x0, y0, x1, y1, bound float64, distance int) bool {
	e0 := y0 - x0
	e1 := y1 - x1
	slack := float64(bound*float64(distance)) - math.Abs(e1-e0)
	if math.Abs(slack) > RoundingMargin*(math.Abs(e0)+math.Abs(e1)) || e0 == 0 && e1 == 0 {
		return slack >= 0
	}
	gap := difference(y1, x1)
	gap.Sub(gap, difference(y0, x0))
	limit := new(big.Rat).SetFloat64(bound)
	limit.Mul(limit, big.NewRat(int64(distance), 1))
	return gap.Abs(gap).Cmp(limit) <= 0
}
