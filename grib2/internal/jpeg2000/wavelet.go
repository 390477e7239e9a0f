package jpeg2000

import "github.com/gridpress/gridpress/internal/simd"

// synthesis undoes one level of the reversible 5/3 wavelet (annex F), and yields its rows from the top down. It pulls
// rows from the level below as it needs them, so every level works in cache and the image is never held whole.
type synthesis struct {
	below         *synthesis // nil for the lowest resolution, which is its own coefficients
	coefficients  []int32
	stride        int
	width, height int

	y                      int     // the next row
	even, nextEven         []int32 // finished rows
	high, nextHigh         []int32 // high-pass rows, already transformed across
	odd, lifted, predicted []int32
}

func newSynthesis(coefficients []int32, stride, width, height, levels int) *synthesis {
	s := &synthesis{coefficients: coefficients, stride: stride, width: width, height: height}
	if levels > 0 {
		s.below = newSynthesis(coefficients, stride, shrink(width, 1), shrink(height, 1), levels-1)
	}
	return s
}

// allocate takes the rows of this level and those below from scratch, which has scratchSize elements.
func (s *synthesis) allocate(scratch []int32) {
	if s.below == nil {
		return
	}
	half := shrink(s.width, 1) + 1
	s.lifted, s.predicted = scratch[:half], scratch[half:2*half]
	scratch = scratch[2*half:]
	for _, row := range []*[]int32{&s.even, &s.nextEven, &s.high, &s.nextHigh, &s.odd}[:s.rowsHeld()] {
		*row, scratch = scratch[:s.width], scratch[s.width:]
	}
	s.below.allocate(scratch)
}

func (s *synthesis) rowsHeld() int {
	if s.height == 1 {
		return 1
	}
	return 5
}

func (s *synthesis) scratchSize() int {
	if s.below == nil {
		return 0
	}
	halves := 2 * (shrink(s.width, 1) + 1)
	return s.rowsHeld()*s.width + halves + s.below.scratchSize()
}

// next returns a row, which is valid until the next call.
func (s *synthesis) next() []int32 {
	y := s.y
	s.y++
	switch {
	case s.below == nil:
		return s.coefficients[y*s.stride:][:s.width]
	case y == 0:
		s.lowRow(s.even, 0)
		if s.height > 1 {
			s.highRow(s.high, 0)
			update(s.even, s.even, s.high, s.high)
		}
		return s.even
	case y%2 == 0:
		return s.even
	case y+1 == s.height:
		predict(s.odd, s.high, s.even, s.even)
		return s.odd
	}
	s.lowRow(s.nextEven, (y+1)/2)
	if y+2 < s.height {
		s.highRow(s.nextHigh, (y+1)/2)
	} else {
		copy(s.nextHigh, s.high)
	}
	update(s.nextEven, s.nextEven, s.high, s.nextHigh)
	predict(s.odd, s.high, s.even, s.nextEven)
	s.even, s.nextEven = s.nextEven, s.even
	s.high, s.nextHigh = s.nextHigh, s.high
	return s.odd
}

func (s *synthesis) lowRow(dst []int32, i int) {
	s.across(dst, s.below.next(), s.coefficients[i*s.stride:][s.below.width:s.width])
}

func (s *synthesis) highRow(dst []int32, i int) {
	row := s.coefficients[(s.below.height+i)*s.stride:]
	s.across(dst, row[:s.below.width], row[s.below.width:s.width])
}

// across transforms one row, whose ends are mirrored.
func (s *synthesis) across(dst, low, high []int32) {
	pairs := len(high)
	if pairs == 0 {
		dst[0] = low[0]
		return
	}
	even, odd := s.lifted, s.predicted[:pairs]
	update(even[:1], low, high, high)
	update(even[1:pairs], low[1:], high, high[1:])
	even[pairs] = even[pairs-1]
	if len(low) > pairs {
		update(even[pairs:pairs+1], low[pairs:], high[pairs-1:], high[pairs-1:])
		dst[2*pairs] = even[pairs]
	}
	predict(odd, high, even, even[1:])
	interleave(dst, even, odd)
}

// update and predict undo the two lifting steps (F.3.8.1).
func update(dst, low, before, after []int32) {
	low, before, after = low[:len(dst)], before[:len(dst)], after[:len(dst)]
	n := simd.Whole(len(dst))
	if n > 0 {
		updateVector(dst[:n], low, before, after)
	}
	for i := n; i < len(dst); i++ {
		dst[i] = low[i] - (before[i]+after[i]+2)>>2
	}
}

func predict(dst, high, before, after []int32) {
	high, before, after = high[:len(dst)], before[:len(dst)], after[:len(dst)]
	n := simd.Whole(len(dst))
	if n > 0 {
		predictVector(dst[:n], high, before, after)
	}
	for i := n; i < len(dst); i++ {
		dst[i] = high[i] + (before[i]+after[i])>>1
	}
}

func interleave(dst, even, odd []int32) {
	n := simd.Whole(len(odd))
	if n > 0 {
		interleaveVector(dst[:2*n], even[:n], odd[:n])
	}
	for i := n; i < len(odd); i++ {
		dst[2*i], dst[2*i+1] = even[i], odd[i]
	}
}

// toSamples undoes the level shift, and keeps values in range where the codestream was cut to a size.
func toSamples(dst []uint32, row []int32, middle int32) {
	n := simd.Whole(len(row))
	if n > 0 {
		toSamplesVector(dst[:n], row[:n], middle)
	}
	for i := n; i < len(row); i++ {
		dst[i] = uint32(max(-middle, min(row[i], middle-1)) + middle)
	}
}
