package lossy

import (
	"iter"
	"math"
	"slices"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/lossy/internal/tile"
)

// source reads a chunk as tiles of float64, so that everything after it is written once for all types.
// A point is absent where it must stay as it is and counts in no statistic: it is not finite, missing or padding.
type source struct {
	*Variable
	chunk      Chunk        // little-endian
	storedType element.Type // signed where the chunk only stands for unsigned values
	n          int
	missing    []float64 // rounded to the chunk's type
	padding    []bool    // nil where there is none
	levels     int       // in the chunk
	levelRun   int       // consecutive values on one level
	encoding   bool
	x, y       [tile.Size]float64
}

// span is a tile's place in a chunk. It lies on one level.
type span struct{ start, n, level int }

// open starts on a chunk that is valid.
func (s *source) open(v *Variable, c Chunk) {
	c.Data, c.BigEndian = c.littleEndian(c.Data), false
	if s.storedType = c.Type; v.Unsigned {
		c.Type = unsigned(c.Type)
	}
	s.Variable, s.chunk, s.n = v, c, product(c.Shape)
	s.levels, s.levelRun = 1, s.n
	if axis := v.LevelAxis; axis != nil && c.Shape[*axis] > 1 {
		s.levels, s.levelRun = c.Shape[*axis], product(c.Shape[*axis+1:])
	}
	s.missing = s.missing[:0]
	for _, terms := range v.Require.clauses {
		if len(terms) == 1 && terms[0].kind == missing {
			s.missing = append(s.missing, s.asStored(terms[0].value))
		}
	}
	s.markPadding()
}

func unsigned(t element.Type) element.Type {
	if t.IsSigned() {
		return t + 1
	}
	return t
}

// asStored returns the value that a writer stores when it is told to fill with x.
func (s *source) asStored(x float64) float64 {
	if s.chunk.Type == element.Float32 {
		return float64(float32(x))
	}
	return x
}

// inside returns how far along an axis the chunk lies within the variable.
func (s *source) inside(axis int) int {
	return max(0, min(s.chunk.Shape[axis], s.Shape[axis]-s.chunk.origin(axis)))
}

func (s *source) markPadding() {
	s.padding = nil
	for axis, length := range s.chunk.Shape {
		inside, inner := s.inside(axis), product(s.chunk.Shape[axis+1:])
		if inside == length || s.n == 0 {
			continue
		}
		if s.padding == nil {
			s.padding = make([]bool, s.n)
		}
		for run := range slices.Chunk(s.padding, length*inner) {
			for i := inside * inner; i < len(run); i++ {
				run[i] = true
			}
		}
	}
}

func (s *source) spans() iter.Seq[span] {
	return func(yield func(span) bool) {
		for run := 0; run*s.levelRun < s.n; run++ {
			for start, end := run*s.levelRun, (run+1)*s.levelRun; start < end; start += tile.Size {
				if !yield(span{start, min(tile.Size, end-start), run % s.levels}) {
					return
				}
			}
		}
	}
}

// bytes returns a span's part of data, which has the chunk's type.
func (s *source) bytes(data []byte, at span) []byte {
	size := s.chunk.Type.Size()
	return data[at.start*size : (at.start+at.n)*size]
}

// original returns a span's values, which are not finite where they are absent. They last until the next call.
func (s *source) original(at span) []float64 {
	x := s.x[:at.n]
	tile.Widen(x, s.bytes(s.chunk.Data, at), s.chunk.Type)
	for _, value := range s.missing {
		tile.Blank(x, value)
	}
	if s.padding != nil {
		for i, padded := range s.padding[at.start : at.start+at.n] {
			if padded {
				x[i] = math.NaN()
			}
		}
	}
	return x
}

// decoded returns a span's values in data. They last until the next call.
func (s *source) decoded(data []byte, at span) []float64 {
	tile.Widen(s.y[:at.n], s.bytes(data, at), s.chunk.Type)
	return s.y[:at.n]
}

// word returns the bits of one value in data.
func (s *source) word(data []byte, index int) uint64 {
	return wordsOf(s.chunk.Type).at(data, index)
}
