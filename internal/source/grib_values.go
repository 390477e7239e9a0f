package source

import (
	"math"
	"slices"
	"sync"

	"github.com/gridpress/gridpress/grib2"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ncfile"
)

// gribFields reads a variable by unpacking its fields.
type gribFields[T grib2.Float] struct {
	fields  []*grib2.Field
	shape   []int
	grid    *grib2.Grid
	scratch sync.Pool // of *[]T, for boxes that hold a part of a field
}

func (g *gribFields[T]) Grain() []int {
	plane := g.grid.Shape()
	return append(slices.Repeat([]int{1}, len(g.shape)-len(plane)), plane...)
}

func (g *gribFields[T]) Read(box ncfile.Box, dst []byte) error {
	grain, rest := g.Grain(), element.View[T](dst)
	for cell := range box.Tiles(grain) {
		index := 0
		for axis, start := range cell.Start[:len(grain)-len(g.grid.Shape())] {
			index = index*g.shape[axis] + start
		}
		if cell.Overlap(box).Equal(cell) {
			if err := g.unpack(index, rest[:g.grid.Points]); err != nil {
				return err
			}
			rest = rest[g.grid.Points:]
			continue
		}
		values, _ := g.scratch.Get().(*[]T)
		if values == nil {
			values = new(make([]T, g.grid.Points))
		}
		if err := g.unpack(index, *values); err != nil {
			return err
		}
		ncfile.CopyOverlap(dst, box, element.AsBytes(*values), cell, element.TypeOf[T]().Size())
		g.scratch.Put(values)
	}
	return nil
}

func (g *gribFields[T]) unpack(index int, dst []T) error {
	if g.fields[index] == nil {
		for i := range dst {
			dst[i] = T(math.NaN())
		}
		return nil
	}
	_, err := grib2.Decode(g.fields[index], dst, 1)
	return err
}

// placeStep, in degrees, is what stored places are rounded to: 14 m. On a lattice they take a few bits a point.
const placeStep = 1.0 / (1 << 13)

// gribPlaces reads the latitude or the longitude of every point.
type gribPlaces struct {
	grid      *grib2.Grid
	longitude bool
}

func (gribPlaces) Grain() []int { return nil }

func (p gribPlaces) Read(box ncfile.Box, dst []byte) error {
	last := len(box.Count) - 1
	first, width := box.Start[last], box.Count[last]
	if last > 0 {
		first += box.Start[0] * p.grid.Columns
	}
	lats, lons := make([]float64, width), make([]float64, width)
	wanted := lats
	if p.longitude {
		wanted = lons
	}
	for row := range slices.Chunk(element.View[float32](dst)[:box.Len()], max(width, 1)) {
		if err := p.grid.LatLons(first, lats, lons); err != nil {
			return err
		}
		for i, angle := range wanted {
			row[i] = float32(math.RoundToEven(angle/placeStep)*placeStep + 0) // the sum turns -0 into 0
		}
		first += p.grid.Columns
	}
	return nil
}

// IsComputed reports whether a variable is the latitude or longitude of a GRIB grid's points, which the file lacks.
func IsComputed(v *ncfile.Variable) bool {
	_, computed := v.Values.(gribPlaces)
	return computed
}
