package lattice

import (
	"math"
	"math/bits"

	"github.com/gridpress/gridpress/internal/ints"
)

// rareMiss is the share of values, as one in so many, that a lattice may miss without being fitted again.
const rareMiss = 2048

// quantizeSegment proves a guess on a segment, and improves it from its misses a few times. It reports whether the
// segment has a lattice in the end.
func (e *Encoder[F, W]) quantizeSegment(start, end int, g *guess) bool {
	missedBefore := len(e.missed)
	outliersBefore := e.outliers
	for refitsLeft := refits; ; refitsLeft-- {
		e.missed = e.missed[:missedBefore]
		e.outliers = outliersBefore
		bounds, done := e.prove(start, end, g, refitsLeft > 0)
		missed := e.missed[missedBefore:]
		outliers := e.outliers - outliersBefore
		// A guess that missed part of its own sample is expected to round some values another way.
		isGood := len(missed) <= (end-start)/rareMiss || !g.exact && outliers == 0
		if done == end && (isGood || refitsLeft == 0) {
			e.lattices = append(e.lattices, g.Lattice)
			e.bounds = append(e.bounds, bounds)
			return int64(bounds[1])-int64(bounds[0]) < maxRange
		}
		if refitsLeft == 0 {
			return false
		}
		for i := 0; i < len(missed); i += len(missed)/missesToRefit + 1 {
			e.addToSample(int(missed[i]))
		}
		// A few outliers must not talk a settled lattice into a finer step.
		mayRefine := !g.settled || outliers > (done-start)/fewOutliers
		better, found := e.fit(&plain, true)
		if found && better.Lattice != g.Lattice && (mayRefine || better.Unit() > 0.99*g.Unit()) {
			*g = better
		} else {
			refitsLeft = 1 // Nothing was learnt, so the next round is the last.
		}
	}
}

// prove quantizes a segment and notes the values that do not come back. It returns where it stopped: early where there
// are too many outliers, or where mayStop allows it and there is enough to learn from.
func (e *Encoder[F, W]) prove(start, end int, g *guess, mayStop bool) (bounds [2]int32, done int) {
	var differing, missing [tile / 64]uint64
	missed := len(e.missed)
	outliers := e.outliers
	rounding := 2 * e.noise()
	typical := int32(0)
	a, b := g.inverse()
	if len(e.sample) > 0 {
		typical = nearest(e.sample[len(e.sample)/3], a, b)
	}
	bounds = [2]int32{math.MaxInt32, math.MinInt32}
	for done = start; done < end; {
		n := min(tile, end-done)
		values := e.values[done:][:n]
		integers := e.integers[done:][:n]
		rebuilt := e.rebuilt[:n]
		quantize(integers, values, &g.Lattice)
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
				if math.Abs(float64(values[i]-rebuilt[i])) <= rounding {
					continue
				}
				e.outliers++
				neighbour := typical
				if done+i > start {
					neighbour = e.integers[done+i-1]
				}
				// The patch stores an outlier whatever its integer is, so a distant one takes its neighbour's.
				distance := int64(integers[i]) - int64(neighbour)
				if max(distance, -distance) > distantOutlier {
					integers[i] = neighbour
				}
			}
		}
		low, high := ints.Bounds(integers)
		bounds = [2]int32{min(bounds[0], low), max(bounds[1], high)}
		done = done + n
		lessons := e.outliers - outliers
		if g.exact {
			lessons = len(e.missed) - missed
		}
		enoughToRefit := lessons > max(missesToRefit, (end-start)/rareMiss)
		if mayStop && enoughToRefit || e.outliers > len(e.values)/fewOutliers {
			break
		}
	}
	return bounds, done
}

var noHoles [tile]byte
