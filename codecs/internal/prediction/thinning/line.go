package thinning

import "math"

const (
	fractionBits = 32
	unit         = 1 << fractionBits
	leastStep    = unit + unit/32 // a smaller one saves under 0.05 bits a value
	greatestStep = 256 * unit
)

// line is a plane's lattice in fixed point: its j-th level is the whole part of offset + j * step.
type line struct{ offset, step int64 }

var identity = line{0, unit}

func (l line) level(j int32) int32 { return int32((l.offset + int64(j)*l.step) >> fractionBits) }

// middle returns, in fixed point, the middle of the numbers whose whole part is value.
func middle(value int32) int64 { return int64(value)<<fractionBits + unit/2 }

// nearest returns the j whose level is likeliest to be value.
func (l line) nearest(value int32) int32 {
	return int32(math.Floor(float64(middle(value)-l.offset)/float64(l.step) + 0.5))
}

// usable is false for a line that is no use, and for one that a fit has thrown far off.
func (l line) usable() bool {
	return l.step >= leastStep && l.step <= greatestStep && max(l.offset, -l.offset) < 4*maxLevels*unit
}

// regress returns the least-squares line through values, which l numbers.
func (l line) regress(values []int32) line {
	var sumJ, sumV, sumJJ, sumJV int64
	firstJ, firstV := l.nearest(values[0]), values[0]
	for _, value := range values {
		j, v := int64(l.nearest(value)-firstJ), int64(value-firstV)
		sumJ += j
		sumV += v
		sumJJ += j * j
		sumJV += j * v
	}
	n, meanJ := float64(len(values)), float64(sumJ)/float64(len(values))
	step := (float64(sumJV) - mul(meanJ, float64(sumV))) / (float64(sumJJ) - mul(meanJ, float64(sumJ)) + 1e-9)
	offset := float64(sumV)/n - mul(step, meanJ+float64(firstJ))
	return line{middle(firstV) + int64(mul(offset, unit)), int64(mul(step, unit))}
}

// centre returns the middle of the errors that l leaves on values, which rounding spreads evenly, and about where.
func (l line) centre(values []int32) (err, j int64) {
	low, high := int64(math.MaxInt64), int64(math.MinInt64)
	for _, value := range values {
		err := middle(value) - l.offset - int64(l.nearest(value))*l.step
		low, high = min(low, err), max(high, err)
	}
	return (low + high) / 2, int64(l.nearest(values[len(values)/2]))
}

// misses counts the values that are not levels of l. It counts all of them if two share a level.
func (l line) misses(values []int32) (missed int) {
	before := int32(math.MinInt32)
	for _, value := range values {
		j := l.nearest(value)
		if j == before {
			return len(values)
		}
		before = j
		if l.level(j) != value {
			missed++
		}
	}
	return missed
}

// fit returns the line of about that step through a plane's distinct values, if there is one. Its first level is the
// least value's. The step need only be good enough for values[from:to].
func fit(values []int32, from, to int, step int64) (line, bool) {
	l := line{step: step}
	if !l.usable() || !l.align(values[from:to]) {
		return l, false
	}
	// Each fit numbers the values twice as far out.
	for reach := int32(0); reach < 2*(values[len(values)-1]-values[0]); reach = 2*reach + windowLevels/4 {
		l = l.regress(within(values, values[from]-reach, values[to-1]+reach))
		if !l.usable() {
			return l, false
		}
	}
	// Centring the errors of each half of the values often misses fewer than least squares does.
	missed := l.misses(values)
	for range 2 {
		lowError, lowJ := l.centre(values[:len(values)/2])
		highError, highJ := l.centre(values[len(values)/2:])
		tilt := (highError - lowError) / max(highJ-lowJ, 1)
		closer := line{l.offset + lowError - tilt*lowJ, l.step + tilt}
		if !closer.usable() {
			continue
		}
		fewer := closer.misses(values)
		if fewer < missed {
			l, missed = closer, fewer
		}
	}
	l.offset += int64(l.nearest(values[0])) * l.step
	// By chance, a line misses the share of all integers that are none of its levels.
	const timesBetterThanChance = 8
	beatsChance := timesBetterThanChance*int64(missed)*l.step < int64(len(values))*(l.step-unit)
	return l, l.nearest(values[0]) == 0 && beatsChance
}
