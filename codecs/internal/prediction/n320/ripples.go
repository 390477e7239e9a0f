package n320

import (
	"math"
	"slices"
	"sync"

	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/internal/exact"
	"github.com/gridpress/gridpress/internal/ints"
)

// wave is a complex amplitude.
type wave struct{ re, im int64 }

const waveUnit = 1 << 10

// waves holds a unit wave for each target longitude.
var waves = sync.OnceValue(func() (unit *[targetCols]wave) {
	unit = new([targetCols]wave)
	for i, t := range exact.Circle(targetCols) {
		unit[i] = wave{int64(mul(t.Cos, waveUnit)), int64(mul(t.Sin, waveUnit))}
	}
	return unit
})

// ripples are the marks that an interpolation leaves: it bends most at the points nearest to a source.
type ripples struct {
	along  [][]wave // for each row and each of bandsToEquator, the ripple along the row at that band's spacing
	across []int64  // for each row, how much more it bends from north to south than its neighbours
	noise  float64  // the standard deviation of a score where there are no ripples
}

// ripplePeriod is the longest that a ripple gets, in rows or columns: 9 of them span 8 sources near the equator.
const ripplePeriod = 9

// removeTrend takes from each number the mean of those around it.
func removeTrend(numbers []int64) {
	n := len(numbers)
	sums := make([]int64, n+1)
	for i := range n {
		sums[i+1] = sums[i] + numbers[i]
	}
	for i := range n {
		from := min(max(i-ripplePeriod/2, 0), n-ripplePeriod)
		numbers[i] -= (sums[from+ripplePeriod] - sums[from]) / ripplePeriod
	}
}

// measureRipples looks at the columns around a strip.
func measureRipples(f *field.Field, left int) *ripples {
	cols := min(patchCols, f.Cols-2)
	left = min(max(left-(patchCols-stripCols)/2, 1), f.Cols-1-cols)
	r := &ripples{along: make([][]wave, f.Rows), across: make([]int64, f.Rows)}
	var energy int64
	planes, row := sampledPlanes(f), make([]int64, cols)
	bandWaves := wavesOfBands(left, cols)
	for y := range f.Rows {
		clear(row)
		inner := min(max(y, 1), f.Rows-2)
		for _, p := range planes {
			for x := range row {
				row[x] += logBend(bend(f, (p*f.Rows+y)*f.Cols+left+x, 1))
				r.across[y] += logBend(bend(f, (p*f.Rows+inner)*f.Cols+left+x, f.Cols))
			}
		}
		removeTrend(row)
		for _, excess := range row {
			energy += excess * excess
		}
		r.along[y] = make([]wave, len(bandsToEquator))
		for b, units := range bandWaves {
			sum := correlate(row, units)
			r.along[y][b] = wave{sum.re / waveUnit, sum.im / waveUnit}
		}
	}
	removeTrend(r.across)
	r.noise = math.Sqrt(float64(energy) + 1)
	return r
}

// wavesOfBands returns, for each of bandsToEquator, its unit wave at each of some columns.
func wavesOfBands(left, cols int) [][]wave {
	unit := waves()
	bands := make([][]wave, len(bandsToEquator))
	for b, band := range bandsToEquator {
		bands[b] = make([]wave, cols)
		for x := range cols {
			bands[b][x] = unit[(left+x)*band[0]%targetCols]
		}
	}
	return bands
}

func correlate(row []int64, units []wave) (sum wave) {
	for x, unit := range units[:len(row)] {
		sum.re += row[x] * unit.re
		sum.im += row[x] * unit.im
	}
	return sum
}

// bandOf holds the place of each source row in bandsToEquator.
var bandOf = func() (bands [sourceRows]int) {
	for j, n := range pointsOn {
		bands[j] = slices.IndexFunc(bandsToEquator, func(band [2]int) bool { return band[0] == n })
	}
	return bands
}()

// match sums the ripples that a window's rows should have: along them for each band, and across them.
func (r *ripples) match(w window, along []wave) (across int64) {
	clear(along)
	for y := range w.rows {
		north, fraction := between(w.row(y))
		for j, share := range [2]int64{int64(rowUnit - fraction), int64(fraction)} {
			b := bandOf[north+j]
			along[b].re += r.along[y][b].re * share / rowUnit
			along[b].im += r.along[y][b].im * share / rowUnit
		}
		across += r.across[y] * waves()[fraction*targetCols/rowUnit].re / waveUnit
	}
	return across
}

// scored is a window, and how well it explains the ripples.
type scored struct {
	window
	score int64
}

// ranking holds the best windows so far, best first, up to its capacity.
type ranking []scored

func (r *ranking) offer(w window, score int64) {
	at := len(*r)
	for at > 0 && (*r)[at-1].score < score {
		at--
	}
	if at < cap(*r) {
		*r = slices.Insert((*r)[:min(len(*r), cap(*r)-1)], at, scored{w, score})
	}
}

// windows returns the windows that best explain the ripples, best first.
func (r *ripples) windows(f *field.Field) (windows []window) {
	along := make([]wave, len(bandsToEquator))
	tops, all := make(ranking, 0, topsTried), make(ranking, 0, windowsTried)
	for i := range 2 * targetRows {
		w := window{top: i / 2, southUp: i%2 == 1, rows: f.Rows, cols: f.Cols}
		if w.fits() {
			score := r.match(w, along)
			for _, sum := range along {
				score += int64(math.Sqrt(float64(sum.re*sum.re + sum.im*sum.im)))
			}
			if float64(score) > mul(leastSalience, r.noise) {
				tops.offer(w, score)
			}
		}
	}
	unit := waves()
	for _, top := range tops {
		across := r.match(top.window, along)
		scores, common := slices.Repeat([]int64{across}, targetCols), uint64(2*targetCols)
		for b, sum := range along {
			n := bandsToEquator[b][0]
			if sum != (wave{}) {
				common = ints.GCD(common, uint64(n))
				for left := range scores {
					u := unit[left*n%targetCols]
					scores[left] += (sum.re*u.re - sum.im*u.im) / waveUnit
				}
			}
		}
		lefts := make(ranking, 0, leftsTried)
		// The triangles repeat once every row has moved on by an even number of sources.
		for left, score := range scores[:min(2*targetCols/common, targetCols)] {
			top.left = left
			lefts.offer(top.window, score)
		}
		for _, w := range lefts {
			all.offer(w.window, w.score)
		}
	}
	for _, w := range all {
		if float64(w.score) > mul(leastSalience, r.noise) {
			windows = append(windows, w.window)
		}
	}
	return windows
}
