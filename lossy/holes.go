package lossy

import (
	"math"
	"slices"

	"github.com/gridpress/gridpress/codecs/block"
	"github.com/gridpress/gridpress/codecs/element"
	"github.com/gridpress/gridpress/codecs/wire"
)

// mostHoleValues is how many different values holes may have. Points with yet others go to the repair layer.
const mostHoleValues = 8

// holes are the points that a family passes over, and the values that they keep.
type holes struct {
	words []uint64
	kinds []byte // for each point 0, or one more than the index of its word

	// For the encoder.
	known, zeros bool
	blanks       []float64 // the values that are holes, besides NaN and missing ones
	coded        []byte    // kinds, once they have been coded
}

// findHoles sets e.holes to the absent points, the fills, and the zeros if asked.
func (e *Encoder) findHoles(zeros bool) {
	h := &e.holes
	if zeros = zeros && e.own.Nonzero < e.own.Count; h.known && h.zeros == zeros {
		return
	}
	h.known, h.zeros, h.words, h.coded, h.blanks = true, zeros, h.words[:0], h.coded[:0], append(h.blanks[:0], e.fills...)
	if zeros {
		h.blanks = append(h.blanks, e.Zero)
	}
	if e.own.Count == e.n && len(h.blanks) == 0 {
		return
	}
	h.kinds = element.Resize(h.kinds, e.n)
	var last uint64
	var kind byte
	infinite := false
	for at := range e.spans() {
		kinds := h.kinds[at.start:][:at.n]
		clear(kinds)
		for i, x := range e.without(h.blanks, at) {
			if finite(x) {
				continue
			}
			if word := e.word(e.chunk.Data, at.start+i); word != last || kind == 0 {
				if !slices.Contains(h.words, word) && len(h.words) < mostHoleValues {
					h.words = append(h.words, word)
				}
				last, kind = word, byte(max(0, slices.Index(h.words, word))+1)
				infinite = infinite || !math.IsNaN(x)
			}
			kinds[i] = kind
		}
	}
	if infinite {
		h.blanks = append(h.blanks, math.Inf(-1), math.Inf(1))
	}
}

// fill gives the holes in data their values.
func (h *holes) fill(data []byte, t element.Type) {
	if len(h.words) == 0 {
		return
	}
	switch t.Size() {
	case 1:
		fillHoles[uint8](data, h)
	case 2:
		fillHoles[uint16](data, h)
	case 4:
		fillHoles[uint32](data, h)
	default:
		fillHoles[uint64](data, h)
	}
}

func fillHoles[T element.Word](data []byte, h *holes) {
	var words [256]T
	for i, word := range h.words {
		words[i+1] = T(word)
	}
	values := element.View[T](data)[:len(h.kinds)]
	for i, kind := range h.kinds {
		if kind != 0 {
			values[i] = words[kind]
		}
	}
}

// appendHoles appends e.holes. Where the base has NaN at them, and they have one value, that says it all.
func (e *Encoder) appendHoles(dst []byte, marked bool) []byte {
	h := &e.holes
	dst = wire.AppendCount(dst, len(h.words))
	for _, word := range h.words {
		dst = wire.AppendWord(dst, word, e.chunk.Type.Size())
	}
	if len(h.words) == 0 || marked && len(h.words) == 1 {
		return dst
	}
	if len(h.coded) == 0 {
		h.coded = block.Append(h.coded, h.array(e.chunk.Shape), block.Options{Level: e.options.Level})
	}
	return wire.AppendSection(dst, h.coded)
}

func (h *holes) array(shape []int) block.Array {
	return block.Array{Type: element.Uint8, Shape: shape, Data: h.kinds}
}

// readHoles reads what appendHoles wrote. marks is the base, where that has NaN at the holes.
func (d *decoder) readHoles(a block.Array, r *wire.Reader, marks []float32) error {
	h := &d.holes
	h.words = h.words[:0]
	for range r.Count(mostHoleValues) {
		h.words = append(h.words, r.Word(a.Type.Size()))
	}
	if len(h.words) == 0 || r.Err() != nil {
		return r.Err()
	}
	h.kinds = element.Resize(h.kinds, product(a.Shape))
	if marks == nil || len(h.words) > 1 {
		if coded := r.Section(); r.Err() == nil {
			return block.Decode(h.array(a.Shape), coded)
		}
		return r.Err()
	}
	clear(h.kinds)
	for i, mark := range marks {
		if mark != mark {
			h.kinds[i] = 1
		}
	}
	return nil
}
