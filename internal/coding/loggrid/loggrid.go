// Package loggrid is the grid that relative bounds round to: the powers of two, and between each and the next the same
// number of steps in equal ratios. That one number describes it, and a few values show it, so the exact coder finds
// rounded data by itself.
package loggrid

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/exact"
)

const (
	// MostSteps is the most that an octave has. Past it, rounding mantissas does as well.
	MostSteps = 1 << 12
	// pointBits is how many mantissa bits a point has. Three fewer than float32's tell most other data at a glance.
	pointBits = 20
	// countBits is the most significant bits in a count of steps. Each one more halves the waste, and doubles
	// detection's time.
	countBits = 7

	mantissaBits = 52
	unusedBits   = mantissaBits - pointBits
	mantissaMask = 1<<mantissaBits - 1
	signBit      = 1 << 63
	exponents    = 1 << 11
)

// Grid has the points of one octave. It keeps its buffers across Reset.
type Grid struct {
	mantissas []uint64 // of each point as a float64, and last 2^52 for the next power of two
	cells     []cell   // by a mantissa's leading bits
	shift     uint
}

// cell is a stretch of mantissas so short that the point nearest to each is first, or past middle the next.
type cell struct {
	first  int
	middle uint64
}

// Reset gives g that many steps in an octave, from 1 to MostSteps. It uses integers alone.
func (g *Grid) Reset(steps int) {
	const (
		one = 1 << 62
		ln2 = 0xb17217f7d1cf79ab // times 2^64
	)
	if len(g.mantissas) == steps+1 {
		return
	}
	growth, x := uint64(0), ln2/uint64(steps)
	// This sums the series of e^x - 1, which is how much one step grows.
	term := x
	for i := uint64(2); term > 0; i++ {
		growth += term >> 1
		term, _ = bits.Mul64(term, x)
		term /= i
	}
	g.mantissas = element.Resize(g.mantissas, steps+1)
	g.cells = g.cells[:0]
	value := uint64(one)
	for i := range g.mantissas {
		g.mantissas[i] = (value - one + one>>pointBits/2) / (one >> pointBits) << unusedBits
		gap, _ := bits.Mul64(2*value, growth)
		value += gap
	}
}

// nextCount returns the next count of steps that is in use.
func nextCount(steps int) int { return steps + 1<<max(0, bits.Len(uint(steps))-countBits) }

// StepsFor returns the fewest steps in an octave that leave no value farther from one than that share of itself, or 0
// where MostSteps are too few.
func StepsFor(share float64) int {
	if share >= 1.0/3 {
		return 1
	}
	widest := exact.Log2Octave((1 + share) / (1 - share) * (1 - 1.0/(1<<pointBits)))
	for steps := 1; steps <= MostSteps; steps = nextCount(steps) {
		if float64(steps)*widest >= 1 {
			return steps
		}
	}
	return 0
}

// Round stores in dst the point that is nearest to each of x.
func (g *Grid) Round(dst, x []float64) {
	g.index()
	cells := g.cells
	mantissas := g.mantissas
	shift := g.shift & 63
	for i, value := range x {
		word := math.Float64bits(value)
		mantissa := word & mantissaMask
		c := cells[mantissa>>shift]
		dst[i] = math.Float64frombits(word - mantissa + mantissas[c.first+int((c.middle-mantissa)>>63)])
	}
}

func (g *Grid) index() {
	if len(g.cells) > 0 {
		return
	}
	g.shift = uint(mantissaBits - bits.Len(uint(len(g.mantissas)*3/2)))
	point := 0
	for start := uint64(0); start <= mantissaMask; start += 1 << g.shift {
		for point < len(g.mantissas)-2 && g.middle(point) < start {
			point++
		}
		g.cells = append(g.cells, cell{point, g.middle(point)})
	}
}

func (g *Grid) middle(point int) uint64 { return (g.mantissas[point] + g.mantissas[point+1]) / 2 }

// Number returns x's place among all points of either sign, from the lowest, if it is one.
func (g *Grid) Number(x float64) (number uint64, found bool) {
	word := math.Float64bits(x)
	steps := uint64(len(g.mantissas) - 1)
	point, found := slices.BinarySearch(g.mantissas, word&mantissaMask)
	number = word&^signBit>>mantissaBits*steps + uint64(point)
	if word&signBit != 0 {
		number = ^number
	}
	return exponents*steps + number, found && x-x == 0
}

// Value undoes Number. It reports whether there is such a point.
func (g *Grid) Value(number uint64) (x float64, found bool) {
	steps := uint64(len(g.mantissas) - 1)
	sign := uint64(0)
	number -= exponents * steps
	if int64(number) < 0 {
		number, sign = ^number, signBit
	}
	exponent := number / steps
	x = math.Float64frombits(sign | exponent<<mantissaBits | g.mantissas[number%steps])
	return x, exponent < exponents-1
}
