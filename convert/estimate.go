package convert

import (
	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/scan"
)

const (
	// sampledTiles trades the time of a dry run against its accuracy.
	sampledTiles = 8
	// indexBytes is about what HDF5 spends on a chunked variable, and then on each of its chunks.
	indexBytes, indexBytesPerChunk = 500, 20
)

// samples returns up to count tiles, spread evenly over a variable, and how many it has.
func samples(v *ncfile.Variable, tile []int, count int) (tiles []ncfile.Box, total int) {
	grid := scan.Grid(v.Shape, tile)
	total = scan.Points(grid)
	count = min(count, total)
	for i := range count {
		start, index := make([]int, len(tile)), int((float64(i)+0.5)/float64(count)*float64(total))
		for axis := len(tile) - 1; axis >= 0; axis-- {
			start[axis], index = index%grid[axis]*tile[axis], index/grid[axis]
		}
		tiles = append(tiles, ncfile.Box{Start: start, Count: tile}.Overlap(ncfile.WholeBox(v.Shape)))
	}
	return tiles, total
}

// estimate fills in the result from a few chunks of each variable.
func (c *conversion) estimate() error {
	s := scan.Start(scan.Options{Threads: c.Threads, WorkPerValue: c.workPerValue()})
	c.result.Status, c.result.OutputBytes = Estimated, c.result.InputBytes
	for _, t := range c.transfers {
		if t.stored = t.source.Stored; t.source.Len() == 0 || !t.target.CodesInGo() || len(t.target.Storage.Filters) == 0 {
			continue
		}
		tiles, total := samples(t.source, scan.TileOf(t.target), sampledTiles)
		if written, sparse := t.source.Written(); sparse {
			tiles, total = written[:min(len(written), sampledTiles)], len(written)
		}
		t.stored = 0
		for _, tile := range tiles {
			s.Slabs(t.source, tile.Tiles(scan.TileOf(t.target)), scan.TileOf(t.target), func(box ncfile.Box, values []byte) (func() error, error) {
				e, err := t.encode(box, values)
				return func() error {
					defer e.Return()
					if t.stored += int64(len(e.Data)) * int64(total) / int64(len(tiles)); t.loss != nil {
						t.loss.record(t.target, box, e.outcome)
					}
					return nil
				}, err
			})
		}
		s.Then(func() error {
			if c.result.OutputBytes += t.stored - t.source.Stored; t.source.Storage.Chunks == nil {
				c.result.OutputBytes += indexBytes + indexBytesPerChunk*int64(total)
			}
			return nil
		})
	}
	if err := s.Wait(); err != nil {
		return err
	}
	return c.summarize()
}
