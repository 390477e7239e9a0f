package families

import (
	"math"

	"github.com/gridpress/gridpress/codecs"
	"github.com/gridpress/gridpress/lossy/internal/check"
	"github.com/gridpress/gridpress/lossy/internal/finite"
	"github.com/gridpress/gridpress/lossy/internal/tile"
)

// lattice serves floats that lie on a lattice already, as data that was packed once does. An error of b reaches
// floor(2b / unit) + 1 of the lattice's points, and a bin of that many points is wider than the grid's 2b.
// The family's step is that 2b.
type lattice struct{}

const (
	// leastLatticeGain is how much wider than the grid's the bins must be, to be worth finding the lattices.
	leastLatticeGain = 1.03
	// latticeSample is how many values show that there is a lattice. A plane of fewer shares the block's.
	latticeSample = 1024
	// longRunSample is how many values from the middle of a long run are asked for its lattice first.
	longRunSample = 1 << 15
	// sameUnitSample is how many values show that a run has the same unit as the one before it.
	sameUnitSample = 32
	// latticeSlack is how far from a lattice point a value may be, in units, after it was rounded to its type.
	latticeSlack = 0x1p-6
)

func (lattice) Traits() Traits { return Traits{Name: "lattice", WidestOnly: true} }

func (lattice) Widest(b *Block) float64 {
	if !b.isFloat() || finite.Is(b.Limits.Relative) || b.Limits.Least < b.Limits.Most {
		return 0
	}
	step := 2 * b.uniformTolerance()
	run := b.latticeRun()
	n := min(run, latticeSample)
	// A sample may be constant or absent, so up to three places in the block are tried.
	for _, eighths := range [...]int{4, 2, 7} {
		runStart := b.Len / run * eighths / 8 * run
		l, found := b.detectLattice(runStart+(run-n)*eighths/8, n)
		if !found {
			continue
		}
		_, width := b.binsOf(l, step)
		if width > leastLatticeGain*step && width > l.Step {
			return step
		}
		return 0
	}
	return 0
}

// latticeRun returns how many consecutive values share a lattice.
func (b *Block) latticeRun() int {
	shape := b.Planes()
	if plane := shape.Rows * shape.Cols; plane >= latticeSample {
		return plane
	}
	return b.Len
}

func (b *Block) detectLattice(start, n int) (codecs.Lattice, bool) {
	data := b.Bytes(b.Chunk.Data, check.Span{Start: start, Len: n})
	return codecs.DetectLattice(codecs.Array{Type: b.Chunk.Type, Shape: []int{n}, Data: data})
}

// latticeOfRun returns the lattice of the run that begins at start with the values x, given that of the run before.
func (b *Block) latticeOfRun(start int, x []float64, previous codecs.Lattice) (codecs.Lattice, bool) {
	// Planes mostly share a unit, and differ only in their offsets.
	if l, found := withSameUnit(previous, x); found {
		return l, true
	}
	run := b.latticeRun()
	if run > 2*longRunSample {
		if l, found := b.detectLattice(start+(run-longRunSample)/2, longRunSample); found {
			return l, true
		}
	}
	return b.detectLattice(start, run)
}

// binsOf returns the middle of one bin of a lattice's points, and the width of each.
func (b *Block) binsOf(l codecs.Lattice, step float64) (origin, width float64) {
	// Values and results are both rounded to the type.
	points := math.Floor(max(0, step-2*b.largestULP())/l.Step) + 1
	if b.Field.Nonzero < b.Field.Count {
		// Zeros stay zero, in the middle of a bin with an odd number of points.
		return 0, float64(2*math.Floor((points-1)/2)+1) * l.Step
	}
	return l.Offset + float64((points-1)/2*l.Step), points * l.Step
}

func (lattice) Render(b *Block, s Setting, decoded []byte) bool {
	run := b.latticeRun()
	var (
		runEnd        int
		current       codecs.Lattice
		origin, width float64
		onePointBins  bool
	)
	startRun := func(x []float64) {
		var found bool
		current, found = b.latticeOfRun(runEnd, x[:min(len(x), run)], current)
		if found {
			origin, width = b.binsOf(current, s.Step)
		} else {
			origin, width = 0, grid{}.snap(b, s.Step)
		}
		onePointBins = found && width == current.Step
		runEnd += run
	}
	b.renderTiles(decoded, func(y, x []float64, at check.Span) {
		for done := 0; done < at.Len; {
			if at.Start+done == runEnd {
				startRun(x[done:])
			}
			part := x[done:min(at.Len, runEnd-at.Start)]
			if onePointBins {
				copy(y[done:], part)
			} else {
				tile.Round(y[done:], part, origin, width)
			}
			done += len(part)
		}
	})
	return true
}

// withSameUnit returns l with the offset of x, and whether the first values of x have l's unit.
func withSameUnit(l codecs.Lattice, x []float64) (codecs.Lattice, bool) {
	seen := 0
	// Unless some value is an odd number of units away, the true unit may be a multiple of l's.
	odd := false
	for _, value := range x {
		if !finite.Is(value) || seen > 0 && value == l.Offset {
			continue
		}
		if seen == 0 {
			l.Offset = value
		}
		units := (value - l.Offset) / l.Step
		whole := math.RoundToEven(units)
		if !(math.Abs(units-whole) < latticeSlack) { // The first run has no unit yet, which gives NaN.
			break
		}
		odd = odd || int64(whole)&1 != 0
		seen++
		if seen == sameUnitSample {
			return l, odd
		}
	}
	return l, false
}
