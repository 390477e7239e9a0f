package codecs

import (
	"bytes"

	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/codecs/internal/mapping/dictionary"
	"github.com/gridpress/gridpress/codecs/internal/mapping/floatbits"
	"github.com/gridpress/gridpress/codecs/internal/mapping/lattice"
	"github.com/gridpress/gridpress/codecs/internal/mapping/levels"
	"github.com/gridpress/gridpress/codecs/internal/model"
	"github.com/gridpress/gridpress/internal/coding/mask"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/wire"
)

// encoder encodes blocks whose elements are words of type W, which may be floats of type F.
type encoder[F lattice.Float, W element.Word] struct {
	// These fields describe the block in work.
	options Options
	t       element.Type
	words   []W
	shape   field.Field // only its planes, rows, columns and lag are set

	// These fields describe the block's special values.
	survey survey[W]
	masked int                    // how many of the survey's specials are in runs and holes already
	runs   [maxSpecials]mask.Runs // where each special value is
	holes  []byte                 // nonzero at each point that has a special value

	// These fields hold the result of the last mapping.
	field   field.Field // the integers
	top     int32       // the greatest of them
	mapping []byte      // what the decoder needs to turn them back into words

	// These buffers and stages are kept, so that the next block allocates nothing.
	transposed []W
	bitmap     mask.Bitmap
	values     []int32
	steps      []float32
	axes       [4]int
	narrow     []uint32
	section    []byte
	repeats    repeats
	lattice    lattice.Encoder[F, W]
	levels     levels.Coder
	dictionary dictionary.Coder
	floatBits  floatbits.Encoder
	mask       mask.Coder
	model      model.Encoder
	bytePlanes bytePlanes[W]
}

// append appends a block's payload. It deals with the block's arrangement, and leaves the values to appendPlanes.
func (e *encoder[F, W]) append(dst []byte, a Array, o Options) []byte {
	start := len(dst)
	size := a.Type.Size()
	if isConstant(a) {
		dst = append(dst, byConstant)
		return append(dst, a.Data[:size]...)
	}
	e.t = a.Type
	e.shape = stack(a.Shape)
	e.words = element.View[W](a.Data)
	e.options = o
	if o.Model == "" && needsTransposing(e.words, e.t, &e.shape) {
		e.transposed = element.Resize(e.transposed, e.shape.Len())
		transpose(e.transposed, e.words, e.shape.Cols)
		e.words = e.transposed
		e.shape = transposed(&e.shape)
		dst = append(dst, byTransposing)
	}
	if e.repeats.find(element.AsBytes(e.words), e.shape.Planes) {
		dst = e.repeats.append(dst)
		e.words = element.View[W](e.repeats.unique)
		e.shape.Planes = len(e.words) / (e.shape.Rows * e.shape.Cols)
		e.shape.Lag = 0
	}
	switch {
	case e.t == element.Float64 && e.narrowWords():
		dst = e.appendNarrowed(dst)
	case o.Level == Max:
		dst = e.appendSmallest(dst)
	default:
		dst = e.appendPlanes(dst)
	}
	e.words = nil // An idle encoder must not keep the caller's array alive.
	if len(dst)-start > len(a.Data) {
		dst = append(dst[:start], byRaw)
		return append(dst, a.Data...)
	}
	return dst
}

// isConstant reports whether each value equals the one before it.
func isConstant(a Array) bool {
	size := a.Type.Size()
	return bytes.Equal(a.Data[size:], a.Data[:len(a.Data)-size])
}

// appendPlanes appends e.words, in which no plane repeats, by the best method.
func (e *encoder[F, W]) appendPlanes(dst []byte) []byte {
	start := len(dst)
	if e.t != element.Bytes {
		e.survey.take(e.words, e.t)
		e.masked = 0
		dst = e.appendAsField(dst)
	}
	middle := len(dst)
	if middle > start && !e.bytesMayBeat(middle-start) {
		return dst
	}
	dst = e.bytePlanes.append(dst, e.words, e.t, &e.shape, e.options)
	return wire.Shorter(dst, start, middle)
}
