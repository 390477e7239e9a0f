package lattice

import (
	"math"
	"math/bits"

	"github.com/gridpress/gridpress/internal/ints"
)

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
