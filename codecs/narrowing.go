package codecs

import (
	"math"

	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
)

// widen is the exact float64 of a float32, also where that is a NaN, which processors would not agree on.
func widen(word uint32) uint64 {
	if word<<1 > 0xff<<24 {
		return uint64(word>>31)<<63 | 0x7ff<<52 | uint64(word<<9)<<20
	}
	return math.Float64bits(float64(math.Float32frombits(word)))
}

// narrowed returns the float32 that widens to word, if there is one.
func narrowed(word uint64) (narrow uint32, exact bool) {
	if narrow = math.Float32bits(float32(math.Float64frombits(word))); word<<1 > 0x7ff<<53 {
		narrow = uint32(word>>63)<<31 | 0xff<<23 | uint32(word<<12>>41)
	}
	return narrow, widen(narrow) == word
}

// narrowWords fills e.narrow, where all values were float32 once.
func (e *encoder[F, W]) narrowWords() bool {
	const sample = 64
	for k, count := 0, min(sample, len(e.words)); k < count; k++ {
		if _, exact := narrowed(uint64(e.words[ints.Spread(k, count, 1, len(e.words))])); !exact {
			return false
		}
	}
	e.narrow = element.Resize(e.narrow, len(e.words))
	for i, word := range e.words {
		var exact bool
		if e.narrow[i], exact = narrowed(uint64(word)); !exact {
			return false
		}
	}
	return true
}

func (e *encoder[F, W]) appendNarrowed(dst []byte) []byte {
	return Append(append(dst, byNarrowing), Array{element.Float32, unstack(&e.shape, &e.axes), element.AsBytes(e.narrow)}, e.options)
}

func (d *decoder[F, W]) decodeNarrowed(words []W, shape *field.Field, src []byte) error {
	d.values = element.Resize(d.values, len(words))
	if err := Decode(Array{element.Float32, unstack(shape, &d.axes), element.AsBytes(d.values)}, src); err != nil {
		return err
	}
	for i, word := range ints.Unsigned(d.values) {
		words[i] = W(widen(word))
	}
	return nil
}
