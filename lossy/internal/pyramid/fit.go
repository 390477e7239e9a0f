package pyramid

import (
	"math"

	"github.com/gridpress/gridpress/internal/ints"
)

const (
	// A fit samples one point in samplePart of a band, but within these limits. Fewer cost size, and more cost time.
	samplePart             = 16
	minSamples, maxSamples = 1024, 4096
	// sampleRun is the most neighbours in a row that are taken together.
	sampleRun = 16
	// rounding is the variance that a fit allows for in decoded misses, in squared tolerances.
	rounding = 0.2
	// maxPasses is the most rounds of reweighting, each of which costs as much time as the first.
	maxPasses = 3
	// missFloor, in tolerances, is added to each miss before it is inverted, so that no point outweighs the others.
	missFloor = 1.5
	// The pull towards the old weights has a part that grows with a feature's energy, one that grows with the
	// sample's importance, and one that keeps the system from being singular.
	pullByEnergy, pullByImportance, leastPull = 1e-5, 1e-4, 1e-30
)

// fitter finds the weights for which a sum of features misses a target by the least in absolute terms.
type fitter struct {
	features   [len(weights{})][]float32
	target     []float32 // NaN in it or in a feature leaves the point out
	importance []float32
	n          int
}

// sample sizes the fitter for a band, and calls gather for runs of it, which go to the fitter from index to.
func (e *Encoder) sample(s Shape, gather func(plane, row, col, n, to int)) {
	f, run := &e.fitter, min(sampleRun, s.Cols)
	runs := min(s.len(), max(minSamples, min(maxSamples, s.len()/samplePart))*max(1, e.Effort)) / run
	f.n = runs * run
	for i := range f.features {
		f.features[i] = room(f.features[i], f.n)
	}
	f.target, f.importance = room(f.target, f.n), room(f.importance, f.n)
	for i := range runs {
		// Rows are spread evenly, and columns by the golden ratio.
		row, col := (2*i+1)*s.Planes*s.Rows/(2*runs), ints.Scatter(i, s.Cols-run+1)
		gather(row/s.Rows, row%s.Rows, col, run, i*run)
	}
}

// fitInterpolation returns the weights that best interpolate the band of split k.
func (e *Encoder) fitInterpolation(k int) weights {
	s, values, f := &e.splits[k], &e.values[k%2], &e.fitter
	count, _ := s.features()
	var features [len(weights{})]planeStencils
	for i := range count {
		var w weights
		w[i] = weightUnit
		features[i] = s.stencils(values, w.interpolation(0))
	}
	lessMean := s.stencils(values, weights{}.interpolation(-1))
	e.sample(s.odd, func(plane, row, col, n, to int) {
		job := s.filtering(f.target[to:], e.bands[k][(plane*s.odd.Rows+row)*s.odd.Cols+col:], values, plane, row, 1)
		job.at += col
		job.cols = n
		filter(&job, lessMean.of(plane))
		for i := range count {
			job.dst, job.addend = f.features[i][to:], nil
			filter(&job, features[i].of(plane))
		}
	})
	return e.improve(e.interpolations[s.axis()], count, nil)
}

// fitMisses returns the weights that best predict the targets from earlier ones.
func (e *Encoder) fitMisses(s *split) weights {
	f, st, margin := &e.fitter, s.odd.missStencil(weights{}), s.odd.margin()
	_, count := s.features()
	e.sample(s.odd, func(plane, row, col, n, to int) {
		at, offsets := margin+(plane*s.odd.Rows+row)*s.odd.Cols+col, st.offsets[:]
		copy(f.target[to:], e.targets[at:][:n])
		for i, size := range earlierGroups[:count] {
			feature := f.features[i][to:][:n]
			copy(feature, e.targets[at+offsets[0]:])
			for _, offset := range offsets[1:size] {
				for j, v := range e.targets[at+offset:][:n] {
					feature[j] += v
				}
			}
			offsets = offsets[size:]
		}
	})
	return e.improve(e.missPredictions[s.axis()], count, earlierGroups)
}

// improve fits weights to the sample, starting from those of a coarser band.
func (e *Encoder) improve(w weights, count int, noisy []int) weights {
	for range max(1, min(maxPasses, e.Effort)) {
		w = e.fitter.solve(w, count, e.strip.tolerance, noisy)
	}
	return w
}

// equations are the normal equations of a fit, each with its right side after its coefficients.
type equations [len(weights{})][len(weights{}) + 1]float64

// solve improves on w by reweighted least squares. When feature i is used, it will carry the rounding errors of
// noisy[i] points.
func (f *fitter) solve(w weights, count int, tolerance float32, noisy []int) weights {
	features := f.features[:count]
	f.reweigh(w, features, missFloor*tolerance)
	var system equations
	for i, feature := range features {
		for j, other := range features[:i+1] {
			system[i][j] = f.dot(feature, other)
			system[j][i] = system[i][j]
		}
		system[i][count] = f.dot(feature, f.target)
	}
	total := 0.0
	for _, importance := range f.importance[:f.n] {
		total += float64(importance)
	}
	for i := range count {
		// A slight pull towards w keeps features that are all zero from costing anything.
		pull := float64(pullByEnergy*system[i][i]) + float64(pullByImportance*total) + leastPull
		system[i][i] += pull
		system[i][count] += float64(pull * float64(w[i]) / weightUnit)
		if noisy != nil {
			system[i][i] += float64(rounding * float64(noisy[i]) * total * float64(tolerance*tolerance))
		}
	}
	return system.solve(w, count)
}

// solve finds count weights by Gaussian elimination. It returns w if any of them is out of range.
func (system *equations) solve(w weights, count int) weights {
	for i := range count {
		for j := i + 1; j < count; j++ {
			factor := system[j][i] / system[i][i]
			for k := i; k <= count; k++ {
				system[j][k] -= float64(factor * system[i][k])
			}
		}
	}
	// Each weight is rounded before the others are solved for, so that they make up for it.
	next := w
	for i := count - 1; i >= 0; i-- {
		sum := system[i][count]
		for j := i + 1; j < count; j++ {
			sum -= float64(system[i][j] * float64(next[j]) / weightUnit)
		}
		rounded := math.RoundToEven(sum/system[i][i]*weightUnit/weightStep) * weightStep
		if !(math.Abs(rounded) <= largestWeight) {
			return w
		}
		next[i] = int32(rounded)
	}
	return next
}

// reweigh makes each point's importance the inverse of what w misses there, and zeroes what lies past the last.
func (f *fitter) reweigh(w weights, features [][]float32, tolerance float32) {
	misses := f.importance[:f.n]
	copy(misses, f.target)
	for i, feature := range features {
		weight := float32(w[i]) / weightUnit
		for j, v := range feature[:len(misses)] {
			misses[j] -= float32(weight * v)
		}
		clear(feature[f.n:])
	}
	for j, miss := range misses {
		misses[j] = 1 / (abs(miss) + tolerance)
		if isNaN(miss) {
			misses[j], f.target[j] = 0, 0
			for _, feature := range features {
				feature[j] = 0
			}
		}
	}
	clear(f.target[f.n:])
	clear(f.importance[f.n:])
}

// dot returns the sum of a * b over the sample, by importance.
func (f *fitter) dot(a, b []float32) (total float64) {
	var sums [4 * width]float32
	padded := (f.n + len(sums) - 1) &^ (len(sums) - 1)
	dot(&sums, a[:padded], b, f.importance)
	for _, sum := range sums {
		total += float64(sum)
	}
	return total
}
