package grib2

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// Value returns the value of one point, by its index among [Field.Values].
func (f *Field) Value(point int) (float64, error) {
	values, err := f.ValuesAt(nil, []int{point})
	if err != nil {
		return math.NaN(), err
	}
	return values[0], nil
}

// ValuesAt returns the values of some points, in dst if that has the capacity. It takes one pass over the packed
// bytes, and no room for the other values.
func (f *Field) ValuesAt(dst []float64, points []int) ([]float64, error) {
	dst = slices.Grow(dst[:0], len(points))[:len(points)]
	err := f.decode(func(d *decoder, bitmap []byte, count int) error {
		wanted := make([]pick, len(points))
		for i, point := range points {
			if point < 0 || point >= f.Grid.Points {
				return fmt.Errorf("no point %d on a grid of %d", point, f.Grid.Points)
			}
			dst[i] = math.NaN() // stays if the bitmap says that the point has no value
			wanted[i] = pick{f.storedIndex(point), &dst[i]}
		}
		slices.SortFunc(wanted, func(a, b pick) int { return cmp.Compare(a.index, b.index) })
		if bitmap != nil {
			wanted = throughBitmap(wanted, bitmap)
		}
		return d.run(f, count, 1, &picker{wanted: wanted, scratch: d.floats[:]})
	})
	if err != nil {
		return nil, err
	}
	return dst, nil
}

// pick is a wanted value, and where to put it.
type pick struct {
	index int
	to    *float64
}

// throughBitmap turns sorted indexes of points into those of stored values, and drops the points without one.
func throughBitmap(wanted []pick, bitmap []byte) []pick {
	present := wanted[:0]
	counted := 0 // points whose bits have been counted
	before := 0  // values stored for those points
	for _, one := range wanted {
		before += countOnes(bitmap, counted, one.index)
		counted = one.index
		if countOnes(bitmap, one.index, one.index+1) == 1 {
			present = append(present, pick{before, one.to})
		}
	}
	return present
}

// picker is the sink that keeps a few values.
type picker struct {
	wanted     []pick // sorted by index
	start, end int    // of the current batch
	scratch    []float64
}

func (p *picker) room(count int) []float64 {
	p.start = p.end
	p.end += count
	if len(p.wanted) == 0 || p.wanted[0].index >= p.end {
		return nil
	}
	return p.scratch[:count]
}

func (p *picker) take(values []float64) {
	for len(p.wanted) > 0 && p.wanted[0].index < p.end {
		*p.wanted[0].to = values[p.wanted[0].index-p.start]
		p.wanted = p.wanted[1:]
	}
}
