package grib2

import (
	"fmt"
	"math"
	"slices"

	"github.com/gridpress/gridpress/grib2/internal/unpack"
)

// Packing says how a field's values are stored (section 5). Each value is stored as an integer X, which stands for
// (Reference + X * 2^BinaryScale) / 10^DecimalScale.
type Packing struct {
	Template                  int // 5.N; a packing of edition 1 has the number of its equivalent
	Bits                      int // the width of X
	Reference                 float64
	BinaryScale, DecimalScale int

	count   int    // how many values are stored, or countFromBitmap
	section octets // section 5, kept for the templates that have parameters of their own
	err     error  // why the values cannot be unpacked

	secondOrder     *secondOrderLayout
	spectral        *spectralLayout
	boustrophedonic bool // every other row is packed backwards, so that neighbours stay together
	allMissing      bool // the field has no values, and no bitmap that says so
}

// Data representation templates (code table 5.0).
const (
	packingSimple      = 0
	packingComplex     = 2
	packingDifferences = 3
	packingIEEE        = 4
	packingJPEG2000    = 40
	packingPNG         = 41
	packingCCSDS       = 42
	packingRunLength   = 200

	packingSpectralSimple  = 50
	packingSpectralComplex = 51
	packingLogarithm       = 61
	packingSpectralIEEE    = 50000 // ECMWF's, as are the next two; this is 5.51 with all coefficients as floats
	packingOldSecondOrder  = 50001
	packingSecondOrder     = 50002

	// NCEP used these numbers before the WMO adopted the two templates.
	packingOldJPEG2000 = 40000
	packingOldPNG      = 40010
)

// countFromBitmap is the count of an edition 1 field with a bitmap, since edition 1 does not state the count.
const countFromBitmap = -1

// integerBits is the widest integer that the unpacking kernels take.
const integerBits = 32

var packings = map[int]struct {
	name string // in ecCodes
	size int    // the least length of section 5
}{
	packingSimple:      {"grid_simple", 20},
	packingComplex:     {"grid_complex", 47},
	packingDifferences: {"grid_complex_spatial_differencing", 49},
	packingIEEE:        {"grid_ieee", 12},
	packingJPEG2000:    {"grid_jpeg", 20},
	packingPNG:         {"grid_png", 20},
	packingCCSDS:       {"grid_ccsds", 25},
	packingRunLength:   {"grid_run_length", 17},

	packingSpectralSimple:  {"spectral_simple", 24},
	packingSpectralComplex: {"spectral_complex", 35},
	packingSpectralIEEE:    {"spectral_ieee", 29},
	packingLogarithm:       {"grid_simple_log_preprocessing", 24},
	packingOldSecondOrder:  {"grid_second_order", 20},
	packingSecondOrder:     {"grid_second_order", 33},
}

// Name returns what ecCodes calls the packing.
func (p *Packing) Name() string {
	if p.secondOrder != nil {
		return p.secondOrder.name()
	}
	if known, found := packings[p.Template]; found {
		return known.name
	}
	return fmt.Sprint("template_", p.Template)
}

// parsePacking reads section 5 of edition 2.
func (*parser) parsePacking(f *Field, s octets, _ span) error {
	p := &f.Packing
	p.count = s.unsigned(6, 4)
	p.Template = s.unsigned(10, 2)
	switch p.Template {
	case packingOldJPEG2000:
		p.Template = packingJPEG2000
	case packingOldPNG:
		p.Template = packingPNG
	}
	known, found := packings[p.Template]
	if !found {
		p.err = unsupported("data representation template 5.%d", p.Template)
		return nil
	}
	if len(s) < known.size {
		return damaged("%d bytes for data representation template 5.%d", len(s), p.Template)
	}
	if p.Template != packingSimple {
		p.section = slices.Clone(s)
	}
	switch p.Template {
	case packingIEEE:
		p.setPrecision(s.at(12))
		return nil
	case packingRunLength:
		p.Bits = s.at(12)
		p.DecimalScale = s.signed(17, 1)
	default:
		p.Reference = s.ieee(12)
		p.BinaryScale = s.signed(16, 2)
		p.DecimalScale = s.signed(18, 2)
		p.Bits = s.at(20)
	}
	switch p.Template {
	case packingSpectralSimple:
		p.spectral = &spectralLayout{mean: s.ieee(21)}
	case packingSpectralComplex, packingSpectralIEEE:
		p.parseSpectral2(s)
	case packingOldSecondOrder, packingSecondOrder:
		p.parseSecondOrder2(s)
	}
	if p.constant() {
		// NCEP's and ECMWF's encoders store the constant itself, whatever the decimal scale says.
		p.BinaryScale, p.DecimalScale = 0, 0
	}
	p.checkWidth()
	return nil
}

// setPrecision takes the width of IEEE floats from code table 5.7.
func (p *Packing) setPrecision(code int) {
	p.Bits = 32 * code
	if p.Bits != 32 && p.Bits != 64 {
		p.err = unsupported("template 5.4 with precision %d", code)
	}
}

// checkWidth refuses integers that are wider than the packing's decoder takes.
func (p *Packing) checkWidth() {
	limit := integerBits
	if p.fixedWidth() || p.spectral != nil {
		limit = 64
	}
	if p.Bits > limit && p.err == nil {
		p.err = unsupported("%d bits a value in template 5.%d", p.Bits, p.Template)
	}
}

// grouped reports whether the packing is complex, with or without spatial differencing.
func (p *Packing) grouped() bool {
	return p.Template == packingComplex || p.Template == packingDifferences
}

// constant reports whether the field stores no integers, so that every value is the reference value.
func (p *Packing) constant() bool {
	// Where values are in groups, Bits may be only the width of their bases, so the number of groups decides.
	switch {
	case p.grouped():
		return p.section.unsigned(32, 4) == 0
	case p.secondOrder != nil:
		return p.secondOrder.groups == 0 && p.secondOrder.starts == nil
	}
	return p.Bits == 0 && p.Template != packingRunLength && p.spectral == nil
}

// fixedWidth reports whether every value takes Bits bits, so that any one can be found without reading the others.
func (p *Packing) fixedWidth() bool {
	return p.Template == packingSimple || p.Template == packingIEEE || p.Template == packingLogarithm
}

// Step returns the difference between neighbouring values that the packing can store.
func (p *Packing) Step() float64 {
	return divideByPowerOfTen(math.Ldexp(1, p.BinaryScale), p.DecimalScale)
}

// scaling returns the terms that turn unsigned integers, none of them missing, into values.
func (p *Packing) scaling() (unpack.Scaling, error) {
	s := unpack.Scaling{
		Reference:  p.Reference,
		Step:       math.Ldexp(1, p.BinaryScale),
		Multiplier: 1,
		Divisor:    1,
		Hole:       math.NaN(),
		Bias:       unpack.UnsignedBias,
	}
	// A positive power of ten is exact and its inverse is not, so the scale is always applied as a positive power.
	if p.DecimalScale > 0 {
		s.Divisor = math.Pow10(p.DecimalScale)
	} else {
		s.Multiplier = math.Pow10(-p.DecimalScale)
	}
	if p.constant() {
		s.Step = 1
	}
	if !finite(s.Reference + s.Step + s.Multiplier + s.Divisor) {
		return s, damaged("a reference value of %g with scale factors %d and %d",
			p.Reference, p.BinaryScale, p.DecimalScale)
	}
	return s, nil
}

func finite(value float64) bool {
	return !math.IsInf(value, 0) && !math.IsNaN(value)
}
