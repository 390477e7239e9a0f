package lossy

import (
	"math"

	"github.com/gridpress/gridpress/codecs"
	"github.com/gridpress/gridpress/lossy/internal/tile"
)

// latticeFamily serves floats that lie on a lattice already. An error of b reaches floor(2b / unit) + 1 of its points,
// so a bin of that many is wider than the grid's 2b. Its step is that 2b.
var latticeFamily = &family{name: "lattice", widest: widestLattice, render: renderLattice, single: true}

const (
	// leastLatticeGain is how much wider than the grid's the bins must be, to be worth finding the lattices.
	leastLatticeGain = 1.03
	// latticePlane is the fewest values in a plane that is given a lattice of its own, and how many show there is one.
	latticePlane = 1024
)

func widestLattice(e *Encoder) float64 {
	if !e.chunk.Type.IsFloat() || finite(e.limits.relative) || e.limits.least < e.limits.most {
		return 0
	}
	step, n := 2*e.uniformTolerance(), min(e.latticeRun(), latticePlane)
	for _, eighths := range [...]int{4, 2, 7} {
		start := e.n / e.latticeRun() * eighths / 8 * e.latticeRun()
		if l, found := e.latticeOf(start+(e.latticeRun()-n)*eighths/8, n); found {
			if _, bin := e.binsOf(l, step); bin > leastLatticeGain*step && bin > l.Step {
				return step
			}
			return 0
		}
	}
	return 0
}

// latticeRun returns how many consecutive values share a lattice.
func (e *Encoder) latticeRun() int {
	if s := e.shape(); s.Rows*s.Cols >= latticePlane {
		return s.Rows * s.Cols
	}
	return e.n
}

func (e *Encoder) latticeOf(start, n int) (codecs.Lattice, bool) {
	return codecs.DetectLattice(codecs.Array{Type: e.chunk.Type, Shape: []int{n}, Data: e.bytes(e.chunk.Data, span{start: start, n: n})})
}

// latticeOfRun asks the middle of a long run first, which is quicker.
func (e *Encoder) latticeOfRun(start, n int) (codecs.Lattice, bool) {
	const middle = 1 << 15
	if n > 2*middle {
		if l, found := e.latticeOf(start+(n-middle)/2, middle); found {
			return l, true
		}
	}
	return e.latticeOf(start, n)
}

// binsOf returns the middle of one bin of a lattice's points, and the width of all.
func (e *Encoder) binsOf(l codecs.Lattice, step float64) (origin, width float64) {
	// Values and results are both rounded to the type.
	_, exponent := math.Frexp(e.field.magnitude())
	points := math.Floor(max(0, step-math.Ldexp(2, exponent-precision(e.chunk.Type)))/l.Step) + 1
	if e.field.Nonzero < e.field.Count {
		// Zeros stay zero, in the middle of a bin.
		return 0, float64(2*math.Floor((points-1)/2)+1) * l.Step
	}
	return l.Offset + float64((points-1)/2*l.Step), points * l.Step
}

func renderLattice(e *Encoder, s setting) bool {
	run, end := e.latticeRun(), 0
	var origin, width float64
	var l codecs.Lattice
	var found, exact bool
	return e.renderEach(func(y, x []float64, at span) {
		for done := 0; done < at.n; {
			if at.start+done == end {
				// Planes mostly share a unit, and differ only in their offsets.
				if l, found = rebased(l, x[done:min(at.n, done+run)]); !found {
					l, found = e.latticeOfRun(end, run)
				}
				if origin, width, exact = 0, snapToType(e, s.step), false; found {
					origin, width = e.binsOf(l, s.step)
					exact = width == l.Step
				}
				end += run
			}
			part := x[done:min(at.n, end-at.start)]
			if exact {
				copy(y[done:], part)
			} else {
				tile.Round(y[done:], part, origin, width)
			}
			done += len(part)
		}
	})
}

// rebased returns l with the offset of x, if the first values of x show that they have the same unit.
func rebased(l codecs.Lattice, x []float64) (codecs.Lattice, bool) {
	const shown = 32
	seen, odd := 0, false
	for _, value := range x {
		if !finite(value) || seen > 0 && value == l.Offset {
			continue
		}
		if seen == 0 {
			l.Offset = value
		}
		units := (value - l.Offset) / l.Step
		whole := math.RoundToEven(units)
		if !(math.Abs(units-whole) < 0x1p-6) {
			break
		}
		if seen, odd = seen+1, odd || int64(whole)&1 != 0; seen == shown {
			return l, odd
		}
	}
	return l, false
}
