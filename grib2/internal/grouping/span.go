package grouping

import (
	"math/bits"

	"github.com/gridpress/gridpress/grib2/internal/pack"
	"github.com/gridpress/gridpress/internal/simd"
)

//go:generate go run -C ../../../internal/asmgen ./grib grib2/internal/grouping

// Span is the least and the greatest of some values below 2^31. A hole counts for neither: as an unsigned number it is
// above every value, and as a signed one below.
type Span struct {
	Low  uint32
	High int32
}

func spanOf(values []uint32) Span {
	span := Span{pack.Hole, -1}
	for _, value := range values {
		span = span.with(value)
	}
	return span
}

func (s Span) with(value uint32) Span { return Span{min(s.Low, value), max(s.High, int32(value))} }

// Join returns the span of the values of both.
func (s Span) Join(other Span) Span { return Span{min(s.Low, other.Low), max(s.High, other.High)} }

// Constant reports whether there are values other than holes, and all of them are equal.
func (s Span) Constant() bool { return s.High >= 0 && s.Low == uint32(s.High) }

// need returns the largest number that must fit a group's width, which also holds the markers of missing values.
// Holes alone need no bits.
func (s Span) need(markers uint32) uint32 {
	return (uint32(s.High) - s.Low + markers) &^ uint32(s.High>>31)
}

// Width returns the bits that the values need beside a number of markers.
func (s Span) Width(markers uint32) int { return bits.Len32(s.need(markers)) }

// LowestBase returns the least base from which the values fit their width.
func (s Span) LowestBase() uint32 { return uint32(max(int64(s.High)+1-1<<s.Width(0), 0)) }

// Spans writes the span of each group to dst. The lengths add up to the number of values.
func Spans(dst []Span, values, lengths []uint32) {
	if simd.Active != simd.Portable {
		spansVector(dst[:len(lengths)], values, lengths)
		return
	}
	for i, length := range lengths {
		dst[i] = spanOf(values[:length])
		values = values[length:]
	}
}

// windowWidths gives each position the width of the size values from there on. It skips those too near the end.
func windowWidths(dst []uint8, values []uint32, size int, markers uint32) {
	count := max(len(values)-size+1, 0)
	done := simd.Whole(count)
	if done > 0 {
		windowWidthsVector(dst[:done], values, size, markers)
	}
	for i := done; i < count; i++ {
		dst[i] = uint8(spanOf(values[i : i+size]).Width(markers))
	}
}
