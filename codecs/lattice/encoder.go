package lattice

import (
	"math"
	"math/bits"

	"github.com/gridpress/gridpress/codecs/element"
	"github.com/gridpress/gridpress/codecs/ints"
	"github.com/gridpress/gridpress/codecs/patches"
	"github.com/gridpress/gridpress/codecs/varbits"
	"github.com/gridpress/gridpress/codecs/wire"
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
				from = start + k*room + int(uint64(uint32(k+round*runs)*0x9e3779b9)*uint64(room-run+1)>>32)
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
func (e *Encoder[F, W]) fitRange(start, end int, before *Lattice, search bool) (guess, bool) {
	e.draw(start, end, smallSample)
	g, found := e.fit(before, false)
	if found && g.settled && (g.Unit() > 16*e.ulp(e.largest) || g.Step == before.Step) || end-start <= smallSample && !search {
		return g, found
	}
	e.draw(start, end, largeSample)
	return e.fit(before, search)
}

// Quantise fills integers with those of values, which are planes of that size, and reports whether they have lattices.
// holes is nil, or nonzero for each value that does not count.
func (e *Encoder[F, W]) Quantise(integers []int32, values []F, holes []byte, plane int) bool {
	e.single = uint64(^W(0)) == math.MaxUint32
	e.values, e.holes, e.integers = values, holes, integers
	n := len(values)
	e.draw(0, n, largeSample)
	whole, isWhole := e.fit(&plain, false)
	if plane == n {
		if !isWhole || whole.Step <= 16*e.ulp(e.largest) {
			whole, isWhole = e.fit(&plain, true)
		}
		return isWhole && e.quantiseAll(n, whole)
	}
	start := n / plane / 2 * plane
	one, isOne := e.fitRange(start, start+plane, &plain, true)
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
		if before, found := g.Lattice, true; segment < len(e.values) {
			if g, found = e.fitRange(start, start+segment, &before, true); !found {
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

func (e *Encoder[F, W]) quantiseSegment(start, end int, g *guess) bool {
	missed, strays := len(e.missed), e.strays
	for left := refits; ; left-- {
		e.missed, e.strays = e.missed[:missed], strays
		bounds, done := e.prove(start, end, g, left > 0)
		if done == end && (left == 0 || len(e.missed)-missed <= (end-start)/2048 || !g.exact && e.strays == strays) {
			e.lattices, e.bounds = append(e.lattices, g.Lattice), append(e.bounds, bounds)
			return int64(bounds[1])-int64(bounds[0]) < maxRange
		}
		if left == 0 {
			return false
		}
		fresh := e.missed[missed:]
		for i := 0; i < len(fresh); i += len(fresh)/missesToRefit + 1 {
			e.addToSample(int(fresh[i]))
		}
		// A few strays must not talk a settled lattice into a finer step.
		mayRefine := !g.settled || e.strays-strays > (done-start)/fewStrays
		if better, found := e.fit(&plain, true); found && better.Lattice != g.Lattice && (mayRefine || better.Unit() > 0.99*g.Unit()) {
			*g = better
		} else {
			left = 1
		}
	}
}

// prove quantises a segment and notes the values that do not come back. It returns where it stopped: early where there
// are too many strays, or where mayStop allows it and there is enough to learn from.
func (e *Encoder[F, W]) prove(start, end int, g *guess, mayStop bool) (bounds [2]int32, done int) {
	var differing, missing [tile / 64]uint64
	missed, strays, rounding := len(e.missed), e.strays, 2*e.noise()
	typical := int32(0)
	if a, b := g.inverse(); len(e.sample) > 0 {
		typical = nearest(e.sample[len(e.sample)/3], a, b)
	}
	bounds = [2]int32{math.MaxInt32, math.MinInt32}
	for done = start; done < end; {
		n := min(tile, end-done)
		values, integers, rebuilt := e.values[done:][:n], e.integers[done:][:n], e.rebuilt[:n]
		quantise(integers, values, &g.Lattice)
		rebuild(rebuilt, integers, &g.Lattice)
		ints.Differ(differing[:], asWords[W](values), asWords[W](rebuilt))
		if e.holes != nil {
			ints.Differ(missing[:], e.holes[done:][:n], noHoles[:])
			ints.SetHoles(ints.Unsigned(integers), e.holes[done:], uint32(typical))
		}
		for word := range (n + 63) / 64 {
			for set := differing[word] &^ missing[word]; set != 0; set &= set - 1 {
				i := 64*word + bits.TrailingZeros64(set)
				e.missed = append(e.missed, int32(done+i))
				if !(math.Abs(float64(values[i]-rebuilt[i])) <= rounding) {
					e.strays++
					neighbour := typical
					if done+i > start {
						neighbour = e.integers[done+i-1]
					}
					// The patch stores a stray whatever its integer is, so a distant one takes its neighbour's.
					if distance := int64(integers[i]) - int64(neighbour); max(distance, -distance) > distantStray {
						integers[i] = neighbour
					}
				}
			}
		}
		low, high := ints.Bounds(integers)
		bounds, done = [2]int32{min(bounds[0], low), max(bounds[1], high)}, done+n
		lessons := e.strays - strays
		if g.exact {
			lessons = len(e.missed) - missed
		}
		if mayStop && lessons > max(missesToRefit, (end-start)/2048) || e.strays > len(e.values)/fewStrays {
			break
		}
	}
	return bounds, done
}

var noHoles [tile]byte

// Missed returns where the lattices do not give the value, and how many of those are more than a rounding away.
func (e *Encoder[F, W]) Missed() (places []int32, strays int) { return e.missed, e.strays }

// Top returns the greatest integer.
func (e *Encoder[F, W]) Top() int32 { return e.top }

// IsLastPlace reports whether the first lattice is no coarser than the type's own precision makes it.
func (e *Encoder[F, W]) IsLastPlace() bool { return e.lattices[0].Unit() <= e.ulp(e.largest) }

// Lattices returns the lattice of each segment: one for the whole, or one for each plane.
func (e *Encoder[F, W]) Lattices() []Lattice { return e.lattices }

// Append appends the lattices and their patches. The integers must be as Quantise left them.
func (e *Encoder[F, W]) Append(dst []byte) []byte {
	e.side.Reset()
	before := &plain
	for i := range e.lattices {
		e.lattices[i].write(&e.side, before)
		before = &e.lattices[i]
	}
	dst = wire.AppendSection(wire.AppendCount(dst, len(e.lattices)), e.side.Bytes())
	words, tabled := asWords[W](e.values), e.makeTable()
	if dst = wire.AppendCount(dst, len(e.table)); tabled {
		dst = e.patches.Append(dst)
	}
	e.patches.Reset()
	if tabled {
		e.findMissesOfTable()
	}
	for _, i := range e.missed {
		if k := e.integers[i]; tabled {
			patches.Add(&e.patches, int(i), words[i], e.table[k])
		} else {
			patches.Add(&e.patches, int(i), words[i], e.wordOf(&e.lattices[int(i)/e.segment], k))
		}
	}
	e.values, e.holes, e.integers = nil, nil, nil
	return e.patches.Append(dst)
}

func (e *Encoder[F, W]) wordOf(l *Lattice, k int32) W {
	e.rebuilt[0] = F(l.Value(k))
	return asWords[W](e.rebuilt[:1])[0]
}

// makeTable fills e.table and its patches, where it saves many more patches than it needs.
func (e *Encoder[F, W]) makeTable() bool {
	size := int(e.top) + 1
	if e.table = e.table[:0]; len(e.lattices) > 1 || size > len(e.values) || len(e.missed)-e.strays < len(e.values)/256+16 {
		return false
	}
	formula := tabulate[F](e.table, 2*size, &e.lattices[0])
	e.table = formula[size:]
	copy(e.table, formula[:size])
	words := asWords[W](e.values)
	for _, i := range e.missed {
		if k := e.integers[i]; math.Abs(float64(e.values[i])-e.lattices[0].Value(k)) <= 2*e.noise() {
			e.table[k] = words[i]
		}
	}
	e.patches.Reset()
	count := 0
	for k, word := range e.table {
		if word != formula[k] {
			patches.Add(&e.patches, k, word, formula[k])
			count++
		}
	}
	if e.table = append(formula[:0], e.table...); 3*count > 2*len(e.missed) {
		e.table = e.table[:0]
	}
	return len(e.table) > 0
}

func (e *Encoder[F, W]) findMissesOfTable() {
	var differing [tile / 64]uint64
	e.missed = e.missed[:0]
	for start := 0; start < len(e.values); start += tile {
		n := min(tile, len(e.values)-start)
		found := asWords[W](e.rebuilt[:n])
		ints.LookUp(found, e.table, e.integers[start:])
		ints.Differ(differing[:], found, asWords[W](e.values[start:][:n]))
		for word, set := range differing[:(n+63)/64] {
			for ; set != 0; set &= set - 1 {
				if i := start + 64*word + bits.TrailingZeros64(set); e.holes == nil || e.holes[i] == 0 {
					e.missed = append(e.missed, int32(i))
				}
			}
		}
	}
}

// tabulate returns the words of the integers below size, in buffer.
func tabulate[F Float, W element.Word](buffer []W, size int, l *Lattice) []W {
	var integers [256]int32
	for k := range integers {
		integers[k] = int32(k)
	}
	table, moved := element.Resize(buffer, size), *l
	for start := 0; start < size; start, moved.First = start+len(integers), moved.First+int32(len(integers)) {
		rebuild(element.View[F](element.AsBytes(table[start:min(start+len(integers), size)])), integers[:], &moved)
	}
	return table
}
