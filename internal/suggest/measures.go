package suggest

import (
	"maps"
	"math"

	"github.com/gridpress/gridpress/internal/cf"
)

// Measures sums up the values of a variable, level by level.
type Measures struct {
	variable     cf.Variable
	levelAxis    int // or -1
	firstLevel   int // the level that levels starts with
	levels       []level
	distinct     map[float64]bool // stops growing at leastDistinct
	hasFractions bool
}

// moments sums up numbers.
type moments struct {
	count, mean float64
	squares     float64 // of the distances from the mean
}

// level sums up the points of one vertical level that are not missing.
type level struct {
	moments
	// sizes sums up log2 |x| where x is not zero, and bends the same of the second difference along each axis.
	sizes     moments
	bends     []moments
	negatives float64 // how many values are below zero
}

// New returns the measures of none of a variable's values. levelAxis is its vertical axis, or -1.
func New(v cf.Variable, levelAxis int) *Measures {
	levels := 1
	if levelAxis >= 0 {
		levels = v.Shape[levelAxis]
	}
	return newMeasures(v, levelAxis, 0, levels)
}

func newMeasures(v cf.Variable, levelAxis, firstLevel, levels int) *Measures {
	m := &Measures{variable: v, levelAxis: levelAxis, firstLevel: firstLevel, distinct: map[float64]bool{}}
	m.levels = make([]level, levels)
	for i := range m.levels {
		m.levels[i].bends = make([]moments, len(v.Shape))
	}
	return m
}

// Measure returns the measures of a box of m's variable, to be merged. values are as stored, in C order, and are
// overwritten. It may be called from many goroutines.
func (m *Measures) Measure(start, shape []int, values []float64) *Measures {
	m.variable.Unpack(values)
	strides := make([]int, len(shape))
	size := 1
	for axis := len(shape) - 1; axis >= 0; axis-- {
		strides[axis] = size
		size *= shape[axis]
	}
	// A run is the values of one level that follow each other.
	firstLevel, levels, run := 0, 1, size
	if m.levelAxis >= 0 {
		firstLevel, levels, run = start[m.levelAxis], shape[m.levelAxis], strides[m.levelAxis]
	}
	part := newMeasures(m.variable, m.levelAxis, firstLevel, levels)
	for at := 0; at < size; at += run {
		l := &part.levels[at/run%levels]
		l.addValues(values[at : at+run])
		part.noteKinds(values[at : at+run])
		for axis, stride := range strides {
			if axis != m.levelAxis {
				l.bends[axis].merge(measureBends(values, at, at+run, stride, shape[axis]))
			}
		}
	}
	return part
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// roughLog2 is exact at powers of two and straight between them, which is within 0.09 and far quicker than a logarithm.
func roughLog2(x float64) float64 { return float64(math.Float64bits(math.Abs(x)))/(1<<52) - 1023 }

// sums gathers moments quickly. It measures from the first number, so that a large mean costs no digits.
type sums struct{ count, pivot, sum, squares float64 }

func (s *sums) add(x float64) {
	if s.count == 0 {
		s.pivot = x
	}
	s.count++
	s.sum += x - s.pivot
	s.squares += (x - s.pivot) * (x - s.pivot)
}

func (s *sums) moments() moments {
	mean := s.sum / max(s.count, 1)
	return moments{s.count, s.pivot + mean, max(s.squares-mean*s.sum, 0)}
}

func (l *level) addValues(values []float64) {
	var plain, sizes sums
	for _, x := range values {
		if !isFinite(x) {
			continue
		}
		plain.add(x)
		if x < 0 {
			l.negatives++
		}
		if x != 0 {
			sizes.add(roughLog2(x))
		}
	}
	l.merge(plain.moments())
	l.sizes.merge(sizes.moments())
}

// measureBends sums up the second differences at the points from first to end, along an axis of that stride and length.
// Those that are zero are left out, since a plateau says nothing of how the other values vary.
func measureBends(values []float64, first, end, stride, length int) moments {
	var bends sums
	place, offset := first/stride%length, first%stride
	for i := first; i < end; i++ {
		if place > 0 && place < length-1 {
			bend := values[i-stride] - 2*values[i] + values[i+stride]
			if bend != 0 && isFinite(bend) {
				bends.add(roughLog2(bend))
			}
		}
		offset++
		if offset == stride {
			offset = 0
			place++
		}
		if place == length {
			place = 0
		}
	}
	return bends.moments()
}

func (m *Measures) noteKinds(values []float64) {
	for _, x := range values {
		if len(m.distinct) >= leastDistinct && m.hasFractions {
			return
		}
		if !isFinite(x) {
			continue
		}
		if len(m.distinct) < leastDistinct {
			m.distinct[x] = true
		}
		m.hasFractions = m.hasFractions || x != math.Trunc(x)
	}
}

// Merge adds the measures of a box.
func (m *Measures) Merge(part *Measures) {
	for i := range part.levels {
		m.levels[part.firstLevel+i].mergeLevel(&part.levels[i])
	}
	if len(m.distinct) < leastDistinct {
		maps.Copy(m.distinct, part.distinct)
	}
	m.hasFractions = m.hasFractions || part.hasFractions
}

// merge uses the formula of Chan, Golub and LeVeque.
func (m *moments) merge(other moments) {
	if other.count == 0 {
		return
	}
	count, gap := m.count+other.count, other.mean-m.mean
	m.squares += other.squares + gap*(gap*(m.count*other.count/count))
	m.mean += gap * (other.count / count)
	m.count = count
}

func (l *level) mergeLevel(other *level) {
	l.merge(other.moments)
	l.sizes.merge(other.sizes)
	l.negatives += other.negatives
	for axis, bends := range other.bends {
		l.bends[axis].merge(bends)
	}
}

func (m *Measures) total() level {
	all := level{bends: make([]moments, len(m.variable.Shape))}
	for i := range m.levels {
		all.mergeLevel(&m.levels[i])
	}
	return all
}

func (m *moments) deviation() float64 { return math.Sqrt(m.squares / m.count) }

func (l *level) rms() float64 { return math.Hypot(l.mean, l.deviation()) }

// typicalSize returns the geometric mean of the magnitudes that are not zero.
func (l *level) typicalSize() float64 { return math.Exp2(l.sizes.mean) }

// spansDecades reports whether the values have mostly one sign, and magnitudes that spread widely. A wind comes near
// zero on its way through it, and needs no relative precision there.
func (l *level) spansDecades() bool {
	oneSign := min(l.negatives, l.sizes.count-l.negatives) < otherSignShare*l.sizes.count
	return oneSign && l.sizes.deviation()*math.Log10(2) > decadesSpread
}

// variation returns the small-scale variation along the axis where it is least. The axis is -1 if there is none.
func (l *level) variation() (least float64, axis int) {
	axis = -1
	for candidate, bends := range l.bends {
		variation := math.Exp2(bends.mean)
		if bends.count > 0 && (axis < 0 || variation < least) {
			least, axis = variation, candidate
		}
	}
	return least, axis
}
