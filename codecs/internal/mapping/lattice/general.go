package lattice

import (
	"math"
	"slices"

	"github.com/gridpress/gridpress/internal/element"
)

const (
	minDistinct = 12      // fewer values would fit some lattice by chance
	maxSorted   = 640     // sorting is most of the search's time
	maxSteps    = 1 << 26 // across the sample; more could not be counted reliably
	// halfStep is how far from a whole number of steps a gap may be at most, with a margin.
	halfStep = 0.45
	// longStretch is the number of counted steps from which their mean length replaces the guessed step.
	longStretch = 200
)

// general finds any step from the gaps between the sample's values, and then the formula that rounds as they do.
func (f *fitter) general() (g guess, found bool) {
	f.sorted = f.sorted[:0]
	// The end of the sample holds what an earlier guess missed, so all of it is kept. The rest is thinned by runs.
	thinning := len(f.sample)/maxSorted*2 + 1
	for i := len(f.sample) - 1; i >= 0; i-- {
		if i >= len(f.sample)-maxSorted/2 || i/4%thinning == 0 {
			f.sorted = append(f.sorted, f.sample[i])
		}
	}
	slices.Sort(f.sorted)
	f.sorted = slices.Compact(f.sorted)
	if len(f.sorted) < minDistinct {
		return g, false
	}
	f.dropDistant()
	f.gaps = f.gaps[:0]
	for i, value := range f.sorted[1:] {
		f.gaps = append(f.gaps, value-f.sorted[i])
	}
	// Positive floats are in the order of their bits, which compare faster.
	slices.Sort(element.View[uint64](element.AsBytes(f.gaps)))
	// The least gap may be an outlier's, or several steps.
	for _, first := range [...]float64{f.gaps[0], f.gaps[2], f.gaps[0] / 2, f.gaps[0] / 3} {
		if step, ok := f.refine(first); ok && f.count(step) {
			return f.formula()
		}
	}
	return g, false
}

// dropDistant removes sorted values at either end that are further from the rest than those are wide. They may be
// outliers, and too many steps away to count.
func (f *fitter) dropDistant() {
	few := len(f.sorted)/fewOutliers + 1
	low := f.sorted[few]
	high := f.sorted[len(f.sorted)-1-few]
	width := high - low
	f.sorted = slices.DeleteFunc(f.sorted, func(value float64) bool { return value < low-width || value > high+width })
}

// noise is how far a producer's roundings can move a value. float64 has digits to spare for a wide margin.
func (f *fitter) noise() float64 {
	if f.single {
		return 1.1 * f.ulp(f.largest)
	}
	return 64 * f.ulp(f.largest)
}

// refine improves a step on ever larger gaps, and reports whether nearly all are multiples of it.
func (f *fitter) refine(step float64) (refined float64, ok bool) {
	noise := f.noise()
	if step < 2*noise || f.sorted[len(f.sorted)-1]-f.sorted[0] > step*maxSteps {
		return 0, false
	}
	length := 0.0
	steps := 0.0
	off := 0
	for _, gap := range f.gaps {
		count := math.RoundToEven(gap / step)
		doubt := float64(2*noise) * (1 + count/max(math.Sqrt(steps), 1))
		if count > 0 && math.Abs(gap-float64(count*step)) <= min(doubt, halfStep*step) {
			length += gap
			steps += count
			step = length / steps
			continue
		}
		off++
		if off > len(f.gaps)/fewOutliers+1 {
			return 0, false
		}
	}
	return step, true
}

// count keeps the sorted values that lie on a line of about that step, and gives each its integer.
func (f *fitter) count(step float64) (ok bool) {
	f.counts = append(f.counts[:0], 0)
	for i, value := range f.sorted[1:] {
		// The longer the stretch that is counted, the better the step is known.
		last := i
		for last > 0 && f.counts[last] != math.Floor(f.counts[last]) {
			last--
		}
		if f.counts[last] > longStretch {
			step = (f.sorted[last] - f.sorted[0]) / f.counts[last]
		}
		count := (value - f.sorted[last]) / step
		whole := math.RoundToEven(count)
		miss := math.Abs(count - whole)
		if miss < halfStep && miss*step < float64(f.noise()*(2+count/8)) {
			count = whole
		}
		f.counts = append(f.counts, f.counts[last]+count)
	}
	kept := 0
	for i, count := range f.counts {
		if count == math.Floor(count) {
			f.sorted[kept] = f.sorted[i]
			f.counts[kept] = count
			kept++
		}
	}
	ok = kept >= len(f.counts)-len(f.counts)/fewOutliers
	f.sorted = f.sorted[:kept]
	f.counts = f.counts[:kept]
	return ok && kept >= minDistinct-2
}

// room returns the offsets from the first value between which a line of that step rounds to every sorted value, and
// which way the step must go to widen them.
func (f *fitter) room(step float64) (low, high, slope float64) {
	low, high = math.Inf(-1), math.Inf(1)
	var atLow, atHigh float64
	for i, value := range f.sorted {
		rest := value - f.sorted[0] - float64(f.counts[i]*step)
		half := f.gaps[i]
		if rest-half > low {
			low, atLow = rest-half, f.counts[i]
		}
		if rest+half < high {
			high, atHigh = rest+half, f.counts[i]
		}
	}
	return low, high, atLow - atHigh
}

// line returns the lattice that leaves the most room, by bisection.
func (f *fitter) line() (l Lattice, ok bool) {
	f.gaps = f.gaps[:0]
	for _, value := range f.sorted {
		f.gaps = append(f.gaps, f.ulp(value)/2)
	}
	last := len(f.sorted) - 1
	step := (f.sorted[last] - f.sorted[0]) / f.counts[last]
	reach := 2 * f.noise() / f.counts[last]
	for i := 0; i < 30 && reach >= step*0x1p-52; i++ {
		_, _, slope := f.room(step)
		reach /= 2
		step += math.Copysign(reach, slope)
	}
	low, high, _ := f.room(step)
	l = Lattice{Step: step, Offset: f.sorted[0] + (low+high)/2, Scale: 1}
	return l, low-high < min(float64(2*f.noise()), step/2)
}

// formula returns, of the ways in which such a lattice is usually made, the one that misses least.
func (f *fitter) formula() (g guess, found bool) {
	line, ok := f.line()
	if !ok {
		return g, false
	}
	fewest := math.MaxInt
	try := func(l Lattice) {
		if fewest == 0 {
			return
		}
		misses := f.misses(&l)
		if misses < fewest {
			g.Lattice, fewest = l, misses
		}
	}
	doubt := 4 * f.noise() / (f.sorted[len(f.sorted)-1] - f.sorted[0])
	// GRIB's decimal scaling makes the step a power of two over a power of ten.
	for ten := 10.0; ten <= 1e16; ten *= 10 {
		scaled := float64(line.Step * ten)
		step := power(exponent(scaled * 1.2))
		if math.Abs(scaled/step-1) < doubt+1e-12 {
			try(f.withPhase(Lattice{Step: step, Scale: 1 / ten}))
			try(f.withPhase(Lattice{Step: step, Scale: ten, Divide: true}))
		}
	}
	try(f.throughZero(line))
	try(line)
	g.exact, g.settled = fewest == 0, true
	return g, g.sound()
}

// withPhase returns l with the simplest offset that suits the sample, as GRIB's reference value is a float32.
func (f *fitter) withPhase(l Lattice) Lattice {
	if len(f.sample) == 0 {
		return l
	}
	scale := l.Step / l.Unit()
	l.anchor(f.sample[0] * scale)
	low, high := math.Inf(-1), math.Inf(1)
	for _, value := range f.sample {
		scaled := float64(value * scale)
		rest := scaled - float64(math.RoundToEven((scaled-l.Offset)/l.Step)*l.Step)
		half := float64(f.ulp(value)*scale/2) + float64(math.Abs(scaled)*0x1p-51)
		low = max(low, rest-half)
		high = min(high, rest+half)
	}
	for unit := l.Step; unit > l.Step*0x1p-52 && low <= high; unit /= 2 {
		simple := math.Ceil(low/unit) * unit
		if simple <= high {
			l.anchor(simple)
			break
		}
	}
	return l
}

// throughZero returns the lattice of whole multiples of about line's step.
func (f *fitter) throughZero(line Lattice) Lattice {
	low, high := 0.0, math.Inf(1)
	first := math.RoundToEven(line.Offset / line.Step)
	for i, value := range f.sorted {
		k := math.Abs(first + f.counts[i])
		if k > 0 {
			half := f.ulp(value) / 2
			low = max(low, (math.Abs(value)-half)/k)
			high = min(high, (math.Abs(value)+half)/k)
		}
	}
	step := (low + high) / 2
	// A scale_factor is often a float32.
	short := float64(float32(step))
	if low <= short && short <= high {
		step = short
	}
	return Lattice{Step: step, Scale: 1}
}
