package grib2

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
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
		if err := d.run(f, count, threads, &filler[T]{dst[len(dst)-count:], d.floats[:]}); err != nil {
			return err
		}
		if count < len(dst) {
			spread(dst, bitmap, count)
		}
		if f.Grid.alternating {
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

// decode calls use with scratch memory, the field's bitmap if it has one, and the number of stored values.
func (f *Field) decode(use func(d *decoder, bitmap []byte, count int) error) error {
	if err := f.Err(); err != nil {
		return err
	}
	d := decoders.Get()
	defer decoders.Put(d)
	if f.bitmap.offset == 0 {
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
	rest    []T
	scratch []float64
}

func (f *filler[T]) room(count int) []float64 {
	if direct, wide := any(f).(*filler[float64]); wide {
		return direct.rest[:count]
	}
	return f.scratch[:count]
}

func (f *filler[T]) take(values []float64) {
	if narrow, is := any(f).(*filler[float32]); is {
		unpack.Narrow(narrow.rest, values)
	}
	f.rest = f.rest[len(values):]
}

func countOnes(bitmap []byte, from, to int) (count int) {
	const step = 56
	for ; from < to; from += step {
		count += bits.OnesCount64(unpack.Peek(bitmap, from) >> (64 - min(step, to-from)))
	}
	return count
}

// spread moves the last count values to the points that the bitmap marks, a run at a time.
func spread[T Float](values []T, bitmap []byte, count int) {
	const step = 56
	run := func(from int, flip uint64) int {
		at := from
		for length := step; length == step && at < len(values); at += length {
			length = min(bits.LeadingZeros64(unpack.Peek(bitmap, at)^flip), step)
		}
		return min(at, len(values)) - from
	}
	for at, next := 0, len(values)-count; at < len(values); {
		present := run(at, math.MaxUint64)
		copy(values[at:], values[next:next+present])
		at, next = at+present, next+present
		absent := run(at, 0)
		unpack.Fill(values[at:at+absent], T(math.NaN()))
		at += absent
	}
}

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
			wanted[i], dst[i] = pick{f.Grid.storedIndex(point), &dst[i]}, math.NaN()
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

type pick struct {
	index int
	to    *float64
}

// throughBitmap turns sorted indexes of points into those of stored values, and drops the points without one.
func throughBitmap(wanted []pick, bitmap []byte) []pick {
	present, counted, before := wanted[:0], 0, 0
	for _, one := range wanted {
		before, counted = before+countOnes(bitmap, counted, one.index), one.index
		if countOnes(bitmap, one.index, one.index+1) == 1 {
			present = append(present, pick{before, one.to})
		}
	}
	return present
}

// picker is the sink that keeps a few values.
type picker struct {
	wanted     []pick
	start, end int // of the current batch
	scratch    []float64
}

func (p *picker) room(count int) []float64 {
	p.start, p.end = p.end, p.end+count
	if len(p.wanted) == 0 || p.wanted[0].index >= p.end {
		return nil
	}
	return p.scratch[:count]
}

func (p *picker) take(values []float64) {
	for ; len(p.wanted) > 0 && p.wanted[0].index < p.end; p.wanted = p.wanted[1:] {
		*p.wanted[0].to = values[p.wanted[0].index-p.start]
	}
}

// FitsFloat32 reports whether every value, as a float32, still rounds back to its packed integer. Where the headers
// leave that open, it unpacks the field.
func (f *Field) FitsFloat32() (bool, error) {
	p := &f.Packing
	tolerance := p.Step() / 2
	switch {
	case f.Err() != nil:
		return false, f.Err()
	case p.Template == packingIEEE:
		tolerance = math.SmallestNonzeroFloat64
	case p.Template == packingSimple, p.Template == packingCCSDS, p.Template == packingJPEG2000 && f.precisionWithinBits():
		largest := math.Abs(divideByPowerOfTen(p.Reference, p.DecimalScale)) + math.Ldexp(p.Step(), p.Bits)
		if largest < tolerance*(1<<23) && largest < math.MaxFloat32 && tolerance > 0x1p-126 {
			return true, nil
		}
	}
	check := &rounder{tolerance: tolerance, fits: true}
	err := f.decode(func(d *decoder, _ []byte, count int) error {
		check.scratch = d.floats[:]
		return d.run(f, count, 1, check)
	})
	return check.fits, err
}

// precisionWithinBits reports whether the size marker of a JPEG 2000 codestream allows no more bits than section 5.
func (f *Field) precisionWithinBits() bool {
	const precisionOctet = 43
	head, err := f.file.read(span{f.data.offset, min(precisionOctet, f.data.size)}, new([]byte))
	return err == nil && octets(head).at(precisionOctet) < f.Packing.Bits
}

// rounder is the sink that tries float32 on every value.
type rounder struct {
	tolerance float64
	fits      bool
	scratch   []float64
}

func (r *rounder) room(count int) []float64 { return r.scratch[:count] }

func (r *rounder) take(values []float64) {
	for _, value := range values {
		if math.Abs(float64(float32(value))-value) >= r.tolerance {
			r.fits = false
		}
	}
}
