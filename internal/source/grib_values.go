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
	fields   []*grib2.Field
	shape    []int
	grid     *grib2.Grid
	observer func(*grib2.Field, ncfile.Box, []byte) // may be nil
	scratch  sync.Pool                              // of *[]T, for boxes that hold a part of a field
}

func (g *gribFields[T]) Grain() []int {
	plane := g.grid.Shape()
	return append(slices.Repeat([]int{1}, len(g.shape)-len(plane)), plane...)
}

func (g *gribFields[T]) rowLengths() []int { return g.grid.RowLengths() }

func (g *gribFields[T]) Read(box ncfile.Box, dst []byte) error {
	grain, rest := g.Grain(), element.View[T](dst)
	for cell := range box.Tiles(grain) {
		index := 0
		for axis, start := range cell.Start[:len(grain)-len(g.grid.Shape())] {
			index = index*g.shape[axis] + start
		}
		if cell.Overlap(box).Equal(cell) {
			if err := g.unpack(index, cell, rest[:g.grid.Points]); err != nil {
				return err
			}
			rest = rest[g.grid.Points:]
			continue
		}
		values, _ := g.scratch.Get().(*[]T)
		if values == nil {
			values = new(make([]T, g.grid.Points))
		}
		if err := g.unpack(index, cell, *values); err != nil {
			return err
		}
		ncfile.CopyOverlap(dst, box, element.AsBytes(*values), cell, element.TypeOf[T]().Size())
		g.scratch.Put(values)
	}
	return nil
}

func (g *gribFields[T]) unpack(index int, cell ncfile.Box, dst []T) error {
	if g.fields[index] == nil {
		for i := range dst {
			dst[i] = T(math.NaN())
		}
		return nil
	}
	_, err := grib2.Decode(g.fields[index], dst, 1)
	if err == nil && g.observer != nil {
		g.observer(g.fields[index], cell, element.AsBytes(dst))
	}
	return err
}

// ObserveFields lets package restore see each field as it is unpacked. It is not called while values are being read.
func (g *gribFields[T]) ObserveFields(observer func(f *grib2.Field, box ncfile.Box, values []byte)) {
	g.observer = observer
}
