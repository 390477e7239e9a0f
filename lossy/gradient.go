package lossy

import (
	"math"
	"math/big"
)

// compareGradients passes to report each point whose centred difference breaks a gradient term.
// A difference that reaches into another chunk holds if both its ends are within half its bound, so that is asked of
// the end that lies in this one.
func (s *source) compareGradients(decoded []byte, report func(fault)) {
	if !s.Require.has(gradient) {
		return
	}
	x, y := make([]float64, s.n), make([]float64, s.n)
	for at := range s.spans() {
		copy(x[at.start:], s.original(at))
		copy(y[at.start:], s.decoded(decoded, at))
	}
	for _, c := range s.Require.clauses {
		if c[0].kind == gradient {
			s.compareGradient(c, x, y, report)
		}
	}
}

func (s *source) compareGradient(c clause, x, y []float64, report func(fault)) {
	axis := s.axisOf(c[0])
	length, inner, reach := s.chunk.Shape[axis], product(s.chunk.Shape[axis+1:]), 2*c[0].stride
	for k := range s.inside(axis) {
		ahead, aheadIs := s.partner(c[0], k, reach)
		_, behindIs := s.partner(c[0], k, -reach)
		for outer := k * inner; outer < s.n; outer += length * inner {
			for i := outer; i < outer+inner; i++ {
				if !finite(x[i]) || !finite(y[i]) {
					continue
				}
				holds := aheadIs != elsewhere && behindIs != elsewhere || differenceHolds(0, 0, x[i], y[i], c[0].value, c[0].stride)
				if other := i + (ahead-k)*inner; holds && aheadIs == here && finite(x[other]) && finite(y[other]) {
					holds = differenceHolds(x[i], y[i], x[other], y[other], c[0].value, reach)
				}
				if !holds {
					report(fault{i, x[i], y[i], c, ""})
				}
			}
		}
	}
}

// whereabouts says where the other end of a difference lies.
type whereabouts int

const (
	nowhere whereabouts = iota // past the end of the axis
	here
	elsewhere // in another chunk
)

// partner returns the index along t's axis that lies distance from index k of the chunk.
func (s *source) partner(t term, k, distance int) (int, whereabouts) {
	axis := s.axisOf(t)
	place, length := s.chunk.origin(axis)+k+distance, s.Shape[axis]
	if t.periodic {
		place = (place%length + length) % length
	}
	switch index := place - s.chunk.origin(axis); {
	case place < 0 || place >= length:
		return 0, nowhere
	case 0 <= index && index < s.chunk.Shape[axis]:
		return index, here
	}
	return 0, elsewhere
}

// differenceHolds reports whether the errors at two points differ by at most bound * distance, exactly.
func differenceHolds(x0, y0, x1, y1, bound float64, distance int) bool {
	e0, e1, limit := y0-x0, y1-x1, float64(bound*float64(distance))
	if slack := limit - math.Abs(e1-e0); math.Abs(slack) > doubt*(math.Abs(e0)+math.Abs(e1)) || e0 == 0 && e1 == 0 {
		return slack >= 0
	}
	gap, exact := difference(y1, x1), new(big.Rat).SetFloat64(bound)
	return gap.Abs(gap.Sub(gap, difference(y0, x0))).Cmp(exact.Mul(exact, big.NewRat(int64(distance), 1))) <= 0
}
