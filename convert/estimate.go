package convert

import (
	"slices"

	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/scan"
)

const (
	// sampledTiles trades the time of a dry run against its accuracy.
	sampledTiles = 8
	// indexBytes is about what HDF5 spends on the index of a chunked variable, besides indexBytesPerChunk.
	indexBytes         = 500
	indexBytesPerChunk = 20
)

// samples returns up to count tiles, spread evenly over a variable, and how many tiles it has in all.
func samples(v *ncfile.Variable, tile []int, count int) (tiles []ncfile.Box, total int) {
	grid := scan.Grid(v.Shape, tile)
	total = scan.Points(grid)
	count = min(count, total)
	for i := range count {
		index := int((float64(i) + 0.5) / float64(count) * float64(total))
		start := unravel(index, grid)
		for axis := range start {
			start[axis] *= tile[axis]
		}
		tiles = append(tiles, ncfile.Box{Start: start, Count: tile}.Overlap(ncfile.WholeBox(v.Shape)))
	}
	return tiles, total
}

// unravel returns the coordinates of the point that has an index in C order.
func unravel(index int, shape []int) []int {
	point := make([]int, len(shape))
	for axis, length := range slices.Backward(shape) {
		point[axis] = index % length
		index /= length
	}
	return point
}

// estimate fills in the result from a few chunks of each variable.
func (c *conversion) estimate() error {
	c.result.Status = Estimated
	// Each variable's gain is taken off the source's size, which must count all GRIB files, and as they are unwrapped.
	var stored int64
	for _, t := range c.transfers {
		stored += t.source.Stored
	}
	c.result.OutputBytes = max(c.result.InputBytes, stored)
	s := scan.Start(scan.Options{Threads: c.Threads, WorkPerValue: c.workPerValue()})
	for _, t := range c.transfers {
		if t.source.Len() == 0 || !t.target.CodesInGo() || len(t.target.Storage.Filters) == 0 {
			t.stored = t.source.Stored
			continue
		}
		chunks := t.startEstimate(s)
		s.Then(func() error {
			if t.hasGrown() {
				t.stored = t.source.Stored
			} else if t.source.Storage.Chunks == nil {
				c.result.OutputBytes += indexBytes + indexBytesPerChunk*int64(chunks)
			}
			c.result.OutputBytes += t.stored - t.source.Stored
			return nil
		})
	}
	if err := s.Wait(); err != nil {
		return err
	}
	if c.mustShrink() && c.result.OutputBytes >= c.result.InputBytes {
		return noGainError{"it would probably be no smaller"}
	}
	return c.summarize()
}

// startEstimate queues samples to be encoded, and returns how many chunks they stand for.
func (t *transfer) startEstimate(s *scan.Scanner) int {
	tile := scan.TileOf(t.target)
	sampled, total := samples(t.source, tile, sampledTiles)
	written, sparse := t.source.Written()
	if sparse {
		sampled = written[:min(len(written), sampledTiles)]
		total = len(written)
	}
	visit := func(box ncfile.Box, values []byte) (func() error, error) {
		e, err := t.encode(box, values)
		return func() error {
			defer e.Return()
			t.stored += int64(len(e.Data)) * int64(total) / int64(len(sampled))
			if t.loss != nil {
				t.loss.record(t.target, box, e.outcome)
			}
			return nil
		}, err
	}
	for _, box := range sampled {
		s.Slabs(t.source, box.Tiles(tile), tile, visit)
	}
	return total
}
