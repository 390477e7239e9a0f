package grib2

import (
	"math"

	"github.com/gridpress/gridpress/grib2/internal/unpack"
)

// A spectral field is the coefficients of spherical harmonics up to a triangular truncation T. For each zonal wave
// number m from 0 to T come the total wave numbers n from m to T, each with a real and an imaginary part.
//
// Simple packing (5.50) keeps the first coefficient, the global mean, as a float. Complex packing (5.51) keeps all up
// to a lower truncation as floats, and multiplies the rest by (n(n+1))^P before it packs them, to make them alike in
// size.

// spectralLayout is what the headers say beside the scaling.
type spectralLayout struct {
	mean float64 // of simple packing

	subset     int     // the truncation of the coefficients that are floats
	triangular bool    // that subset is, as it must be
	power      float64 // P
	floatSize  int
	float      func(data octets, octet int) float64
	// ECMWF's encoder of edition 1 also multiplied the floats with n at the subset's truncation, and all follow it.
	edgeIsScaled bool
}

// coefficientCount returns the number of real values up to a triangular truncation.
func coefficientCount(truncation int) int { return (truncation + 1) * (truncation + 2) }

func spectralLayout1(head octets) *spectralLayout {
	return &spectralLayout{
		power:        float64(head.signed(14, 2)) / 1e3,
		subset:       head.at(16),
		triangular:   head.at(17) == head.at(16) && head.at(18) == head.at(16),
		floatSize:    4,
		float:        octets.ibm,
		edgeIsScaled: true,
	}
}

// truncationOf inverts coefficientCount.
func truncationOf(count int) int { return int(math.Sqrt(float64(count))) - 1 }

// parseSpectral2 reads templates 5.51 and 5.50000.
func (p *Packing) parseSpectral2(s octets) {
	l := &spectralLayout{power: float64(s.signed(21, 4)) / 1e6, subset: s.unsigned(25, 2), float: octets.ieee}
	l.triangular = s.unsigned(27, 2) == l.subset && s.unsigned(29, 2) == l.subset
	precision := s.at(35) // code table 5.7
	if p.Template == packingSpectralIEEE {
		l.subset, l.triangular = truncationOf(p.count), true
		precision = s.at(29)
	}
	l.floatSize = 4 * precision
	switch l.floatSize {
	case 4:
	case 8:
		l.float = octets.ieee64
	default:
		p.err = unsupported("template 5.%d with precision %d", p.Template, precision)
	}
	p.spectral = l
}

// wideReader reads packed integers of any width, one at a time.
type wideReader struct {
	data       []byte
	bit, width int
}

func (r *wideReader) next() float64 {
	value := unpack.Wide(r.data, r.bit, r.width)
	r.bit += r.width
	return float64(value)
}

// pour hands the sink count values from a function.
func (d *decoder) pour(count int, next func() float64) {
	for ; count > 0; count -= batchSize {
		size := min(count, batchSize)
		room := d.sink.room(size)
		if room == nil { // the values are not wanted, but those after them may be
			for range size {
				next()
			}
			continue
		}
		for i := range room {
			room[i] = next()
		}
		d.sink.take(room)
	}
}

func (d *decoder) spectralSimple(p *Packing, data []byte, count int) error {
	if (count-1)*p.Bits > 8*len(data) {
		return damaged("%d bytes for %d coefficients of %d bits", len(data), count, p.Bits)
	}
	d.pour(1, func() float64 { return p.spectral.mean })
	integers := wideReader{data: data, width: p.Bits}
	d.pour(count-1, func() float64 { return d.scaling.Apply(integers.next()) })
	return nil
}

func (d *decoder) spectralComplex(p *Packing, data []byte, count int) error {
	l := p.spectral
	truncation := truncationOf(count)
	if !l.triangular || count != coefficientCount(truncation) {
		return unsupported("%d spectral coefficients whose truncation is not triangular", count)
	}
	floats := coefficientCount(l.subset)
	if floats > count || 8*floats*l.floatSize+(count-floats)*p.Bits > 8*len(data) {
		return damaged("%d bytes for %d coefficients of %d bits, %d of them floats", len(data), count, p.Bits, floats)
	}
	factors := make([]float64, truncation+1) // by n; they undo the multiplication
	for n := 1; n <= truncation; n++ {
		factors[n] = 1 / accuratePower(float64(n*(n+1)), l.power)
	}
	integers := wideReader{data: data[floats*l.floatSize:], width: p.Bits}
	floatAt := 1
	m, n, imaginary := 0, 0, false
	d.pour(count, func() (value float64) {
		if n <= l.subset {
			value = l.float(data, floatAt)
			floatAt += l.floatSize
			if n == l.subset && l.edgeIsScaled && floats < count {
				value *= factors[n]
			}
		} else {
			value = d.scaling.Apply(integers.next()) * factors[n]
			if m == 0 && imaginary { // a real field has no such part, but the packing cannot store an exact 0
				value = 0
			}
		}
		imaginary = !imaginary
		if !imaginary {
			n++
		}
		if n > truncation {
			m++
			n = m
		}
		return value
	})
	return nil
}

// accuratePower returns x^y to about two ULP, where [math.Pow] loses an ULP for each unit of y*log(x).
func accuratePower(x, y float64) float64 {
	fraction, exponent := math.Frexp(x)
	product := float64(float64(exponent) * y)
	roundingError := math.FMA(float64(exponent), y, -product)
	return math.Exp2(product) * math.Exp(float64(y*math.Log(fraction))+float64(roundingError*math.Ln2))
}
