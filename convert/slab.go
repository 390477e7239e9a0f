package convert

import (
	"slices"

	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/ncfile"
)

// A slab is what is read at once: whole tiles, and where memory allows, whole grains of the source.
const (
	// smallestSlab trades memory against the cost of each read.
	smallestSlab = 1 << 20
	// largestSlab lets two be at work at once.
	largestSlab = heldBytes / 2
	// longRun is how many bytes in a row make a read of plain values cheap.
	longRun = 4 << 10
	// mostRereads is how often a grain may be decoded, on average, before a temporary file is cheaper.
	mostRereads = 3
)

func product(shape []int) int { return ncfile.Box{Count: shape}.Len() }

func ceilDiv(n, by int) int { return (n + by - 1) / by }

func roundUp(n, to int) int { return ceilDiv(n, to) * to }

// grown returns a multiple of a tile, longest on the last axes, of up to so many bytes.
func grown(v *ncfile.Variable, tile []int, bytes int) []int {
	shape := slices.Clone(tile)
	for axis := len(shape) - 1; axis >= 0; axis-- {
		room := max(bytes/(product(shape)*v.Type.Size), 1)
		shape[axis] *= min(room, max(ceilDiv(v.Shape[axis], shape[axis]), 1))
	}
	return shape
}

// tileOf returns the pieces in which a variable is best written or read.
func tileOf(v *ncfile.Variable) []int {
	if v.Storage.Chunks != nil {
		return v.Storage.Chunks
	}
	return grown(v, slices.Repeat([]int{1}, len(v.Shape)), smallestSlab)
}

// slabShape also says whether such slabs decode each grain few enough times.
func slabShape(v *ncfile.Variable, tile []int) (slab []int, efficient bool) {
	grain := v.Values.Grain()
	if grain == nil {
		for bytes := smallestSlab; ; bytes *= 2 {
			if slab = grown(v, tile, bytes); runBytes(v, slab) >= longRun || bytes >= largestSlab/2 {
				return slab, true
			}
		}
	}
	limit := max(largestSlab, (product(grain)+product(grain)/4)*v.Type.Size)
	slab = slices.Clone(tile)
	for {
		// Lengthen the axis on which that saves the most.
		best, bestSaving := []int(nil), 1.05
		for axis, n := range slab {
			for _, length := range []int{min(2*n, roundUp(grain[axis], tile[axis])), 2 * n, n + tile[axis]} {
				next := slices.Clone(slab)
				next[axis] = min(length, roundUp(v.Shape[axis], tile[axis]))
				saving := rereads(v.Shape, slab, grain) / rereads(v.Shape, next, grain)
				if saving > bestSaving && next[axis] > n && product(next)*v.Type.Size <= limit {
					best, bestSaving = next, saving
				}
			}
		}
		if best == nil {
			return grown(v, slab, smallestSlab), rereads(v.Shape, slab, grain) <= mostRereads
		}
		slab = best
	}
}

// runBytes returns how many bytes of a slab lie together in a plain array, or longRun if it is all of it.
func runBytes(v *ncfile.Variable, slab []int) int {
	run := v.Type.Size
	for axis, n := range slices.Backward(slab) {
		if run *= min(n, v.Shape[axis]); n < v.Shape[axis] {
			return run
		}
	}
	return longRun
}

// rereads returns how many slabs meet a grain, on average.
func rereads(shape, slab, grain []int) float64 {
	times := 1.0
	for axis, n := range shape {
		common := int(ints.GCD(uint64(slab[axis]), uint64(grain[axis])))
		// Each cut between slabs splits a grain, unless it is also a cut between grains.
		splits := (n-1)/slab[axis] - (n-1)/(slab[axis]/common*grain[axis])
		times *= 1 + float64(splits)/float64(ceilDiv(n, grain[axis]))
	}
	return times
}
