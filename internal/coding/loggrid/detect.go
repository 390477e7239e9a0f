package loggrid

import (
	"math"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/exact"
)

const (
	// glance is how many values show that data has more bits than points do.
	glance = 16
	// mostProbes is how many values judge a count of steps, and leastProbes how many must be points to rule out chance.
	mostProbes, leastProbes = 16, 3
	// shortBits is the most mantissa bits of a value that is no probe: it is more likely the multiple of a step.
	shortBits = pointBits - 3
)

// Detect returns how many steps in an octave the grid has that a sample's distinct words lie on, or 0.
// Some may be multiples of a step, as they are where an absolute bound takes over.
func Detect(words []uint64, t element.Type) int {
	var union uint64
	for _, word := range words {
		union |= word
	}
	if t == element.Float32 {
		union <<= mantissaBits - 23
	}
	if union>>unusedBits&1 == 0 { // the data has fewer bits than points do
		return 0
	}
	var room [mostProbes]uint32
	probes, long := room[:0], 0
	for i := 0; i < len(words) && len(probes) < mostProbes; i++ {
		mantissa := math.Float64bits(Float(words[i], t)) & mantissaMask
		switch {
		case mantissa&(1<<unusedBits-1) != 0:
			long++
			if i < glance && long > glance/2 {
				return 0
			}
		case mantissa&(1<<(mantissaBits-shortBits)-1) != 0:
			probes = append(probes, uint32(exact.Log2Octave(1+float64(mantissa>>unusedBits)/(1<<pointBits))*(1<<32)))
		}
	}
	best := 0
	most := max(leastProbes-1, len(probes)/2)
	for steps := 1; steps <= MostSteps && most < len(probes); steps = nextCount(steps) {
		if hits(probes[:leastProbes], steps) == 0 {
			continue
		}
		count := hits(probes, steps)
		if count > most {
			best, most = steps, count
		}
	}
	return best
}

// hits counts the logarithms, in units of 2^-32, that are as near to a whole number of steps as rounding leaves them.
func hits(logarithms []uint32, steps int) (count int) {
	const slip = 3 << (32 - pointBits - 2) // a little over half a ULP, divided by ln 2
	for _, logarithm := range logarithms {
		if (logarithm+slip)*uint32(steps) <= 2*slip*uint32(steps) {
			count++
		}
	}
	return count
}

// Float returns the number that a word of a floating-point type holds.
func Float(word uint64, t element.Type) float64 {
	if t == element.Float32 {
		return float64(math.Float32frombits(uint32(word)))
	}
	return math.Float64frombits(word)
}
