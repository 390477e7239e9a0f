package grib2

import (
	"math"
	"math/bits"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/gridpress/gridpress/grib2/internal/pngrows"
	"github.com/gridpress/gridpress/grib2/internal/unpack"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
)

// NeedFloat64 finds the variables with a field that fails [Field.FitsFloat32]. It fails unless every field can be
// unpacked, as far as it has to look.
func NeedFloat64(datasets []*Dataset) (map[*Variable]bool, error) {
	const mostAtOnce = 4 // each may hold a field
	found := map[*Variable]*atomic.Bool{}
	var checks errgroup.Group
	checks.SetLimit(min(runtime.GOMAXPROCS(0), mostAtOnce))
	for _, dataset := range datasets {
		for _, v := range dataset.Variables {
			isWide := new(atomic.Bool)
			found[v] = isWide
			for _, field := range v.Fields {
				if field != nil {
					checks.Go(func() error { return checkFloat32(field, isWide) })
				}
			}
		}
	}
	err := checks.Wait()
	wide := map[*Variable]bool{}
	for v, isWide := range found {
		wide[v] = isWide.Load()
	}
	return wide, err
}

func checkFloat32(field *Field, isWide *atomic.Bool) error {
	if isWide.Load() {
		return field.Err()
	}
	fits, err := field.FitsFloat32()
	if !fits {
		isWide.Store(true)
	}
	return err
}

// FitsFloat32 reports whether every value, as a float32, still rounds back to its packed integer. Where the headers
// leave that open, it unpacks the field.
func (f *Field) FitsFloat32() (bool, error) {
	p := &f.Packing
	tolerance := p.Step() / 2
	switch {
	case f.Err() != nil:
		return false, f.Err()
	case p.Template == packingIEEE || p.Template == packingLogarithm || p.spectral != nil: // these have no one step
		tolerance = math.SmallestNonzeroFloat64
	case !p.rangeFitsFloat32(p.Bits, tolerance):
	case f.integersWithinBits():
		return true, nil
	case p.grouped() && p.complexLayout().markers == 0:
		low, high, err := f.integerBounds()
		if err != nil || low >= 0 && p.rangeFitsFloat32(bits.Len32(uint32(high)), tolerance) {
			return err == nil, err
		}
	}
	check := &rounder{tolerance: tolerance, fits: true}
	err := f.decode(func(d *decoder, _ []byte, count int) error {
		check.scratch = d.floats[:]
		return d.run(f, count, 1, check)
	})
	return check.fits, err
}

// rangeFitsFloat32 reports whether float32 is within a tolerance of the value of every integer of a width.
func (p *Packing) rangeFitsFloat32(width int, tolerance float64) bool {
	const mantissaBits, smallestNormal = 23, 0x1p-126
	largest := math.Abs(divideByPowerOfTen(p.Reference, p.DecimalScale)) + math.Ldexp(p.Step(), width)
	return largest < tolerance*(1<<mantissaBits) && largest < math.MaxFloat32 && tolerance > smallestNormal
}

// integersWithinBits reports whether the headers prove that no packed integer has more than Bits bits.
func (f *Field) integersWithinBits() bool {
	switch f.Packing.Template {
	case packingSimple, packingCCSDS:
		return true
	case packingJPEG2000:
		// The codestream has a precision of its own, which its size marker stores less one.
		const precisionOctet = 43
		head, err := f.file.read(span{f.data.offset, min(precisionOctet, f.data.size)}, new([]byte))
		return err == nil && octets(head).at(precisionOctet) < f.Packing.Bits
	case packingPNG:
		head, err := f.file.read(span{f.data.offset, min(pngrows.HeadSize, f.data.size)}, new([]byte))
		return err == nil && pngrows.PixelBits(head) <= f.Packing.Bits
	}
	return false
}

// integerBounds returns the least and the greatest packed integer, in half the time that it takes to try the values.
func (f *Field) integerBounds() (low, high int32, err error) {
	b := new(bounder)
	err = f.decode(func(d *decoder, _ []byte, count int) error { return d.run(f, count, 1, b) })
	return b.low, b.high, err
}

// bounder is the sink that takes the integers of groups in place of their values. Its bounds include 0.
type bounder struct{ low, high int32 }

func (b *bounder) room(int) []float64 { return nil }

func (b *bounder) take([]float64) {}

func (b *bounder) takeIntegers(integers []uint32) {
	low, high := ints.Bounds(element.View[int32](element.AsBytes(integers)))
	b.low = min(b.low, low)
	b.high = max(b.high, high)
}

// rounder is the sink that tries float32 on every value.
type rounder struct {
	tolerance float64
	fits      bool
	scratch   []float64
}

func (r *rounder) room(count int) []float64 { return r.scratch[:count] }

func (r *rounder) take(values []float64) {
	r.fits = r.fits && unpack.NarrowingError(values) < r.tolerance
}
