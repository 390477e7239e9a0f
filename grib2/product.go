package grib2

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"time"
)

// Product says what a field holds (section 4). [Field.Keys] has the rest of what its template says.
type Product struct {
	*Kind

	Step   time.Duration // from the reference time to the valid time, which ends the window of a statistic
	Window time.Duration // what a statistic is taken over; 0 for an instant
	Level  Level
	Member int // of an ensemble, or -1

	noForecastTime bool // the forecast time is missing, and no later block has told the step in another way
}

const noMember = -1

// Kind is the part of a product that does not change with time or member. Fields share it, as a file may have millions.
type Kind struct {
	Template     int       // 4.N, or -1 in edition 1
	Experiment   string    // ECMWF's expver
	Coefficients []float64 // of hybrid levels: all A, then all B

	keys    keyList
	unread  unreadOctets
	unknown string // an unknown template's octets, in hexadecimal
	err     error
}

// Err returns why the product is not understood. Its step means nothing then, nor do its level and member if the
// template is unknown, but the field's values can still be read.
func (p *Product) Err() error { return p.err }

// fail adds a reason to Err. Earlier reasons stay, since their text is all that is kept of what they are about.
func (p *Product) fail(err error) {
	if p.err != nil && err != nil {
		err = fmt.Errorf("%w; %w", p.err, err)
	}
	p.err = cmp.Or(err, p.err)
}

// appendText appends a text that only equal kinds have in common.
func (k *Kind) appendText(text []byte) []byte {
	text = append(text, k.Experiment...)
	text = append(text, k.unknown...)
	text = binary.AppendVarint(text, int64(k.Template))
	for _, key := range k.keys {
		text = append(text, key.name...)
		text = binary.AppendVarint(text, int64(key.value))
	}
	for _, one := range k.unread {
		text = append(text, one.section, byte(one.octet>>8), byte(one.octet), one.value)
	}
	if k.err != nil || k.Coefficients != nil {
		text = fmt.Appendf(text, "%v %p", k.err, k.Coefficients) // equal coefficients are shared
	}
	return text
}

// Level is a surface, or the layer between two. [Field.LevelType] names its kind.
type Level struct {
	Surface       int     // code table 4.5, or edition 1's table 3
	Value, Bottom float64 // on the first and second surface, NaN if missing; in the table's units, but pressure in hPa
}

// parseProduct reads section 4 of edition 2.
func (p *parser) parseProduct(f *Field, s octets, _ span) error {
	product := &f.Product
	product.Member = noMember
	product.Level = Level{Surface: noSurface, Value: math.NaN(), Bottom: math.NaN()}
	r := p.keys.start(f, s, 6)
	coefficientsSize := 4 * r.unsigned(2)
	product.Template = r.unsigned(2)
	r.keys("parameterCategory", "parameterNumber")
	blocks, known := productTemplates[product.Template]
	if !known {
		product.unknown = hex.EncodeToString(s[9:])
		product.fail(unsupported("product definition template 4.%d", product.Template))
		return nil
	}
	for _, read := range blocks {
		read(r)
	}
	if r.overran() {
		return damaged("%d bytes for product definition template 4.%d", len(s), product.Template)
	}
	if product.noForecastTime {
		product.fail(unsupported("a missing forecast time"))
	}
	if r.octet-1+coefficientsSize <= len(s) {
		list := s[r.take(coefficientsSize)-1:][:coefficientsSize]
		product.Coefficients = p.parseCoefficients(list, octets.ieee)
	}
	r.finish(sectionProduct)
	return nil
}

// parseCoefficients reads a list of floats of four octets each.
func (p *parser) parseCoefficients(list octets, float func(octets, int) float64) []float64 {
	values, _ := shared(p.coefficients, list, func(octets) (values []float64, _ error) {
		for octet := 1; octet < len(list); octet += 4 {
			values = append(values, float(list, octet))
		}
		return values, nil
	})
	return values
}

func isLetterOrDigit(r rune) bool {
	return r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z'
}

// printable keeps only the letters and digits of a text from a file.
func printable(text []byte) string {
	return string(bytes.Map(func(r rune) rune {
		if isLetterOrDigit(r) {
			return r
		}
		return -1
	}, text))
}
