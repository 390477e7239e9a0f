package lossy

import (
	"math"

	"github.com/gridpress/gridpress/codecs/bitcoder"
	"github.com/gridpress/gridpress/codecs/element"
	"github.com/gridpress/gridpress/codecs/wire"
)

const (
	// mostRungs bounds the table of a logarithmic grid.
	mostRungs = 1 << 18
	// finestLadder is the relative bound below which rounding bits does as well as a ladder.
	finestLadder = 0x1p-13
	// shortGapBits trades how well short rungs code without a dictionary against how much narrower their gaps are.
	shortGapBits = 5
	// absentCode is the bits of the NaN that is the code of an absent point.
	absentCode = 0x7fc00000
)

// rungs describes a ladder of magnitudes that starts 0, first. Each gap is growth times the rung below it, but within
// least and most. Where gaps grow, each power of two is a rung, so ladders that start at different ones agree.
type rungs struct {
	first, growth, least, most float64
	// zero is the value that magnitudes measure from.
	zero float64
	// whole makes gaps odd integers, for integer types.
	whole bool
	count int
	// short rounds rungs down to few bits. It is for values that other coders store, and is never in a payload.
	short bool
}

// ladder is the table of some rungs, with an index that leads from a magnitude to the nearest.
type ladder struct {
	rungs
	values  []float64
	middles []float64 // between each rung and the next
	ranks   []int32   // of each rung among those that are used
	index   []int32   // the first rung that magnitudes with the same leading bits can be nearest to
	shift   uint
	base    uint64
}

// build fills the table until it reaches top or has l.count rungs, and sets l.count.
func (l *ladder) build(top float64) {
	l.values = append(l.values[:0], 0, l.first)
	for v := l.first; v < top && len(l.values) < l.count; l.values = append(l.values, v) {
		gap := float64(l.growth * v)
		if l.whole {
			gap = float64(2*math.Floor(l.growth/2*(v-0.5))) + 1
		}
		_, exponent := math.Frexp(v)
		if v += max(l.least, min(l.most, gap)); gap > l.least && !l.whole {
			if v = min(v, math.Ldexp(1, exponent)); l.short {
				_, gapExponent := math.Frexp(min(l.most, gap))
				v = math.Ldexp(math.Floor(math.Ldexp(v, shortGapBits-gapExponent)), gapExponent-shortGapBits)
			}
		}
	}
	l.count = len(l.values)
}

// prepareSearch builds the index, with a few entries for each rung.
func (l *ladder) prepareSearch() {
	l.middles = element.Resize(l.middles, l.count)
	for i := range l.count - 1 {
		l.middles[i] = float64(l.values[i]/2) + float64(l.values[i+1]/2)
	}
	l.middles[l.count-1] = math.Inf(1)
	low, high := math.Float64bits(l.middles[0]), math.Float64bits(l.values[l.count-1])
	for l.shift = 0; (high-low)>>l.shift > uint64(4*l.count); {
		l.shift++
	}
	l.base = low >> l.shift
	l.index = element.Resize(l.index, int(high>>l.shift-l.base)+2)
	rung := 0
	for i := range l.index {
		for rung < l.count-1 && math.Float64bits(l.middles[rung]) < (l.base+uint64(i))<<l.shift {
			rung++
		}
		l.index[i] = int32(rung)
	}
}

// encode sets each code to the number of the rung nearest to x, with x's sign, or to NaN where x is absent.
func (l *ladder) encode(codes []float32, x []float64) {
	for i, value := range x {
		value -= l.zero
		magnitude := math.Abs(value)
		if !finite(magnitude) {
			codes[i] = math.Float32frombits(absentCode)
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
	top := float64(l.count)
	for i, code := range codes[:len(y)] {
		rung := math.Abs(float64(code)) + 0.5
		if !(rung < top) {
			rung = 0
		}
		y[i] = math.Copysign(l.values[int(rung)], float64(code)) + l.zero
	}
}

func (r rungs) append(dst []byte) []byte {
	return wire.AppendCount(appendNumbers(dst, r.first, r.growth, r.least, r.most, r.zero), r.count)
}

func (l *ladder) read(r *wire.Reader, t element.Type) {
	l.whole = !t.IsFloat()
	readNumbers(r, &l.first, &l.growth, &l.least, &l.most, &l.zero)
	l.count = r.Count(mostRungs)
	l.build(math.Inf(1))
}

// thin drops the rungs that are not used, and codes which those are. The encoder has marked the others in l.ranks.
// Data that was on a lattice uses few of the low rungs, and its codes would otherwise jump.
func (l *ladder) thin(coder *bitcoder.Coder) {
	var models [4]bitcoder.Bit
	var history uint32
	kept := int32(1)
	for rung, value := range l.values[1:] {
		used := coder.Bit(&models[history&3], uint32(l.ranks[rung+1]&1))
		l.ranks[rung+1], l.values[kept] = kept, value
		history, kept = history<<1|used, kept+int32(used)
	}
	l.ranks[0], l.count = 0, int(kept)
}
