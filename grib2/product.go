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

	noForecastTime bool // and no block has yet told the step in another way
}

// Kind is the part of a product that does not change with time or member. Fields share it, as a file may have millions.
type Kind struct {
	Template     int       // 4.N, or -1 in edition 1
	Experiment   string    // ECMWF's expver
	Coefficients []float64 // of hybrid levels: all A, then all B

	keys    keyList
	unknown string // an unknown template's octets, in hexadecimal
	err     error
}

// Err returns why the product is not understood. Its step means nothing then, nor do its level and member if the
// template is unknown, but the field's values can still be read.
func (p *Product) Err() error { return p.err }

// fail adds a reason to Err. Each stays, since its text is all that is kept of what it is about.
func (p *Product) fail(err error) {
	if p.err != nil && err != nil {
		err = fmt.Errorf("%w; %w", p.err, err)
	}
	p.err = cmp.Or(err, p.err)
}

// appendText appends a text that only equal kinds have in common.
func (k *Kind) appendText(text []byte) []byte {
	text = binary.AppendVarint(append(append(text, k.Experiment...), k.unknown...), int64(k.Template))
	for _, key := range k.keys {
		text = binary.AppendVarint(append(text, key.name...), int64(key.value))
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

func (p *parser) parseProduct(f *Field, s octets, _ span) error {
	product := &f.Product
	product.Template, product.Member = s.unsigned(8, 2), -1
	product.Level = Level{Surface: noSurface, Value: math.NaN(), Bottom: math.NaN()}
	product.keys.read(s, 10, "parameterCategory", "parameterNumber")
	blocks, known := productTemplates[product.Template]
	if !known {
		product.unknown = hex.EncodeToString(s[9:])
		product.fail(unsupported("product definition template 4.%d", product.Template))
		return nil
	}
	octet := 12
	for _, block := range blocks {
		octet += block(f, s, octet)
	}
	if octet-1 > len(s) {
		return damaged("%d bytes for product definition template 4.%d", len(s), product.Template)
	}
	if product.noForecastTime {
		product.fail(unsupported("a missing forecast time"))
	}
	if size := 4 * s.unsigned(6, 2); octet-1+size <= len(s) {
		product.Coefficients = p.parseCoefficients(s[octet-1:][:size], octets.ieee)
	}
	return nil
}

func (p *parser) parseCoefficients(list octets, float func(octets, int) float64) []float64 {
	values, _ := shared(p.coefficients, list, func(octets) (values []float64, _ error) {
		for octet := 1; octet < len(list); octet += 4 {
			values = append(values, float(list, octet))
		}
		return values, nil
	})
	return values
}

// printable keeps a label from a file to letters and digits.
func printable(label []byte) string {
	return string(bytes.Map(func(r rune) rune {
		if r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' {
			return r
		}
		return -1
	}, label))
}
