package tile

import (
	"math"
	"slices"

	"github.com/gridpress/gridpress/internal/simd"
)

// lanes holds one partial result for each index modulo 8.
type lanes [8]float64

func all(v float64) lanes { return lanes{v, v, v, v, v, v, v, v} }

func (l *lanes) sum() float64 { return (l[0] + l[1]) + (l[2] + l[3]) + ((l[4] + l[5]) + (l[6] + l[7])) }

// min and max need no care for NaN, because no lane of a minimum or a maximum is one.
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
	done := simd.Whole(len(x))
	if done > 0 {
		measureVector(&m, x[:done], zero, pivot)
	}
	for i := done; i < len(x); i++ {
		v, lane := x[i], i&7
		if !present(v) {
			continue
		}
		magnitude, shifted := math.Abs(v-zero), v-pivot
		m.count[lane]++
		m.min[lane] = lower(v, m.min[lane])
		m.max[lane] = higher(v, m.max[lane])
		m.sumAbs[lane] += magnitude
		m.sum[lane] += shifted
		m.squares[lane] += float64(shifted * shifted)
		if magnitude > 0 {
			m.nonzero[lane]++
			m.least[lane] = lower(magnitude, m.least[lane])
		}
	}
	return Moments{
		Count:   int(m.count.sum()),
		Nonzero: int(m.nonzero.sum()),
		Min:     m.min.min(),
		Max:     m.max.max(),
		Least:   m.least.min(),
		SumAbs:  m.sumAbs.sum(),
		Pivot:   pivot,
		Sum:     m.sum.sum(),
		Squares: m.squares.sum(),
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
	done := simd.Whole(len(x))
	if done > 0 {
		compareVector(&d, x, y[:done], zero)
	}
	for i := done; i < len(x); i++ {
		if !present(x[i]) {
			continue
		}
		difference, lane := y[i]-x[i], i&7
		distance := math.Abs(difference)
		d.count[lane]++
		d.sum[lane] += difference
		d.sumAbs[lane] += distance
		d.squares[lane] += float64(difference * difference)
		d.max[lane] = higher(distance, d.max[lane])
		d.maxRelative[lane] = higher(distance/math.Abs(x[i]-zero), d.maxRelative[lane])
		d.low[lane] = lower(y[i], d.low[lane])
		d.high[lane] = higher(y[i], d.high[lane])
	}
	return Differences{
		Count:       int(d.count.sum()),
		Sum:         d.sum.sum(),
		SumAbs:      d.sumAbs.sum(),
		Squares:     d.squares.sum(),
		Max:         d.max.max(),
		MaxRelative: d.maxRelative.max(),
		Low:         d.low.min(),
		High:        d.high.max(),
	}
}
