// Package loggrid is the grid that relative bounds round to: the powers of two, and between each and the next the same
// number of rungs in equal ratios. That one number describes it, and a few values show it, so the exact coder finds
// rounded data by itself.
package loggrid

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gridpress/gridpress/internal/element"
)

const (
	// MostRungs is the most that an octave has. Past it, rounding mantissas does as well.
	MostRungs = 1 << 12
	// rungBits is how many mantissa bits a rung has. Three fewer than float32's tell most other data at a glance.
	rungBits = 20
	// countBits is the most significant bits in a count of rungs. Each one more halves the waste, and doubles detection's time.
	countBits = 7

	mantissaBits = 52
	unusedBits   = mantissaBits - rungBits
	mantissaMask = 1<<mantissaBits - 1
	signBit      = 1 << 63
	exponents    = 1 << 11
)

// Grid has the rungs of one octave. It keeps its buffers across Reset.
type Grid struct {
	mantissas []uint64 // of each rung as a float64, and last 2^52 for the next power of two
	cells     []cell   // by a mantissa's leading bits
	shift     uint
}

// cell is a stretch of mantissas so short that the rung nearest to each is first, or past middle the next.
type cell struct {
	first  int
	middle uint64
}

// Reset gives g that many rungs in an octave, from 1 to MostRungs. It uses integers alone.
func (g *Grid) Reset(rungs int) {
	const (
		one = 1 << 62
		ln2 = 0xb17217f7d1cf79ab // times 2^64
	)
	if len(g.mantissas) == rungs+1 {
		return
	}
	growth, x := uint64(0), ln2/uint64(rungs)
	for term, i := x, uint64(2); term > 0; i++ {
		growth += term >> 1
		term, _ = bits.Mul64(term, x)
		term /= i
	}
	g.mantissas, g.cells = element.Resize(g.mantissas, rungs+1), g.cells[:0]
	for i, value := 0, uint64(one); i <= rungs; i++ {
		g.mantissas[i] = (value - one + one>>rungBits/2) / (one >> rungBits) << unusedBits
		gap, _ := bits.Mul64(2*value, growth)
		value += gap
	}
}

// nextCount returns the next count of rungs that is in use.
func nextCount(rungs int) int { return rungs + 1<<max(0, bits.Len(uint(rungs))-countBits) }

// RungsFor returns the fewest rungs in an octave that leave no value farther from one than that share of itself, or 0
// where MostRungs are too few.
func RungsFor(share float64) int {
	if share >= 1.0/3 {
		return 1
	}
	widest := log2((1 + share) / (1 - share) * (1 - 1.0/(1<<rungBits)))
	for rungs := 1; rungs <= MostRungs; rungs = nextCount(rungs) {
		if float64(rungs)*widest >= 1 {
			return rungs
		}
	}
	return 0
}

// log2 is for x from about 1 to 2. It is good to nine digits, and the same on every platform.
func log2(x float64) float64 {
	z := (x - 1) / (x + 1)
	square, sum := float64(z*z), 0.0
	for odd := 17.0; odd > 0; odd -= 2 {
		sum = float64(sum*square) + 1/odd
	}
	return 2 / math.Ln2 * z * sum
}

// Round stores in dst the rung that is nearest to each of x.
func (g *Grid) Round(dst, x []float64) {
	g.index()
	cells, mantissas, shift := g.cells, g.mantissas, g.shift&63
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
	for start, rung := uint64(0), 0; start <= mantissaMask; start += 1 << g.shift {
		for rung < len(g.mantissas)-2 && g.middle(rung) < start {
			rung++
		}
		g.cells = append(g.cells, cell{rung, g.middle(rung)})
	}
}

func (g *Grid) middle(rung int) uint64 { return (g.mantissas[rung] + g.mantissas[rung+1]) / 2 }

// Number returns x's place among all rungs of either sign, from the lowest, if it is one.
func (g *Grid) Number(x float64) (number uint64, found bool) {
	word, rungs := math.Float64bits(x), uint64(len(g.mantissas)-1)
	rung, found := slices.BinarySearch(g.mantissas, word&mantissaMask)
	number = word&^signBit>>mantissaBits*rungs + uint64(rung)
	if word&signBit != 0 {
		number = ^number
	}
	return exponents*rungs + number, found && x-x == 0
}

// Value undoes Number. It reports whether there is such a rung.
func (g *Grid) Value(number uint64) (x float64, found bool) {
	rungs, sign := uint64(len(g.mantissas)-1), uint64(0)
	if number -= exponents * rungs; int64(number) < 0 {
		number, sign = ^number, signBit
	}
	return math.Float64frombits(sign | number/rungs<<mantissaBits | g.mantissas[number%rungs]), number/rungs < exponents-1
}
