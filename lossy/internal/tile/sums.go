package tile

import (
	"math"
	"slices"
)

// lanes holds one partial result for each index modulo 8.
type lanes [8]float64

func all(v float64) lanes { return lanes{v, v, v, v, v, v, v, v} }

func (l *lanes) sum() float64 { return (l[0] + l[1]) + (l[2] + l[3]) + ((l[4] + l[5]) + (l[6] + l[7])) }

// No lane of a minimum or a maximum is NaN.
func (l *lanes) min() float64 { return l.fold(lower) }

func (l *lanes) max() float64 { return l.fold(higher) }

func (l *lanes) fold(pick func(a, b float64) float64) float64 {
	result := l[0]
	for _, v := range l[1:] {
		result = pick(result, v)
	}
	return result
}

// Moments sums up the points of a tile that are present. Magnitudes are distances from a given zero.
type Moments struct {
	Count, Nonzero int
	Min, Max       float64
	Least, SumAbs  float64 // the smallest magnitude above zero, and the sum of all
	Pivot          float64 // the first value, from which Sum and Squares measure so that they keep their digits
	Sum, Squares   float64
}

type momentLanes struct{ count, nonzero, min, max, least, sumAbs, sum, squares lanes }

// Measure returns the moments of x.
func Measure(x []float64, zero float64) Moments {
	first := slices.IndexFunc(x, present)
	if first < 0 {
		return Moments{}
	}
	pivot := x[first]
	m := momentLanes{min: all(pivot), max: all(pivot), least: all(math.Inf(1))}
	for i := measureVectors(&m, x, zero, pivot); i < len(x); i++ {
		if v, lane := x[i], i&7; present(v) {
			magnitude, shifted := math.Abs(v-zero), v-pivot
			m.count[lane]++
			m.min[lane], m.max[lane] = lower(v, m.min[lane]), higher(v, m.max[lane])
			m.sumAbs[lane] += magnitude
			m.sum[lane] += shifted
			m.squares[lane] += float64(shifted * shifted)
			if magnitude > 0 {
				m.nonzero[lane]++
				m.least[lane] = lower(magnitude, m.least[lane])
			}
		}
	}
	return Moments{
		int(m.count.sum()), int(m.nonzero.sum()), m.min.min(), m.max.max(), m.least.min(), m.sumAbs.sum(),
		pivot, m.sum.sum(), m.squares.sum(),
	}
}

// Differences sums up y - x where x is present. SumAbs is not finite if any such y is not.
type Differences struct {
	Count                int
	Sum, SumAbs, Squares float64
	Max, MaxRelative     float64
	Low, High            float64 // of y
}

type differenceLanes struct{ count, sum, sumAbs, squares, max, maxRelative, low, high lanes }

// Compare returns the differences of y from x. Relative ones are to the distance of x from zero.
func Compare(x, y []float64, zero float64) Differences {
	y = y[:len(x)]
	d := differenceLanes{low: all(math.Inf(1)), high: all(math.Inf(-1))}
	for i := compareVectors(&d, x, y, zero); i < len(x); i++ {
		if lane := i & 7; present(x[i]) {
			e := y[i] - x[i]
			d.count[lane]++
			d.sum[lane] += e
			d.sumAbs[lane] += math.Abs(e)
			d.squares[lane] += float64(e * e)
			d.max[lane] = higher(math.Abs(e), d.max[lane])
			d.maxRelative[lane] = higher(math.Abs(e)/math.Abs(x[i]-zero), d.maxRelative[lane])
			d.low[lane], d.high[lane] = lower(y[i], d.low[lane]), higher(y[i], d.high[lane])
		}
	}
	return Differences{
		int(d.count.sum()), d.sum.sum(), d.sumAbs.sum(), d.squares.sum(), d.max.max(), d.maxRelative.max(),
		d.low.min(), d.high.max(),
	}
}
