package floatbits

import (
	"cmp"
	"encoding/binary"
	"math"

	"github.com/gridpress/gridpress/codecs/internal/entropy/stripes"
	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/wire"
)

// Encoder keeps the buffers that encoding needs.
type Encoder struct {
	scheme Scheme
	widths [stripes.Tile]byte
	lower  []uint32 // halves of float64
	raw    stripes.Writer
}

// Split fills f's values from words, and returns the least and greatest before they were lowered to start at 0. It
// reports whether they fit 31 bits. typical is a word that is no hole.
func (e *Encoder) Split(s Scheme, f *field.Field, words []uint32, typical uint32) (low, high int32, ok bool) {
	e.raw.Reset(len(words))
	low, high = math.MaxInt32, math.MinInt32
	filler, _ := s.splitOne(typical)
	for start, end := range stripes.Backward(len(words)) {
		part := f.Values[start:end]
		holes := f.HolesFrom(start)
		s.split(part, e.widths[:], words[start:end])
		if holes != nil {
			ints.SetHoles(ints.Unsigned(part), holes, uint32(filler))
		}
		if s.hasRawBits() {
			e.raw.Prepend(words[start:end], e.widths[:], holes, s.Zeros)
		}
		least, greatest := ints.Bounds(part)
		low = min(low, least)
		high = max(high, greatest)
	}
	s.First = low
	e.scheme = s
	ints.Lower(f.Values, low)
	return low, high, int64(high)-int64(low) <= math.MaxInt32
}

// Append appends the scheme and the raw bits of the last Split.
func (e *Encoder) Append(dst []byte) []byte {
	s := &e.scheme
	dst = append(wire.AppendCount(dst, int(s.Linear)), byte(s.Shift), byte(s.Zeros))
	return e.raw.Append(binary.AppendVarint(dst, int64(s.First)))
}

// Decoder turns integers back into floats, a piece at a time.
type Decoder struct {
	scheme Scheme
	widths [stripes.Tile]byte
	raw    stripes.Reader
	halves
}

// Read reads what Halve appended, for floats that are double, and then what Append did for n values.
func (d *Decoder) Read(r *wire.Reader, n int, mantissa uint32, double bool) error {
	d.readHalves(r, n, double)
	const maxExponent = 1 << 11
	d.scheme = Scheme{
		Mantissa: mantissa,
		Linear:   uint32(r.Count(maxExponent)),
		Shift:    uint32(r.Byte()),
		Zeros:    uint32(r.Byte()),
		First:    int32(r.Varint()),
	}
	d.raw.Reset(r, n)
	if !d.scheme.valid() || d.scheme.Linear == 0 {
		r.Fail("a bad split of floats")
	}
	return r.Err()
}

// Join turns the next integers into their words, or the upper halves of those. The two may share their memory.
func (d *Decoder) Join(words []uint32, integers []int32, holes []byte) {
	d.scheme.expand(words, d.widths[:], integers)
	if d.scheme.hasRawBits() {
		d.raw.Add(words, d.widths[:], holes, d.scheme.Zeros)
	}
}

// Finish returns an error unless all raw bits were used.
func (d *Decoder) Finish() error { return cmp.Or(d.raw.Finish(), d.finishHalves()) }
