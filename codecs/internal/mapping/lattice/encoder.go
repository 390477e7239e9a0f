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
	// distantOutlier is how many steps from its neighbour an outlier is no longer part of the field.
	distantOutlier = 1 << 10
	// refits is how often a guess is made again with the values that it missed.
	refits = 3
	// missesToRefit is how many missed values are enough to learn from.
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
	outliers int     // how many of those are more than a rounding away
	rebuilt  [tile]F
	table    []W
	patches  patches.List
	side     varbits.Writer
}

func asWords[W element.Word, F Float](values []F) []W {
	return element.View[W](element.AsBytes(values))
}

// draw samples the finite values between two places, in runs of four, because neighbours have small gaps. Where holes
// leave the sample short, it goes round again at other places.
func (e *Encoder[F, W]) draw(start, end, count int) {
	const run, maxRounds = 4, 4
	e.sample = e.sample[:0]
	runs := min(count, end-start+run-1) / run
	rounds := 1
	if end-start > 2*count {
		rounds = maxRounds
	}
	for round := 0; round < rounds && len(e.sample) < count/2; round++ {
		for k := range max(runs, 1) {
			from := start + k*run
			room := (end - start) / max(runs, 1)
			if room > run {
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
	const largest = 1e200 // products of larger values could overflow
	value := float64(e.values[i])
	if math.Abs(value) < largest {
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
	if found && (g.settled || isAll) && (e.isCoarse(g.Unit()) || g.Step == before.Step) {
		return g, found
	}
	e.draw(start, end, largeSample)
	return e.fit(before, true)
}

// Quantize fills integers with those of values, which are planes of that size, and reports whether they have lattices.
// In a single plane each row may have its own, as where rows are times. holes is nil, or nonzero for each value that
// does not count.
func (e *Encoder[F, W]) Quantize(integers []int32, values []F, holes []byte, plane, row int) bool {
	e.single = uint64(^W(0)) == math.MaxUint32
	e.values = values
	e.holes = holes
	e.integers = integers
	n := len(values)
	e.draw(0, n, largeSample)
	whole, isWhole := e.fit(&plain, false)
	isClear := isWhole && e.isCoarse(whole.Step)
	if plane == n && row >= minRow && row < n && !isClear {
		plane = e.rowOrWhole(row)
		e.draw(0, n, largeSample)
	}
	if plane < n {
		return e.quantizePlanes(plane, whole, isWhole)
	}
	if !isWhole || !e.isCoarse(whole.Step) {
		whole, isWhole = e.fit(&plain, true)
	}
	return isWhole && e.quantizeAll(n, whole)
}

// quantizePlanes chooses between one lattice for the block and one for each plane. whole is the quick guess at the
// first, if isWhole is set.
func (e *Encoder[F, W]) quantizePlanes(plane int, whole guess, isWhole bool) bool {
	n := len(e.values)
	middle := n / plane / 2 * plane
	one, isOne := e.fitRange(middle, middle+plane, &plain)
	if !isOne || !one.isBinary() {
		// One plane shows no binary lattice, so the whole may have another kind.
		e.draw(0, n, largeSample)
		whole, isWhole = e.fit(&plain, true)
	}
	if isWhole && (!isOne || !e.planesAreCoarser(whole.Unit(), plane, &one.Lattice)) {
		e.draw(0, n, largeSample)
		if e.quantizeAll(n, whole) {
			return true
		}
	}
	// A few values always lie on some lattice, so tiny planes must show that theirs are real.
	isTiny := plane < smallSample
	if !isOne || isTiny && !e.manyMayBeCoarse(plane, &one.Lattice) || !e.quantizeAll(plane, one) {
		return false
	}
	return !isTiny || e.areCoarse()
}

// manyMayBeCoarse looks at a few planes, since fitting thousands of tiny ones takes far longer than coding them. It
// reports false where most of those show no lattice that is more than the ULP of their values.
func (e *Encoder[F, W]) manyMayBeCoarse(plane int, typical *Lattice) bool {
	const mostTried = 24
	planes := len(e.values) / plane
	tried := min(mostTried, planes)
	fine := 0
	for k := range tried {
		start := ints.Spread(k, tried, 1, planes) * plane
		g, found := e.fitRange(start, start+plane, typical)
		if found && g.Unit() <= 2*e.ulp(e.largest) {
			fine++
		}
	}
	return 2*fine <= tried
}

// isBinary reports whether the step is a power of two times a small odd number.
func (l *Lattice) isBinary() bool {
	const oddBits = 12
	return l.Scale == 1 && lowestBit(l.Step) >= exponent(l.Step)-oddBits
}

// minRow is the fewest values in a row that may have a lattice of its own.
const minRow = 16

// rowOrWhole returns how many values should share a lattice: a row, where some rows show coarse binary lattices that
// the whole does not, and otherwise all.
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

// areCoarse reports whether most planes' lattices are more than the ULP of their values.
func (e *Encoder[F, W]) areCoarse() bool {
	fine := 0
	for i := range e.lattices {
		l := &e.lattices[i]
		least := l.Value(e.bounds[i][0] - l.First)
		greatest := l.Value(e.bounds[i][1] - l.First)
		if l.Unit() <= 2*e.ulp(max(math.Abs(least), math.Abs(greatest))) {
			fine++
		}
	}
	return fine < len(e.lattices)/4+1
}

// planesAreCoarser reports whether lattices of their own would save planes more bits than they cost.
func (e *Encoder[F, W]) planesAreCoarser(unit float64, plane int, typical *Lattice) bool {
	const (
		tried  = 5   // planes
		cost   = 16  // bits that a plane's lattice takes
		margin = 1.2 // keeps a ratio just under a power of two from losing its bit
	)
	planes, saved := len(e.values)/plane, 0
	for i := range tried {
		start := (2*i + 1) * planes / (2 * tried) * plane
		e.draw(start, start+plane, smallSample)
		g, found := e.fit(typical, false)
		if found && (g.settled || plane < smallSample) {
			saved += exponent(g.Unit() / unit * margin)
		}
	}
	return saved*plane > tried*cost
}

// quantizeAll gives each segment a lattice. With one segment, the sample is the one that first was fitted to.
func (e *Encoder[F, W]) quantizeAll(segment int, first guess) bool {
	e.segment = segment
	e.lattices = e.lattices[:0]
	e.bounds = e.bounds[:0]
	e.missed = e.missed[:0]
	e.outliers = 0
	e.top = 0
	g := first
	lacking := 0 // values in segments without a lattice
	for start := 0; start < len(e.values); start += segment {
		if segment < len(e.values) {
			before := g.Lattice
			var found bool
			g, found = e.fitRange(start, start+segment, &before)
			if !found {
				g = e.ulpLattice()
				lacking += segment
			}
		}
		if lacking > len(e.values)/4 || !e.quantizeSegment(start, start+segment, &g) {
			return false
		}
		if e.outliers > len(e.values)/fewOutliers {
			return false
		}
	}
	e.lowerIntegers()
	return true
}

// lowerIntegers makes the integers start at 0. Segments with one step get one origin, so that an integer means the same
// on each of them.
func (e *Encoder[F, W]) lowerIntegers() {
	low, high := e.bounds[0][0], e.bounds[0][1]
	aligned := true
	for i, bounds := range e.bounds {
		low = min(low, bounds[0])
		high = max(high, bounds[1])
		aligned = aligned && e.lattices[i].Step == e.lattices[0].Step
	}
	aligned = aligned && int64(high)-int64(low) < alignedRange
	for i := range e.lattices {
		first := e.bounds[i][0]
		if aligned {
			first = low
		}
		e.lattices[i].First = first
		e.top = max(e.top, e.bounds[i][1]-first)
		ints.Lower(e.integers[i*e.segment:][:e.segment], first)
	}
}

// Missed returns where the lattices do not give the value, and how many of those are more than a rounding away.
func (e *Encoder[F, W]) Missed() (places []int32, outliers int) { return e.missed, e.outliers }

// Top returns the greatest integer.
func (e *Encoder[F, W]) Top() int32 { return e.top }

// IsULP reports whether the first lattice is no coarser than the type's own precision makes it.
func (e *Encoder[F, W]) IsULP() bool { return e.lattices[0].Unit() <= e.ulp(e.largest) }

// Lattices returns the lattice of each segment: one for the whole, or one for each plane.
func (e *Encoder[F, W]) Lattices() []Lattice { return e.lattices }
