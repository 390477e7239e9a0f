package families

import (
	"math"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/wire"
	"github.com/gridpress/gridpress/lossy/internal/finite"
)

const (
	// mostMagnitudes bounds a log scale's table.
	mostMagnitudes = 1 << 18
	// entriesPerMagnitude trades the size of the index for the length of the search that follows it.
	entriesPerMagnitude = 4
)

// spacing describes a rising list of magnitudes that starts 0, first. Each gap is growth times the magnitude below
// it, but within leastGap and mostGap. Where the gaps grow, each power of two is in the list.
// See "Log scales" in docs/format-lossy.md.
type spacing struct {
	first, growth, leastGap, mostGap float64
	// zero is the value that magnitudes measure from.
	zero float64
}

// logScale is a table of magnitudes. A value's code is the number of the nearest magnitude, with the value's sign.
type logScale struct {
	spacing
	magnitudes []float64

	// Only the encoder needs the rest, to find the nearest magnitude quickly.
	midpoints []float64 // between each magnitude and the next
	index     []int32   // for the leading bits of a float, the first magnitude that it can be nearest to
	shift     uint      // drops all but those leading bits
	base      uint64    // the leading bits of the index's first entry
}

// build fills the table until it reaches top or has count magnitudes.
func (l *logScale) build(top float64, count int) {
	l.magnitudes = append(l.magnitudes[:0], 0, l.first)
	magnitude := l.first
	for magnitude < top && len(l.magnitudes) < count {
		gap := float64(l.growth * magnitude)
		_, exponent := math.Frexp(magnitude)
		magnitude += max(l.leastGap, min(l.mostGap, gap))
		if gap > l.leastGap {
			magnitude = min(magnitude, math.Ldexp(1, exponent))
		}
		l.magnitudes = append(l.magnitudes, magnitude)
	}
}

// buildIndex prepares the table for encode. It reports false where the table was cut short or overflowed.
func (l *logScale) buildIndex() bool {
	count := len(l.magnitudes)
	if count == mostMagnitudes || !finite.Is(l.magnitudes[count-1]) {
		return false
	}
	l.midpoints = element.Resize(l.midpoints, count)
	for i := range count - 1 {
		l.midpoints[i] = midpoint(l.magnitudes[i], l.magnitudes[i+1])
	}
	l.midpoints[count-1] = math.Inf(1)

	// The bits of positive floats rise with their values.
	low := math.Float64bits(l.midpoints[0])
	high := math.Float64bits(l.magnitudes[count-1])
	l.shift = 0
	for (high-low)>>l.shift > uint64(entriesPerMagnitude*count) {
		l.shift++
	}
	l.base = low >> l.shift
	l.index = element.Resize(l.index, int(high>>l.shift-l.base)+2)
	code := 0
	for i := range l.index {
		for code < count-1 && math.Float64bits(l.midpoints[code]) < (l.base+uint64(i))<<l.shift {
			code++
		}
		l.index[i] = int32(code)
	}
	return true
}

// encode stores the code of each of x, or NaN where it is absent.
func (l *logScale) encode(codes []float32, x []float64) {
	for i, value := range x {
		value -= l.zero
		magnitude := math.Abs(value)
		if !finite.Is(magnitude) {
			codes[i] = float32(math.NaN())
			continue
		}
		entry := min(max(math.Float64bits(magnitude)>>l.shift, l.base)-l.base, uint64(len(l.index)-2))
		code, last := l.index[entry], l.index[entry+1]
		for last-code > 1 {
			middle := (code + last) / 2
			if magnitude > l.midpoints[middle] {
				code = middle + 1
			} else {
				last = middle
			}
		}
		// The last comparison and the sign cannot be predicted, so both are taken from sign bits without a branch.
		code += int32(math.Float64bits(l.midpoints[code]-magnitude) >> 63)
		sign := int32(int64(math.Float64bits(value)) >> 63)
		codes[i] = float32(code ^ sign - sign)
	}
}

// decode stores the values that the nearest whole codes stand for. A code that is past the table stands for zero.
func (l *logScale) decode(y []float64, codes []float32) {
	count := float64(len(l.magnitudes))
	for i, code := range codes[:len(y)] {
		nearest := math.Abs(float64(code)) + 0.5
		if !(nearest < count) { // The code may be NaN.
			nearest = 0
		}
		y[i] = math.Copysign(l.magnitudes[int(nearest)], float64(code)) + l.zero
	}
}

func (l *logScale) append(dst []byte) []byte {
	dst = appendNumbers(dst, l.first, l.growth, l.leastGap, l.mostGap, l.zero)
	return wire.AppendCount(dst, len(l.magnitudes))
}

func (l *logScale) read(r *wire.Reader) {
	readNumbers(r, &l.first, &l.growth, &l.leastGap, &l.mostGap, &l.zero)
	l.build(math.Inf(1), r.Count(mostMagnitudes))
}
