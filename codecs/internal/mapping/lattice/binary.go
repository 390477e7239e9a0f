package lattice

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gridpress/gridpress/internal/ints"
)

// fitter guesses a lattice from a sample of finite values.
//
// Products are converted before they are added, because Go would fuse the two on some processors and round otherwise.
type fitter struct {
	single       bool      // the values are float32
	sample       []float64 // in the array's order
	largest      float64   // the greatest magnitude in the sample
	sorted, gaps []float64
	counts       []float64 // each sorted value's distance from the first, in steps
}

// guess is a lattice, and how well it is known.
type guess struct {
	Lattice
	exact   bool // it gives every value of the sample
	settled bool // the sample varies enough to show its step
}

func exponent(x float64) int { return int(math.Float64bits(x)>>mantissaBits&0x7ff) - 1023 }

func power(exponent int) float64 {
	return math.Float64frombits(uint64(max(exponent, -1022)+1023) << mantissaBits)
}

// lowestBit returns the exponent of the lowest set bit of x, which is not 0.
func lowestBit(x float64) int {
	return exponent(x) - mantissaBits + bits.TrailingZeros64(math.Float64bits(x)|1<<mantissaBits)
}

// ulpExponent returns the exponent of the ULP of a value of the array's type.
func (f *fitter) ulpExponent(x float64) int {
	if f.single {
		return max(exponent(x), -126) - 23
	}
	return exponent(x) - mantissaBits
}

func (f *fitter) ulp(x float64) float64 { return power(f.ulpExponent(x)) }

// isCoarse reports whether a step is clearly more than the precision of the sample's values. Any floats lie on the
// lattice of their ULP, so a finer step may hide the true one.
func (f *fitter) isCoarse(step float64) bool {
	const leastULPs = 16
	return step > leastULPs*f.ulp(f.largest)
}

// tiniestStep keeps the inverse of a step, and products with it, finite.
const tiniestStep = 0x1p-800

// misses counts the values of the sample that l does not give.
func (f *fitter) misses(l *Lattice) (count int) {
	if !l.sound() {
		return len(f.sample) + 1
	}
	a, b := l.inverse()
	for _, value := range f.sample {
		rebuilt := l.Value(nearest(value, a, b))
		if f.single {
			rebuilt = float64(float32(rebuilt))
		}
		if rebuilt != value {
			count++
		}
	}
	return count
}

// fewOutliers is the share of a sample, as one in so many, that may lie off a lattice.
const fewOutliers = 16

// dropGiants removes the few values that dwarf the rest, such as a rare fill value, and sets f.largest.
func (f *fitter) dropGiants() {
	const giant = 1 << 12
	f.largest = 0
	for _, value := range f.sample {
		value = math.Abs(value)
		if value > f.largest {
			f.largest = value
		}
	}
	limit := f.largest / giant
	giants := 0
	ordinary := 0
	for _, value := range f.sample {
		if math.Abs(value) > limit {
			giants++
		} else if value != 0 {
			ordinary++
		}
	}
	if giants > 0 && giants*2*fewOutliers <= ordinary {
		f.sample = slices.DeleteFunc(f.sample, func(value float64) bool { return math.Abs(value) > limit })
		f.dropGiants()
	}
}

// fit returns the coarsest lattice that it finds. before is that of a plane nearby, or plain. Without search it looks
// only for the kinds that are quick to find.
func (f *fitter) fit(before *Lattice, search bool) (g guess, found bool) {
	f.dropGiants()
	g, found = f.binary(before)
	if found && (f.isCoarse(g.Step) || before.Scale == 1 && before.Step == g.Step) {
		return g, true
	}
	if *before != plain {
		for _, l := range [...]Lattice{*before, f.withPhase(*before)} {
			if f.misses(&l) == 0 && (!found || l.Unit() > g.Step) {
				return guess{Lattice: l, exact: true, settled: true}, true
			}
		}
	}
	if search {
		general, ok := f.general()
		isCoarser := !found || general.Unit() > 1.5*g.Step
		if ok && isCoarser && !f.followsExponents(general.Unit()) {
			return general, true
		}
	}
	return g, found
}

// binary finds steps that are an odd number times a power of two. Differences show those exactly.
func (f *fitter) binary(before *Lattice) (g guess, found bool) {
	if len(f.sample) == 0 {
		return guess{Lattice: *before, exact: true}, true
	}
	const (
		guessedBits   = 12 // the precision that is assumed where all sampled values are equal
		integerBits   = 29 // the most that the integers may span
		settlingPairs = 16 // differences that make a step sure
	)
	// The pairs of neighbours are counted by the lowest bit of their difference, from the largest value's highest down.
	var pairs [64]int
	top := exponent(f.largest) + 1
	total := 0
	smallest := f.sample[0]
	for i, b := range f.sample[1:] {
		a := f.sample[i]
		if math.Abs(b) < math.Abs(smallest) {
			smallest = b
		}
		// A bit below the larger one's ULP shows only that it was rounded.
		low := lowestBit(a - b)
		if a != b && low >= f.ulpExponent(max(math.Abs(a), math.Abs(b))) {
			pairs[min(uint(top-low), 63)]++
			total++
		}
	}
	g.Lattice = Lattice{Step: max(power(top-guessedBits), tiniestStep), Scale: 1}
	if before.Scale == 1 && *before != plain && f.largest < before.Step*(1<<(integerBits-1)) {
		g.Step = before.Step
	}
	if total > 0 {
		depth := ints.HighestBin(pairs[:], total/fewOutliers)
		g.Step = power(top - depth)
		g.settled = total >= settlingPairs
		tooFine := !f.single && depth > integerBits && f.spread() > g.Step*(1<<integerBits)
		if tooFine || f.followsExponents(g.Step) {
			return g, false
		}
	}
	for _, anchor := range [...]float64{smallest, f.sample[len(f.sample)/2]} {
		g.anchor(anchor)
		misses := f.misses(&g.Lattice)
		if misses <= len(f.sample)/fewOutliers {
			g.exact = misses == 0
			f.widen(&g, anchor)
			return g, true
		}
	}
	return g, false
}

func (f *fitter) spread() float64 {
	low, high := f.sample[0], f.sample[0]
	for _, value := range f.sample {
		low = min(low, value)
		high = max(high, value)
	}
	return high - low
}

// followsExponents reports whether the step is only the ULP of the smaller values, as it is for floats at full
// precision or with rounded bits. The larger ones would then waste bits.
func (f *fitter) followsExponents(step float64) bool {
	var used uint64
	for _, value := range f.sample {
		used |= math.Float64bits(value)
	}
	precision := mantissaBits - bits.TrailingZeros64(used|1<<mantissaBits)
	coarser, limit := 0, step*power(precision+1)
	for _, value := range f.sample {
		if math.Abs(value) >= limit {
			coarser++
		}
	}
	return coarser > len(f.sample)/fewOutliers
}

// anchor puts a value on l. The offset is the phase alone where the integers still fit, so that planes agree on them.
func (l *Lattice) anchor(value float64) {
	l.Offset = value
	k := math.Floor(value / l.Step)
	if math.Abs(k) < 1<<29 {
		l.Offset = value - float64(k*l.Step)
	}
	l.Offset += 0 // This turns -0 into 0.
}

// widen multiplies the step by the greatest common divisor of the sample's integers.
func (f *fitter) widen(g *guess, anchor float64) {
	divisor := uint64(0)
	for i := 0; i < len(f.sample) && divisor != 1 && g.settled; i++ {
		divisor = ints.GCD(uint64(min(math.Abs(f.sample[i]-anchor)/g.Step+0.5, 1<<40)), divisor)
	}
	wide := g.Lattice
	if divisor > 1 {
		wide.Step *= float64(divisor)
		wide.anchor(anchor)
		if f.misses(&wide) == 0 {
			g.Lattice = wide
		}
	}
}

// ulpLattice returns the lattice of the ULP of the sample's smallest value, or as near to it as the integers allow.
// It serves a plane that has no lattice among many that do.
func (f *fitter) ulpLattice() guess {
	const integerBits = 27
	step := f.ulp(f.largest)
	for _, value := range f.sample {
		if value != 0 {
			step = min(step, f.ulp(value))
		}
	}
	step = max(step, power(exponent(f.largest)-integerBits), tiniestStep)
	return guess{Lattice: Lattice{Step: step, Scale: 1}, exact: true}
}
