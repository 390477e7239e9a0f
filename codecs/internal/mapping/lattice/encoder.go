package lattice

import (
	"math"

	"github.com/gridpress/gridpress/codecs/internal/entropy/varbits"
	"github.com/gridpress/gridpress/internal/coding/patches"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
)

const (
	tile = 2048
	// maxRange bounds a segment's integers, with room for their differences.
	maxRange = 1 << 30
	// alignedRange is how far integers may spread for the sake of meaning the same on every plane.
	alignedRange = 1 << 20
	// distantStray is how many steps from its neighbour a stray is no longer part of the field.
	distantStray = 1 << 10
	// refits is how often a guess is made again with the values that it missed.
	refits = 3
	// missesToRefit is how many of those are enough to learn from.
	missesToRefit = 48
)

// Encoder turns floats of type F, whose bits are W, into integers. It keeps its buffers from block to block.
type Encoder[F Float, W element.Word] struct {
	fitter
	values   []F
	holes    []byte
	integers []int32
	segment  int // how many values share a lattice
	lattices []Lattice
	bounds   [][2]int32 // of each segment's integers
	top      int32
	missed   []int32 // where a lattice does not give the value
	strays   int     // how many of those are more than a rounding away
	rebuilt  [tile]F
	table    []W
	patches  patches.List
	side     varbits.Writer
}

func asWords[W element.Word, F Float](values []F) []W {
	return element.View[W](element.AsBytes(values))
}

// draw samples the finite values between two places, in runs of four, because neighbours have small gaps.
func (e *Encoder[F, W]) draw(start, end, count int) {
	const run = 4
	e.sample = e.sample[:0]
	runs := min(count, end-start+run-1) / run
	for round := 0; round < 4 && len(e.sample) < count/2 && (round == 0 || end-start > 2*count); round++ {
		for k := range max(runs, 1) {
			from := start + k*run
			if room := (end - start) / max(runs, 1); room > run {
				from = start + k*room + ints.Scatter(k+round*runs, room-run+1)
			}
			for i := from; i < min(from+run, end); i++ {
				if e.holes == nil || e.holes[i] == 0 {
					e.addToSample(i)
				}
			}
		}
	}
}

func (e *Encoder[F, W]) addToSample(i int) {
	if value := float64(e.values[i]); math.Abs(value) < 1e200 {
		e.sample = append(e.sample, value)
	}
}

// The sizes of samples. A binary step shows in a few values; any other needs enough of them to find near neighbours.
const (
	smallSample = 48
	largeSample = 512
)

// fitRange guesses the lattice of some values.
func (e *Encoder[F, W]) fitRange(start, end int, before *Lattice) (guess, bool) {
	e.draw(start, end, smallSample)
	g, found := e.fit(before, false)
	isAll := end-start <= smallSample
	if found && (g.settled || isAll) && (g.Unit() > 16*e.ulp(e.largest) || g.Step == before.Step) {
		return g, found
	}
	e.draw(start, end, largeSample)
	return e.fit(before, true)
}

// Quantise fills integers with those of values, which are planes of that size, and reports whether they have lattices.
// In a single plane each row may have its own, as where rows are times. holes is nil, or nonzero for each value that does
// not count.
func (e *Encoder[F, W]) Quantise(integers []int32, values []F, holes []byte, plane, row int) bool {
	e.single = uint64(^W(0)) == math.MaxUint32
	e.values, e.holes, e.integers = values, holes, integers
	n := len(values)
	e.draw(0, n, largeSample)
	whole, isWhole := e.fit(&plain, false)
	if plane == n && row >= minRow && row < n && (!isWhole || whole.Step <= 16*e.ulp(e.largest)) {
		plane = e.rowOrWhole(row)
		e.draw(0, n, largeSample)
	}
	if plane == n {
		if !isWhole || whole.Step <= 16*e.ulp(e.largest) {
			whole, isWhole = e.fit(&plain, true)
		}
		return isWhole && e.quantiseAll(n, whole)
	}
	start := n / plane / 2 * plane
	one, isOne := e.fitRange(start, start+plane, &plain)
	if !isOne || one.Scale != 1 || lowestBit(one.Step) < exponent(one.Step)-12 {
		// One plane shows no binary lattice, so the whole may have another kind.
		e.draw(0, n, largeSample)
		whole, isWhole = e.fit(&plain, true)
	}
	if isWhole && (!isOne || !e.planesAreCoarser(whole.Unit(), plane, &one.Lattice)) {
		if e.draw(0, n, largeSample); e.quantiseAll(n, whole) {
			return true
		}
	}
	return isOne && e.quantiseAll(plane, one) && (plane >= smallSample || e.areCoarse())
}

// minRow is the fewest values in a row that may have a lattice of its own.
const minRow = 16

// rowOrWhole returns row where some rows show coarse binary lattices that the whole does not, and otherwise all values.
func (e *Encoder[F, W]) rowOrWhole(row int) int {
	const tried = 4
	rows, first := len(e.values)/row, plain
	alike := true
	for i := range tried {
		start := (2*i + 1) * rows / (2 * tried) * row
		e.draw(start, start+row, smallSample)
		g, found := e.fit(&plain, false)
		if !found || !g.exact || g.Step < 4*e.ulp(e.largest) {
			return len(e.values)
		}
		if i == 0 {
			first = g.Lattice
		}
		alike = alike && g.Lattice == first
	}
	if alike {
		return len(e.values)
	}
	return row
}

// areCoarse reports whether most planes' lattices are more than the last place of their values.
func (e *Encoder[F, W]) areCoarse() bool {
	fine := 0
	for i := range e.lattices {
		if l := &e.lattices[i]; l.Unit() <= 2*e.ulp(max(math.Abs(l.Value(e.bounds[i][0]-l.First)), math.Abs(l.Value(e.bounds[i][1]-l.First)))) {
			fine++
		}
	}
	return fine < len(e.lattices)/4+1
}

// planesAreCoarser reports whether lattices of their own would save planes more bits than they cost.
func (e *Encoder[F, W]) planesAreCoarser(unit float64, plane int, typical *Lattice) bool {
	const tried, cost = 5, 16
	planes, saved := len(e.values)/plane, 0
	for i := range tried {
		start := (2*i + 1) * planes / (2 * tried) * plane
		e.draw(start, start+plane, smallSample)
		if g, found := e.fit(typical, false); found && (g.settled || plane < smallSample) {
			saved += exponent(g.Unit() / unit * 1.2)
		}
	}
	return saved*plane > tried*cost
}

// quantiseAll gives each segment a lattice. With one segment, the sample is the one that first was fitted to.
func (e *Encoder[F, W]) quantiseAll(segment int, first guess) bool {
	e.segment, e.lattices, e.bounds, e.missed, e.strays = segment, e.lattices[:0], e.bounds[:0], e.missed[:0], 0
	g, lacking := first, 0
	e.top = 0
	for start := 0; start < len(e.values); start += segment {
		if before := g.Lattice; segment < len(e.values) {
			var found bool
			if g, found = e.fitRange(start, start+segment, &before); !found {
				if g, lacking = e.lastPlace(), lacking+segment; lacking > len(e.values)/4 {
					return false
				}
			}
		}
		if !e.quantiseSegment(start, start+segment, &g) || e.strays > len(e.values)/fewStrays {
			return false
		}
	}
	low, high, aligned := e.bounds[0][0], e.bounds[0][1], true
	for i, b := range e.bounds {
		low, high, aligned = min(low, b[0]), max(high, b[1]), aligned && e.lattices[i].Step == e.lattices[0].Step
	}
	aligned = aligned && int64(high)-int64(low) < alignedRange
	for i := range e.lattices {
		if e.lattices[i].First = e.bounds[i][0]; aligned {
			e.lattices[i].First = low
		}
		e.top = max(e.top, e.bounds[i][1]-e.lattices[i].First)
		ints.Lower(e.integers[i*segment:][:segment], e.lattices[i].First)
	}
	return true
}

// Missed returns where the lattices do not give the value, and how many of those are more than a rounding away.
func (e *Encoder[F, W]) Missed() (places []int32, strays int) { return e.missed, e.strays }

// Top returns the greatest integer.
func (e *Encoder[F, W]) Top() int32 { return e.top }

// IsLastPlace reports whether the first lattice is no coarser than the type's own precision makes it.
func (e *Encoder[F, W]) IsLastPlace() bool { return e.lattices[0].Unit() <= e.ulp(e.largest) }

// Lattices returns the lattice of each segment: one for the whole, or one for each plane.
func (e *Encoder[F, W]) Lattices() []Lattice { return e.lattices }
