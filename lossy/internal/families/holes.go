package families

import (
	"math"
	"slices"

	"github.com/gridpress/gridpress/codecs"
	"github.com/gridpress/gridpress/internal/coding/bytecoder"
	"github.com/gridpress/gridpress/internal/coding/mask"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/wire"
	"github.com/gridpress/gridpress/lossy/internal/check"
	"github.com/gridpress/gridpress/lossy/internal/finite"
)

// mostHoleValues is how many different values holes may have. Points with yet other values go to the repair layer.
const mostHoleValues = 8

// holes are the points that a family passes over. For each value that they keep, it has the bits and the places.
type holes struct {
	words []uint64
	runs  [mostHoleValues]mask.Runs

	union, bitmap mask.Bitmap
	coder         mask.Coder
	section       []byte
}

// holeFinder is the encoder's side of holes. They are found once for a block, when a family first asks.
type holeFinder struct {
	holes
	found bool
	// blanks are the values that make a hole, besides those of absent points.
	blanks []float64
}

// findHoles returns the absent points, and the zeros where they must stay.
func (b *Block) findHoles() *holeFinder {
	h := &b.holes
	if h.found {
		return h
	}
	h.found = true
	h.words = h.words[:0]
	h.blanks = h.blanks[:0]
	unfound := b.Len - b.Field.Count
	if b.Limits.keepsZeros && b.Field.Nonzero < b.Field.Count {
		h.blanks = append(h.blanks, b.Zero)
		unfound = b.Len - b.Field.Nonzero
	}
	for at := range b.Spans() {
		// The value of padding may also stand at points that are present, so the count says nothing then.
		if unfound <= 0 && !b.Padded() {
			break
		}
		for i, x := range b.without(h.blanks, at) {
			if len(h.words) == mostHoleValues {
				return h
			}
			if !finite.Is(x) {
				unfound -= h.addValueAt(b, at.Start+i)
			}
		}
	}
	return h
}

// addValueAt makes a hole of every point that has the same bits as the one at index. It returns how many are new.
func (h *holeFinder) addValueAt(b *Block, index int) (count int) {
	elements := wordsOf(b.Chunk.Type)
	word := elements.at(b.Chunk.Data, index)
	if slices.Contains(h.words, word) {
		return 0
	}
	runs := elements.find(h.runs[len(h.words)], b.Chunk.Data, word)
	h.runs[len(h.words)] = runs
	h.words = append(h.words, word)
	for run := range slices.Chunk(runs, 2) {
		count += int(run[1] - run[0])
	}
	// The value may be that of padding, and is then a hole wherever else it stands.
	if value := b.Decoded(b.Chunk.Data, check.Point(index))[0]; !math.IsNaN(value) {
		h.blanks = append(h.blanks, value)
	}
	return count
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

func (h *holes) append(dst []byte, a codecs.Array, level codecs.Level) []byte {
	coder := bytecoder.Huff
	if level == codecs.Max {
		coder = bytecoder.RC1
	}
	dst = wire.AppendCount(dst, len(h.words))
	for i, word := range h.words {
		h.section = h.coder.Append(h.section[:0], h.runs[i], mask.Shape(planesOf(a.Shape)), coder)
		dst = wire.AppendWord(dst, word, a.Type.Size())
		dst = wire.AppendSection(dst, h.section)
	}
	return dst
}

func (h *holes) read(r *wire.Reader, a codecs.Array) (err error) {
	h.words = h.words[:0]
	for i := range r.Count(mostHoleValues) {
		h.words = append(h.words, r.Word(a.Type.Size()))
		section := wire.NewReader(r.Section())
		h.runs[i], err = h.coder.Decode(h.runs[i], &section, mask.Shape(planesOf(a.Shape)))
		if err != nil {
			return err
		}
	}
	return r.Err()
}
