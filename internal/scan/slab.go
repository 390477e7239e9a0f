package scan

import (
	"slices"

	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/ncfile"
)

const (
	// smallestSlab trades memory against the cost of each read.
	smallestSlab = 1 << 20
	// largestSlab lets two slabs be at work at once.
	largestSlab = heldBytes / 2
	// longRun is how many bytes in a row make a read of plain values cheap.
	longRun = 4 << 10
	// mostRereads is how often a grain may be decoded, on average, before a temporary file is cheaper.
	mostRereads = 3
	// leastSaving is the factor by which a longer slab must cut rereads to be worth its memory.
	leastSaving = 1.05
)

// Points returns the number of points in a shape.
func Points(shape []int) int { return ncfile.Box{Count: shape}.Len() }

// Grid returns how many tiles cover a shape along each axis.
func Grid(shape, tile []int) []int {
	grid := make([]int, len(tile))
	for axis, n := range tile {
		grid[axis] = ceilDiv(shape[axis], n)
	}
	return grid
}

func ceilDiv(n, by int) int { return (n + by - 1) / by }

func roundUp(n, to int) int { return ceilDiv(n, to) * to }

// grow returns a multiple of a tile, longest on the last axes, of up to so many bytes.
func grow(v *ncfile.Variable, tile []int, bytes int) []int {
	shape := slices.Clone(tile)
	for axis := len(shape) - 1; axis >= 0; axis-- {
		room := max(bytes/(Points(shape)*v.Type.Size), 1)
		needed := max(ceilDiv(v.Shape[axis], shape[axis]), 1)
		shape[axis] *= min(room, needed)
	}
	return shape
}

// Rows returns the shape of a run of a variable's values, in C order, of up to so many bytes.
func Rows(v *ncfile.Variable, bytes int) []int {
	return grow(v, slices.Repeat([]int{1}, len(v.Shape)), bytes)
}

// TileOf returns the shape of the pieces in which a variable is best written.
func TileOf(v *ncfile.Variable) []int {
	if v.Storage.Chunks != nil {
		return v.Storage.Chunks
	}
	return Rows(v, smallestSlab)
}

// slabShape chooses the slabs for a variable and a tile, and says whether they decode each grain few enough times.
func slabShape(v *ncfile.Variable, tile []int) (slab []int, efficient bool) {
	grain := v.Values.Grain()
	if grain == nil {
		return plainSlab(v, tile), true
	}
	// One grain must fit, however large, with a quarter more for rounding it up to whole tiles.
	limit := max(largestSlab, (Points(grain)+Points(grain)/4)*v.Type.Size)
	slab = tile
	for {
		longer := lengthen(v, slab, tile, limit)
		if longer == nil {
			return grow(v, slab, smallestSlab), rereads(v.Shape, slab, grain) <= mostRereads
		}
		slab = longer
	}
}

// plainSlab returns the smallest slab that an array without grains gives in long runs.
func plainSlab(v *ncfile.Variable, tile []int) []int {
	for bytes := smallestSlab; ; bytes *= 2 {
		slab := grow(v, tile, bytes)
		if runBytes(v, slab) >= longRun || bytes >= largestSlab/2 {
			return slab
		}
	}
}

// lengthen returns the slab made longer on the axis where that saves the most rereads, or nil if no axis saves enough
// within the limit, which is in bytes.
func lengthen(v *ncfile.Variable, slab, tile []int, limit int) (best []int) {
	grain := v.Values.Grain()
	bestSaving := leastSaving
	for axis, n := range slab {
		for _, length := range []int{min(2*n, roundUp(grain[axis], tile[axis])), 2 * n, n + tile[axis]} {
			next := slices.Clone(slab)
			next[axis] = min(length, roundUp(v.Shape[axis], tile[axis]))
			saving := rereads(v.Shape, slab, grain) / rereads(v.Shape, next, grain)
			if saving > bestSaving && next[axis] > n && Points(next)*v.Type.Size <= limit {
				best, bestSaving = next, saving
			}
		}
	}
	return best
}

// runBytes returns how many bytes of a slab lie together in a plain array, or longRun if the slab is the whole array.
func runBytes(v *ncfile.Variable, slab []int) int {
	run := v.Type.Size
	for axis, n := range slices.Backward(slab) {
		run *= min(n, v.Shape[axis])
		if n < v.Shape[axis] {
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
