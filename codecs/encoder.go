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
	options Options
	t       element.Type
	words   []W
	shape   field.Field // as planes of rows

	turned  []W
	repeats repeats
	survey  survey[W]
	masked  int // how many of the survey's specials are in runs and holes
	runs    [maxSpecials]mask.Runs
	bitmap  mask.Bitmap
	holes   []byte

	field   field.Field // what the last method made
	top     int32       // its greatest value
	mapping []byte      // how to turn it back
	values  []int32
	steps   []float32

	axes       [4]int
	narrow     []uint32
	section    []byte
	lattice    lattice.Encoder[F, W]
	levels     levels.Coder
	dictionary dictionary.Coder
	floatBits  floatbits.Encoder
	mask       mask.Coder
	model      model.Encoder
	bytePlanes bytePlanes[W]
}

func (e *encoder[F, W]) append(dst []byte, a Array, o Options) []byte {
	start, size := len(dst), a.Type.Size()
	if bytes.Equal(a.Data[size:], a.Data[:len(a.Data)-size]) {
		return append(append(dst, byConstant), a.Data[:size]...)
	}
	data := a.Data
	if e.t, e.shape = a.Type, stack(a.Shape); o.Model == "" && needsTurning(element.View[W](data), e.t, &e.shape) {
		e.turned = element.Resize(e.turned, e.shape.Len())
		transpose(e.turned, element.View[W](data), e.shape.Cols)
		data, e.shape, dst = element.AsBytes(e.turned), turned(&e.shape), append(dst, byTurning)
	}
	if e.repeats.find(data, e.shape.Planes) {
		data, dst = e.repeats.unique, e.repeats.append(dst)
		e.shape.Planes, e.shape.Lag = len(data)/size/(e.shape.Rows*e.shape.Cols), 0
	}
	e.words, e.options = element.View[W](data), o
	switch {
	case e.t == element.Float64 && e.narrowWords():
		dst = e.appendNarrowed(dst)
	case o.Level == Max:
		dst = e.appendSmallest(dst)
	default:
		dst = e.appendPlanes(dst)
	}
	if e.words = nil; len(dst)-start > len(a.Data) {
		return append(append(dst[:start], byRaw), a.Data...)
	}
	return dst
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
	return wire.Shorter(e.bytePlanes.append(dst, e.words, e.t, &e.shape, e.options), start, middle)
}
