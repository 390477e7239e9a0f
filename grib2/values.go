package grib2

import (
	"slices"

	"github.com/gridpress/gridpress/grib2/internal/unpack"
)

// Float is a type that values can be read as.
type Float interface{ float32 | float64 }

// Values returns all values, with NaN where one is missing, in dst if that has the capacity. They come in the order
// of the grid: as stored, except that rows in alternating directions are all turned the way of the first.
func (f *Field) Values(dst []float64) ([]float64, error) { return Decode(f, dst, 1) }

// Values32 is [Field.Values], rounded to float32.
func (f *Field) Values32(dst []float32) ([]float32, error) { return Decode(f, dst, 1) }

// Decode is [Field.Values] for either type. JPEG 2000 uses up to threads goroutines.
func Decode[T Float](f *Field, dst []T, threads int) ([]T, error) {
	err := f.decode(func(d *decoder, bitmap []byte, count int) error {
		dst = slices.Grow(dst[:0], f.Grid.Points)[:f.Grid.Points]
		// The stored values go to the end, from where they can spread forwards in place.
		stored := &filler[T]{rest: dst[len(dst)-count:], scratch: d.floats[:]}
		if err := d.run(f, count, threads, stored); err != nil {
			return err
		}
		if count < len(dst) {
			spread(dst, bitmap, count)
		}
		if f.alternating() {
			for row := 1; row < f.Grid.Rows; row += 2 {
				start, end := f.Grid.rowExtent(row)
				slices.Reverse(dst[start:end])
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return dst, nil
}

// alternating reports whether every other row is stored backwards.
func (f *Field) alternating() bool { return f.Grid.alternating != f.Packing.boustrophedonic }

// storedIndex returns where among the points of the message a point of the grid is.
func (f *Field) storedIndex(point int) int {
	if !f.alternating() {
		return point
	}
	row := f.Grid.rowOf(point)
	if row%2 == 0 {
		return point
	}
	start, end := f.Grid.rowExtent(row)
	return start + end - 1 - point
}

// decode calls use with scratch memory, the field's bitmap if it has one, and the number of stored values.
func (f *Field) decode(use func(d *decoder, bitmap []byte, count int) error) error {
	if err := f.Err(); err != nil {
		return err
	}
	d := decoders.Get()
	defer decoders.Put(d)
	if !f.hasBitmap() {
		return f.fault(use(d, nil, f.Packing.count))
	}
	bitmap, err := f.file.read(f.bitmap, &d.bitmap)
	if err != nil {
		return f.fault(err)
	}
	count := countOnes(bitmap, 0, f.Grid.Points)
	if f.Packing.count != countFromBitmap && f.Packing.count != count {
		return f.fault(damaged("%d values for a bitmap with %d points set", f.Packing.count, count))
	}
	return f.fault(use(d, bitmap, count))
}

// filler is the sink that keeps every value.
type filler[T Float] struct {
	rest    []T       // the part of the result that is still to fill
	scratch []float64 // holds a batch on its way to float32
}

func (f *filler[T]) room(count int) []float64 {
	if direct, ok := any(f).(*filler[float64]); ok {
		return direct.rest[:count]
	}
	return f.scratch[:count]
}

func (f *filler[T]) take(values []float64) {
	if narrow, ok := any(f).(*filler[float32]); ok {
		unpack.Narrow(narrow.rest, values)
	}
	f.rest = f.rest[len(values):]
}
