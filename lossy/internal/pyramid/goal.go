package pyramid

// Goal says which error the encoder keeps small. The decoder need not know.
type Goal int

const (
	// Largest spends the whole tolerance in the finest bands, which hold nearly all the points.
	Largest Goal = iota
	// Mean keeps coarse bands closer, because their errors spread to many points. It may pass the tolerance.
	Mean
)

// The steps here are in stepUnit.
const (
	// Under the goal Largest, the step falls from twice the tolerance by this much a band, but not below leastStep.
	stepFall  = 3
	leastStep = 192
	// Coarser bands than the first fullBands have few points, and closer values there interpolate all finer ones
	// better. Their tolerance and step shrink by a ratio a band, down to leastTolerance.
	fullBands      = 5
	toleranceRatio = 0.88
	leastTolerance = 0.6
	// Under the goal Mean, the step shrinks from finestStep by a ratio a band, for the first shrinkingBands.
	finestStep                     = 200
	shrinkNumerator, shrinkDivisor = 25, 32
	shrinkingBands                 = 8
)

// quantizer returns the size below which a band's residuals are zero, and its step in stepUnit. depth is 0 for the
// finest. A step under twice the tolerance moves the first value that is not zero towards where most such values lie.
func (g Goal) quantizer(depth int) (tolerance float32, step int32) {
	if g == Largest {
		tolerance = 1
		for range depth + 1 - fullBands {
			tolerance = max(leastTolerance, tolerance*toleranceRatio)
		}
		return tolerance, int32(tolerance * float32(max(leastStep, 2*stepUnit-stepFall*depth)))
	}
	step = finestStep
	for range min(depth, shrinkingBands) {
		step = step * shrinkNumerator / shrinkDivisor
	}
	return float32(step) / finestStep, step
}

// smooth moves the even points towards what their odd neighbours will lose when small residuals become zero, as the
// update step of a wavelet does. Interpolation then comes closer to all points on average. misses is room for a
// plane.
func (s *split) smooth(even, odd, misses []float32, tolerance float32) {
	// A line is a row or, where the split is by rows, a plane. next is the distance between neighbours along the split.
	lines, next := s.even.Planes*s.even.Rows, 1
	length, oddLength := s.even.Cols, s.odd.Cols
	if s.byRows {
		lines, next = s.even.Planes, s.even.Cols
		length, oddLength = s.even.Rows*s.even.Cols, s.odd.Rows*s.odd.Cols
	}
	// Only odd points with two even ones on either side count.
	n := length - 3*next
	for line := 0; line < lines && n > next; line++ {
		evens, odds, lost := even[line*length:], odd[line*oddLength+next:][:n], misses[:n]
		farBefore, before, after, farAfter := evens[:n], evens[next:][:n], evens[2*next:][:n], evens[3*next:][:n]
		for i := range lost {
			cubic := float32((float32(9*(before[i]+after[i])) - farBefore[i] - farAfter[i]) / 16)
			miss := odds[i] - cubic
			lost[i] = max(-tolerance/2, min(tolerance/2, miss))
			if isNaN(miss) {
				lost[i] = 0
			}
		}
		for i, lostNext := range lost[next:] {
			after[i] += float32((lost[i] + lostNext) / 4)
		}
	}
}
