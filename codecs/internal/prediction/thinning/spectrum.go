package thinning

import (
	"math/bits"
	"slices"
	"sync"

	"github.com/gridpress/gridpress/internal/exact"
)

const (
	windowLevels = 1 << 13 // the stretch of values whose spacing is measured
	anglesTried  = 256     // for the offset of a line
	spectrumBits = 15
	spectrumSize = 1 << spectrumBits
)

func mul(a, b float64) float64 { return exact.Mul(a, b) }

var circle = sync.OnceValue(func() []exact.Turn { return exact.Circle(spectrumSize) })

// within returns the sorted values from low to high.
func within(values []int32, low, high int32) []int32 {
	from, _ := slices.BinarySearch(values, low)
	to, _ := slices.BinarySearch(values, high+1)
	return values[from:to]
}

// densest returns the window with the most of the sorted values.
func densest(values []int32) (from, to int) {
	first := 0
	for last, value := range values {
		for value-values[first] >= windowLevels {
			first++
		}
		if last+1-first > to-from {
			from, to = first, last+1
		}
	}
	return from, to
}

// strongestSteps returns the two steps that the strongest period among a window's values may stand for: on integers, a
// frequency and one less it look the same.
func strongestSteps(values []int32) [2]int64 {
	re, im, turns := make([]float64, spectrumSize), make([]float64, spectrumSize), circle()
	for _, value := range values {
		re[bits.Reverse16(uint16(value-values[0]))>>(16-spectrumBits)] = 1
	}
	// This is the fast Fourier transform. A library's would round differently from one platform to another.
	for half := 1; half < spectrumSize; half *= 2 {
		stride := spectrumSize / 2 / half
		for start := 0; start < spectrumSize; start += 2 * half {
			for k := range half {
				i, j, t := start+k, start+k+half, turns[k*stride]
				x, y := mul(re[j], t.Cos)-mul(im[j], t.Sin), mul(re[j], t.Sin)+mul(im[j], t.Cos)
				re[i], im[i], re[j], im[j] = re[i]+x, im[i]+y, re[i]-x, im[i]-y
			}
		}
	}
	peak, most := int64(1), 0.0
	for k := spectrumSize * unit / greatestStep; k <= spectrumSize/2; k++ {
		power := mul(re[k], re[k]) + mul(im[k], im[k])
		if power > most {
			peak, most = int64(k), power
		}
	}
	return [2]int64{spectrumSize * unit / peak, spectrumSize * unit / (spectrumSize - peak)}
}

// align sets the offset at which the levels lie nearest to values. It reports whether they have l's period at all.
func (l *line) align(values []int32) bool {
	var re, im float64
	turns, rate := circle(), spectrumSize*unit/float64(l.step)
	for _, value := range values {
		t := turns[int(mul(float64(value-values[0]), rate))%spectrumSize]
		re, im = re+t.Cos, im+t.Sin
	}
	// Rounding leaves the period about this strong, and no weaker.
	strength := mul(float64(len(values)), float64(l.step-unit)/float64(l.step))
	if mul(re, re)+mul(im, im) < mul(strength, strength)/4 {
		return false
	}
	angle, most := 0, 0.0
	for k := 0; k < spectrumSize; k += spectrumSize / anglesTried {
		match := mul(re, turns[k].Cos) + mul(im, turns[k].Sin)
		if match > most {
			angle, most = k, match
		}
	}
	l.offset = middle(values[0]) + l.step*int64(angle)/spectrumSize
	return true
}
