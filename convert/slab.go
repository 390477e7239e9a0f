package convert

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/gridpress/gridpress/codecs/ints"
	"github.com/gridpress/gridpress/ncfile"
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

// spilled is a variable's values in a temporary file, cut so that each slab reads only its own. It turns series into
// maps, or maps into series, in one pass over the source.
type spilled struct {
	file   *os.File
	slab   []int
	pieces map[string][]piece // by the start of their slab
}

type piece struct {
	box    ncfile.Box
	offset int64
}

func (s *scanner) spill(v *ncfile.Variable, slab []int) (*spilled, error) {
	file, err := os.CreateTemp(s.spillDir, "gridpress-rechunk-")
	if err != nil {
		return nil, err
	}
	out, end := &spilled{file, slab, map[string][]piece{}}, int64(0)
	reader := newScanner(s.ctx, s.threads, "", nil)
	reader.fail(os.Remove(file.Name()))
	source := grown(v, v.Values.Grain(), largestSlab/4)
	reader.scanSlabs(v, ncfile.WholeBox(v.Shape).Tiles(source), source, func(box ncfile.Box, values []byte) (func() error, error) {
		sorted, at := ncfile.Borrow(len(values)), 0
		for target := range box.Tiles(slab) {
			part := target.Overlap(box)
			ncfile.CopyOverlap(sorted.Data[at:], part, values, box, v.Type.Size)
			at += part.Len() * v.Type.Size
		}
		return func() error {
			defer sorted.Return()
			for target := range box.Tiles(slab) {
				key, part := fmt.Sprint(target.Start), target.Overlap(box)
				out.pieces[key] = append(out.pieces[key], piece{part, end})
				end += int64(part.Len() * v.Type.Size)
			}
			_, err := file.Write(sorted.Data)
			return err
		}, nil
	})
	if err := reader.wait(); err != nil {
		return nil, errors.Join(err, out.close())
	}
	return out, nil
}

func (s *spilled) close() error { return s.file.Close() }

func (s *spilled) Grain() []int { return s.slab }

// Read takes whole slabs only.
func (s *spilled) Read(box ncfile.Box, dst []byte) error {
	size := len(dst) / box.Len()
	for _, p := range s.pieces[fmt.Sprint(box.Start)] {
		values := ncfile.Borrow(p.box.Len() * size)
		if _, err := s.file.ReadAt(values.Data, p.offset); err != nil {
			return err
		}
		ncfile.CopyOverlap(dst, box, values.Data, p.box, size)
		values.Return()
	}
	return nil
}
