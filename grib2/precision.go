package grib2

import "math"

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
