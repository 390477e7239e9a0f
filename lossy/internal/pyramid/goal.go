package pyramid

// Goal says which error the encoder keeps small. The decoder need not know.
type Goal int

const (
	// Largest spends the whole tolerance in every band.
	Largest Goal = iota
	// Mean keeps coarse bands closer, because their errors spread to many points. It may pass the tolerance.
	Mean
)

// quantizer returns the size below which a band's residuals are zero, and its step in stepUnit. depth is 0 for the
// finest. A step under twice the tolerance moves the first value that is not zero towards where most such ones lie.
func (g Goal) quantizer(depth int) (tolerance float32, step int32) {
	if g == Largest {
		return 1, int32(max(192, 2*stepUnit-3*depth))
	}
	const finestStep = 200
	step = finestStep
	for range min(depth, 8) {
		step = step * 25 / 32
	}
	return float32(step) / finestStep, step
}

// smooth moves the even points towards what their odd neighbours will lose when small residuals become zero, as the
// update step of a wavelet does. Interpolation then comes closer to all points on average. misses is room for a plane.
func (s *split) smooth(even, odd, misses []float32, tolerance float32) {
	lines, length, oddLength, next := s.even.Planes*s.even.Rows, s.even.Cols, s.odd.Cols, 1
	if s.byRows {
		lines, length, oddLength, next = s.even.Planes, s.even.Rows*s.even.Cols, s.odd.Rows*s.odd.Cols, s.even.Cols
	}
	// Only odd points with two even ones on either side count.
	n := length - 3*next
	for line := 0; line < lines && n > next; line++ {
		e, o := even[line*length:], odd[line*oddLength+next:][:n]
		a, b, c, d, lost := e[:n], e[next:][:n], e[2*next:][:n], e[3*next:][:n], misses[:n]
		for i := range lost {
			miss := o[i] - float32((float32(9*(b[i]+c[i]))-a[i]-d[i])/16)
			if lost[i] = max(-tolerance/2, min(tolerance/2, miss)); miss != miss {
				lost[i] = 0
			}
		}
		for i, after := range lost[next:] {
			c[i] += float32((lost[i] + after) / 4)
		}
	}
}
