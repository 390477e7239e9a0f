package source

import (
	"bytes"
	"math"
	"slices"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/codecs"
	"github.com/gridpress/gridpress/grib2"
	"github.com/gridpress/gridpress/internal/coding/mesh"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ncfile"
)

// gribPlaces reads the latitude or the longitude of every point, to within [mesh.Tolerance], which is 7 m.
type gribPlaces struct {
	grid      *grib2.Grid
	longitude bool
}

// Grain returns the tiles in which the places are fitted. The codec finds the fit again if its blocks are those tiles.
func (p gribPlaces) Grain() []int {
	tile := slices.Clone(p.grid.Shape())
	rowsAtMost := max(codecs.MaxValues*tile[0]/max(p.grid.Points, 1), 1)
	tiles := (tile[0] + rowsAtMost - 1) / rowsAtMost
	tile[0] = (tile[0] + tiles - 1) / max(tiles, 1)
	return tile
}

func (p gribPlaces) Read(box ncfile.Box, dst []byte) error {
	grain := p.Grain()
	for tile := range box.Tiles(grain) {
		// The last tile is fitted at its full size, as its chunk is coded.
		if tile.Equal(box) {
			return p.fit(element.View[float32](dst), tile)
		}
		values := make([]float32, tile.Len())
		if err := p.fit(values, tile); err != nil {
			return err
		}
		ncfile.CopyOverlap(dst, box, element.AsBytes(values), tile, element.Float32.Size())
	}
	return nil
}

// fit fills a tile, which has whole rows. Points past the end of the grid are NaN.
func (p gribPlaces) fit(dst []float32, tile ncfile.Box) (err error) {
	rows, cols, first := 1, tile.Count[0], tile.Start[0]
	if len(tile.Count) == 2 {
		rows, cols = tile.Count[0], tile.Count[1]
		first *= cols
	}
	other := make([]float64, cols)
	mesh.Fit(dst, rows, cols, func(angles []float64, row, col int) {
		point := first + row*cols + col
		count := min(len(angles), max(p.grid.Points-point, 0))
		for i := count; i < len(angles); i++ {
			angles[i] = math.NaN()
		}
		lats, lons := angles[:count], other[:count]
		if p.longitude {
			lats, lons = lons, lats
		}
		if count > 0 && err == nil {
			err = p.grid.LatLons(point, lats, lons)
		}
	})
	return err
}

// IsComputed reports whether a variable is the latitude or longitude of a GRIB grid's points, which the file lacks.
// Its chunks should be its grain.
func IsComputed(v *ncfile.Variable) bool {
	_, computed := v.Values.(gribPlaces)
	return computed
}

// CodecFor returns the options that were asked for, with what a GRIB variable's grid says about its values.
func CodecFor(v *ncfile.Variable, asked gridpress.Options) gridpress.Options {
	fields, onGrid := v.Values.(interface{ rowLengths() []int })
	if onGrid {
		asked.Rows = codecs.NewRows(fields.rowLengths())
	}
	if !IsComputed(v) {
		return asked
	}
	asked.Model, asked.Coder = "", ""
	if len(v.Shape) == 1 {
		// Along a reduced grid's row the rounded steps repeat in a pattern, and so do whole rows. Only zstd sees that.
		asked.Model, asked.Coder = "spatial", "zstd"
	}
	return asked
}

// SamePlaces reports whether a variable is computed, and other values agree with its own as far as both can. Another
// release or another processor may have fitted them differently.
func SamePlaces(v *ncfile.Variable, own, other []byte) bool {
	if !IsComputed(v) {
		return false
	}
	if bytes.Equal(own, other) {
		return true
	}
	return slices.EqualFunc(element.View[float32](own), element.View[float32](other), samePlace)
}

func samePlace(a, b float32) bool {
	const turn = 360
	apart := math.Abs(float64(a) - float64(b))
	bothMissing := math.IsNaN(float64(a)) && math.IsNaN(float64(b))
	return min(apart, math.Abs(apart-turn)) <= 2*mesh.Tolerance || bothMissing
}
