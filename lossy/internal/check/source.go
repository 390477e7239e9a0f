package check

import (
	"bytes"
	"iter"
	"math"
	"slices"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/lossy/internal/requirement"
	"github.com/gridpress/gridpress/lossy/internal/tile"
)

// Source reads a chunk as tiles of float64, so that all later steps are written once for every type.
//
// A point is absent where it must stay as it is and counts in no statistic: it is NaN, infinite, missing, an
// outlier or padding. A tile's values are not finite at absent points.
type Source struct {
	*Variable
	// Chunk is little-endian, and has the type that its values stand for.
	Chunk Chunk
	// StoredType is the chunk's type as it was given, which differs where the variable is Unsigned or Signed.
	StoredType element.Type
	// Len is the number of values in the chunk.
	Len int
	// LevelCount is the number of vertical levels that are told apart in the chunk.
	LevelCount int
	// Encoding asks for every bit of absent points, where a reader's check lets one NaN stand for another.
	Encoding bool
	// Findings is what is known of the whole variable.
	Findings Findings

	blanks   []float64 // the missing values, rounded to the chunk's type, and the outliers
	padding  []bool    // for each point, or nil where there is no padding
	levelRun int       // how many consecutive values lie on one level

	original, decoded [tile.Size]float64
	tileRanges        []tileRange
}

// Span is a tile's place in a chunk. All its points lie on one level.
type Span struct{ Start, Len, Level int }

// Point returns the span of a single point, whose level does not matter.
func Point(index int) Span { return Span{Start: index, Len: 1} }

// open starts on a chunk that has been validated, without any findings.
func (s *Source) open(v *Variable, c Chunk) {
	c.Data = c.littleEndian(c.Data)
	c.BigEndian = false
	s.StoredType = c.Type
	if v.Unsigned {
		c.Type = UnsignedType(c.Type)
	} else if v.Signed {
		c.Type = SignedType(c.Type)
	}
	s.Variable = v
	s.Chunk = c
	s.Len = Len(c.Shape)

	s.LevelCount = 1
	s.levelRun = s.Len
	// Tiles end where levels do, which makes them short where the vertical axis comes last. So the encoder tells levels
	// apart only for the guard.
	if v.LevelAxis != nil && c.Shape[*v.LevelAxis] > 1 && (!s.Encoding || v.Guarded()) {
		s.LevelCount = c.Shape[*v.LevelAxis]
		s.levelRun = c.stride(*v.LevelAxis)
	}

	s.blanks = s.blanks[:0]
	for _, clause := range v.Require.Clauses() {
		if len(clause) == 1 && clause[0].Kind == requirement.Missing {
			s.blanks = append(s.blanks, s.asStored(clause[0].Value))
		}
	}
	s.markPadding()
}

// Close lets go of the caller's memory.
func (s *Source) Close() {
	s.Variable = nil
	s.Chunk = Chunk{}
	s.padding = nil
}

// UnsignedType returns the unsigned type of a signed integer's size, and any other type unchanged.
func UnsignedType(t element.Type) element.Type {
	if t.IsSigned() {
		return t + 1 // Each unsigned type follows its signed one.
	}
	return t
}

// SignedType is the inverse of [UnsignedType].
func SignedType(t element.Type) element.Type {
	if t != element.Bytes && (t - 1).IsSigned() {
		return t - 1
	}
	return t
}

// asStored returns the value that a writer stores when it is told to fill with x.
func (s *Source) asStored(x float64) float64 {
	if s.Chunk.Type == element.Float32 {
		return float64(float32(x))
	}
	return x
}

// inside returns how far along an axis the chunk lies within the variable.
func (s *Source) inside(axis int) int {
	return max(0, min(s.Chunk.Shape[axis], s.Shape[axis]-s.Chunk.origin(axis)))
}

// firstLevel returns the index in the variable of the chunk's first level.
func (s *Source) firstLevel() int {
	if s.LevelAxis == nil {
		return 0
	}
	return s.Chunk.origin(*s.LevelAxis)
}

// Padded reports whether any of the chunk lies past the variable's shape.
func (s *Source) Padded() bool { return s.padding != nil }

func (s *Source) markPadding() {
	s.padding = nil
	for axis, length := range s.Chunk.Shape {
		inside := s.inside(axis)
		if inside == length || s.Len == 0 {
			continue
		}
		if s.padding == nil {
			s.padding = make([]bool, s.Len)
		}
		stride := s.Chunk.stride(axis)
		for run := range slices.Chunk(s.padding, length*stride) {
			for i := inside * stride; i < len(run); i++ {
				run[i] = true
			}
		}
	}
}

// Spans yields the chunk's tiles in order.
func (s *Source) Spans() iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for run := 0; run*s.levelRun < s.Len; run++ {
			end := (run + 1) * s.levelRun
			for start := run * s.levelRun; start < end; start += tile.Size {
				if !yield(Span{Start: start, Len: min(tile.Size, end-start), Level: run % s.LevelCount}) {
					return
				}
			}
		}
	}
}

// fullSpans yields tiles of the full size, for work that does not tell levels apart. Their Level means nothing.
func (s *Source) fullSpans() iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for start := 0; start < s.Len; start += tile.Size {
			if !yield(Span{Start: start, Len: min(tile.Size, s.Len-start)}) {
				return
			}
		}
	}
}

// Bytes returns a span's part of data, which has the chunk's type and shape.
func (s *Source) Bytes(data []byte, at Span) []byte {
	size := s.Chunk.Type.Size()
	return data[at.Start*size : (at.Start+at.Len)*size]
}

// Original returns a span's values, which last until the next call.
func (s *Source) Original(at Span) []float64 {
	x := s.original[:at.Len]
	tile.Widen(x, s.Bytes(s.Chunk.Data, at), s.Chunk.Type)
	for _, value := range s.blanks {
		tile.Blank(x, value)
	}
	if s.padding != nil {
		for i, padded := range s.padding[at.Start : at.Start+at.Len] {
			if padded {
				x[i] = math.NaN()
			}
		}
	}
	return x
}

// Decoded returns a span's values in data, which last until the next call.
func (s *Source) Decoded(data []byte, at Span) []float64 {
	y := s.decoded[:at.Len]
	tile.Widen(y, s.Bytes(data, at), s.Chunk.Type)
	return y
}

// sameBits reports whether a point has its original bits in decoded.
func (s *Source) sameBits(decoded []byte, index int) bool {
	return bytes.Equal(s.Bytes(decoded, Point(index)), s.Bytes(s.Chunk.Data, Point(index)))
}
