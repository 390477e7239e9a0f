package lossy

import (
	"math"
	"slices"

	"github.com/gridpress/gridpress/codecs"
	"github.com/gridpress/gridpress/internal/coding/bytecoder"
	"github.com/gridpress/gridpress/internal/coding/mask"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/wire"
	"github.com/gridpress/gridpress/lossy/internal/tile"
)

// mostHoleValues is how many different values holes may have. Points with yet others go to the repair layer.
const mostHoleValues = 8

// holes are the points that a family passes over: for each value that they keep, its bits and where it stands.
type holes struct {
	words         []uint64
	runs          [mostHoleValues]mask.Runs
	union, bitmap mask.Bitmap
	coder         mask.Coder

	// For the encoder.
	known   bool
	blanks  []float64 // the values that are holes, besides NaN and missing ones
	section []byte
}

// findHoles sets e.holes to the absent points, the fills, and the zeros where they must stay.
func (e *Encoder) findHoles() {
	h := &e.holes
	if h.known {
		return
	}
	h.known, h.words, h.blanks = true, h.words[:0], append(h.blanks[:0], e.fills...)
	left := e.n - e.field.Count
	if e.limits.keepsZeros && e.field.Nonzero < e.field.Count {
		h.blanks, left = append(h.blanks, e.Zero), e.n-e.field.Nonzero
	}
	for at := range e.spans() {
		if left <= 0 && e.padding == nil || len(h.words) == mostHoleValues {
			break
		}
		for i, x := range e.without(h.blanks, at) {
			if finite(x) || len(h.words) == mostHoleValues {
				continue
			}
			if word := e.word(e.chunk.Data, at.start+i); !slices.Contains(h.words, word) {
				runs := &h.runs[len(h.words)]
				*runs, h.words = wordsOf(e.chunk.Type).find(*runs, e.chunk.Data, word), append(h.words, word)
				for run := range slices.Chunk(*runs, 2) {
					left -= int(run[1] - run[0])
				}
				// Padding or an infinity may have been found, whose value is a hole wherever it stands.
				var value [1]float64
				if tile.Widen(value[:], e.bytes(e.chunk.Data, span{start: at.start + i, n: 1}), e.chunk.Type); !math.IsNaN(value[0]) {
					h.blanks = append(h.blanks, value[0])
				}
			}
		}
	}
}

// all returns a bitmap of the holes among n points, or nil where there are none.
func (h *holes) all(n int) []uint64 {
	if len(h.words) == 0 {
		return nil
	}
	h.union = h.runs[0].Bitmap(h.union, n)
	for _, runs := range h.runs[1:len(h.words)] {
		h.bitmap = runs.Bitmap(h.bitmap, n)
		for i, bits := range h.bitmap {
			h.union[i] |= bits
		}
	}
	return h.union
}

// fill gives the holes in data their values.
func (h *holes) fill(data []byte, t element.Type) {
	for i, word := range h.words {
		wordsOf(t).paint(data, h.runs[i], word)
	}
}

func (e *Encoder) appendHoles(dst []byte) []byte {
	h, coder := &e.holes, bytecoder.Huff
	if e.options.Level == codecs.Max {
		coder = bytecoder.RC1
	}
	dst = wire.AppendCount(dst, len(h.words))
	for i, word := range h.words {
		h.section = h.coder.Append(h.section[:0], h.runs[i], mask.Shape(e.shape()), coder)
		dst = wire.AppendSection(wire.AppendWord(dst, word, e.chunk.Type.Size()), h.section)
	}
	return dst
}

// read reads what appendHoles wrote.
func (h *holes) read(r *wire.Reader, a codecs.Array) (err error) {
	h.words = h.words[:0]
	for i := range r.Count(mostHoleValues) {
		h.words = append(h.words, r.Word(a.Type.Size()))
		section := wire.NewReader(r.Section())
		if h.runs[i], err = h.coder.Decode(h.runs[i], &section, mask.Shape(shapeOf(a.Shape))); err != nil {
			return err
		}
	}
	return r.Err()
}
