package lossy

import (
	"math"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/wire"
)

// mostRungs bounds a ladder's table.
const mostRungs = 1 << 18

// rungs describes a ladder of magnitudes that starts 0, first. Each gap is growth times the rung below it, but within
// least and most. Where gaps grow, each power of two is a rung.
type rungs struct {
	first, growth, least, most float64
	// zero is the value that magnitudes measure from.
	zero float64
}

// ladder is the table of some rungs, with an index that leads from a magnitude to the nearest.
type ladder struct {
	rungs
	values  []float64
	middles []float64 // between each rung and the next
	index   []int32   // the first rung that magnitudes with the same leading bits can be nearest to
	shift   uint
	base    uint64
}

// build fills the table until it reaches top or has count rungs.
func (l *ladder) build(top float64, count int) {
	l.values = append(l.values[:0], 0, l.first)
	for v := l.first; v < top && len(l.values) < count; l.values = append(l.values, v) {
		gap := float64(l.growth * v)
		_, exponent := math.Frexp(v)
		if v += max(l.least, min(l.most, gap)); gap > l.least {
			v = min(v, math.Ldexp(1, exponent))
		}
	}
}

// prepareSearch builds the index, with a few entries for each rung. It reports false where the table is cut short.
func (l *ladder) prepareSearch() bool {
	count := len(l.values)
	if count == mostRungs || !finite(l.values[count-1]) {
		return false
	}
	l.middles = element.Resize(l.middles, count)
	for i := range count - 1 {
		l.middles[i] = float64(l.values[i]/2) + float64(l.values[i+1]/2)
	}
	l.middles[count-1] = math.Inf(1)
	low, high := math.Float64bits(l.middles[0]), math.Float64bits(l.values[count-1])
	for l.shift = 0; (high-low)>>l.shift > uint64(4*count); {
		l.shift++
	}
	l.base = low >> l.shift
	l.index = element.Resize(l.index, int(high>>l.shift-l.base)+2)
	rung := 0
	for i := range l.index {
		for rung < count-1 && math.Float64bits(l.middles[rung]) < (l.base+uint64(i))<<l.shift {
			rung++
		}
		l.index[i] = int32(rung)
	}
	return true
}

// encode sets each code to the number of the rung nearest to x, with x's sign, or to NaN where x is absent.
func (l *ladder) encode(codes []float32, x []float64) {
	for i, value := range x {
		value -= l.zero
		magnitude := math.Abs(value)
		if !finite(magnitude) {
			codes[i] = float32(math.NaN())
			continue
		}
		entry := min(max(math.Float64bits(magnitude)>>l.shift, l.base)-l.base, uint64(len(l.index)-2))
		rung, last := l.index[entry], l.index[entry+1]
		for last-rung > 1 {
			if middle := (rung + last) / 2; magnitude > l.middles[middle] {
				rung = middle + 1
			} else {
				last = middle
			}
		}
		rung += int32(math.Float64bits(l.middles[rung]-magnitude) >> 63)
		sign := int32(int64(math.Float64bits(value)) >> 63)
		codes[i] = float32(rung ^ sign - sign)
	}
}

// decode sets y to the values that the nearest whole codes stand for. Any code that is past the ladder is zero.
func (l *ladder) decode(y []float64, codes []float32) {
	top := float64(len(l.values))
	for i, code := range codes[:len(y)] {
		rung := math.Abs(float64(code)) + 0.5
		if !(rung < top) {
			rung = 0
		}
		y[i] = math.Copysign(l.values[int(rung)], float64(code)) + l.zero
	}
}

func (l *ladder) append(dst []byte) []byte {
	return wire.AppendCount(appendNumbers(dst, l.first, l.growth, l.least, l.most, l.zero), len(l.values))
}

func (l *ladder) read(r *wire.Reader) {
	readNumbers(r, &l.first, &l.growth, &l.least, &l.most, &l.zero)
	l.build(math.Inf(1), r.Count(mostRungs))
}
