package grib2

import (
	"fmt"
	"math"
	"slices"

	"github.com/gridpress/gridpress/grib2/internal/unpack"
)

// Packing says how a field's values are stored (section 5): each as an integer X, which stands for
// (Reference + X * 2^BinaryScale) / 10^DecimalScale.
type Packing struct {
	Template                  int // 5.N; edition 1's simple packing counts as 0, and its others as -1
	Bits                      int
	Reference                 float64
	BinaryScale, DecimalScale int

	count   int    // of the values stored
	section octets // for what only one template has
	err     error
}

// Data representation templates.
const (
	packingSimple      = 0
	packingComplex     = 2
	packingDifferences = 3
	packingIEEE        = 4
	packingJPEG2000    = 40
	packingPNG         = 41
	packingCCSDS       = 42
	packingRunLength   = 200
)

// countFromBitmap is the count of edition 1, which leaves it to the bitmap.
const countFromBitmap = -1

var packings = map[int]struct {
	name string
	size int // of section 5, at least
}{
	packingSimple:      {"grid_simple", 20},
	packingComplex:     {"grid_complex", 47},
	packingDifferences: {"grid_complex_spatial_differencing", 49},
	packingIEEE:        {"grid_ieee", 12},
	packingJPEG2000:    {"grid_jpeg", 20},
	packingPNG:         {"grid_png", 20},
	packingCCSDS:       {"grid_ccsds", 25},
	packingRunLength:   {"grid_run_length", 17},
}

// Name returns what ecCodes calls the packing.
func (p *Packing) Name() string {
	if known, found := packings[p.Template]; found {
		return known.name
	}
	return fmt.Sprint("template_", p.Template)
}

func (*parser) parsePacking(f *Field, s octets, _ span) error {
	p := &f.Packing
	p.count, p.Template = s.unsigned(6, 4), s.unsigned(10, 2)
	switch p.Template { // NCEP's numbers from before the templates were adopted
	case 40000:
		p.Template = packingJPEG2000
	case 40010:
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
	if !p.fixedWidth() {
		p.section = slices.Clone(s)
	}
	switch p.Template {
	case packingIEEE:
		if p.Bits = 32 * s.at(12); p.Bits != 32 && p.Bits != 64 {
			p.err = unsupported("template 5.4 with precision %d", s.at(12))
		}
		return nil
	case packingRunLength:
		p.Bits, p.DecimalScale = s.at(12), s.signed(17, 1)
	default:
		p.Reference, p.BinaryScale, p.DecimalScale, p.Bits = s.ieee(12), s.signed(16, 2), s.signed(18, 2), s.at(20)
	}
	if p.constant() {
		// NCEP's and ECMWF's encoders store the constant itself, whatever the decimal scale says.
		p.BinaryScale, p.DecimalScale = 0, 0
	}
	p.checkWidth()
	return nil
}

func (p *Packing) checkWidth() {
	if p.Bits > 32 && p.err == nil {
		p.err = unsupported("%d bits a value in template 5.%d", p.Bits, p.Template)
	}
}

func (p *Packing) grouped() bool {
	return p.Template == packingComplex || p.Template == packingDifferences
}

// constant reports whether the field stores no integers. In complex packing, Bits is only the width of the groups' bases.
func (p *Packing) constant() bool {
	if p.grouped() {
		return p.section.unsigned(32, 4) == 0
	}
	return p.Bits == 0 && p.Template != packingRunLength
}

func (p *Packing) fixedWidth() bool { return p.Template == packingSimple || p.Template == packingIEEE }

// Step returns the difference between neighbouring values that the packing can store.
func (p *Packing) Step() float64 {
	return divideByPowerOfTen(math.Ldexp(1, p.BinaryScale), p.DecimalScale)
}

func (p *Packing) scaling() (unpack.Scaling, error) {
	s := unpack.Scaling{Reference: p.Reference, Step: math.Ldexp(1, p.BinaryScale), Multiplier: 1, Divisor: 1, Hole: math.NaN(), Bias: 1 << 31}
	if p.DecimalScale > 0 {
		s.Divisor = math.Pow10(p.DecimalScale)
	} else {
		s.Multiplier = math.Pow10(-p.DecimalScale)
	}
	if p.constant() {
		s.Step = 1
	}
	if sum := s.Reference + s.Step + s.Multiplier + s.Divisor; math.IsInf(sum, 0) || math.IsNaN(sum) {
		return s, damaged("a reference value of %g with scale factors %d and %d", p.Reference, p.BinaryScale, p.DecimalScale)
	}
	return s, nil
}
