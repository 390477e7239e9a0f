package codecs

import (
	"math"

	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
)

// These are the words of positive infinity. A word that is greater without its sign is a NaN.
const (
	infinity32 = 0xff << 23
	infinity64 = 0x7ff << 52
)

// extraMantissaBits is how many more mantissa bits a float64 has than a float32.
const extraMantissaBits = 52 - 23

// widen returns the exact float64 of a float32. It moves a NaN's bits itself, since processors would not agree on them.
func widen(word uint32) uint64 {
	if word&math.MaxInt32 > infinity32 {
		sign := uint64(word>>31) << 63
		mantissa := uint64(word&(1<<23-1)) << extraMantissaBits
		return sign | infinity64 | mantissa
	}
	return math.Float64bits(float64(math.Float32frombits(word)))
}

// narrowed returns the float32 that widens to word, if there is one.
func narrowed(word uint64) (narrow uint32, exact bool) {
	narrow = math.Float32bits(float32(math.Float64frombits(word)))
	if word&math.MaxInt64 > infinity64 {
		sign := uint32(word>>63) << 31
		mantissa := uint32(word & (1<<52 - 1) >> extraMantissaBits)
		narrow = sign | infinity32 | mantissa
	}
	return narrow, widen(narrow) == word
}

// narrowWords reports whether all float64 values are exactly float32 values, and if so leaves those in e.narrow.
func (e *encoder[F, W]) narrowWords() bool {
	const sample = 64
	count := min(sample, len(e.words))
	for k := range count {
		_, exact := narrowed(uint64(e.words[ints.Spread(k, count, 1, len(e.words))]))
		if !exact {
			return false
		}
	}
	e.narrow = element.Resize(e.narrow, len(e.words))
	for i, word := range e.words {
		narrow, exact := narrowed(uint64(word))
		if !exact {
			return false
		}
		e.narrow[i] = narrow
	}
	return true
}

func (e *encoder[F, W]) appendNarrowed(dst []byte) []byte {
	narrow := Array{element.Float32, unstack(&e.shape, &e.axes), element.AsBytes(e.narrow)}
	return Append(append(dst, byNarrowing), narrow, e.options)
}

func (d *decoder[F, W]) decodeNarrowed(words []W, shape *field.Field, src []byte) error {
	d.narrow = element.Resize(d.narrow, len(words))
	narrow := Array{element.Float32, unstack(shape, &d.axes), element.AsBytes(d.narrow)}
	if err := Decode(narrow, src); err != nil {
		return err
	}
	for i, word := range d.narrow {
		words[i] = W(widen(word))
	}
	return nil
}
