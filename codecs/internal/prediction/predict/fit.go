package predict

import (
	"math"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/simd"
)

const (
	run           = simd.Lanes       // cells that are sampled side by side
	maxSamples    = 2048             // for one fit
	cachedSamples = 1280             // Six rows of this many fit the first-level cache.
	sampleRow     = maxSamples + run // the spare run keeps the rows from sharing cache sets
	maxTerms      = (maxWeights + 1 + 3) &^ 3
)

const (
	// A fit takes baseSamples, and samplesPerWeight more for each weight. More cost the encoder time, and leave less
	// noise in the weights.
	baseSamples, samplesPerWeight = 640, 64
	// A small group has too few bytes to gain from more than enoughSamples, or one in leastCellsPerSample of its cells.
	enoughSamples, leastCellsPerSample = 1280, 8
	// memory is how much of the last group's sums a fit keeps, which steadies it.
	memory = 0.125
)

// fitter finds weights by least squares on a sample. Each cell counts less the worse the last weights did on it and the
// rougher its neighbours are, which comes close to the least absolute error that the entropy coder wants.
//
// Products are converted before they are added, because Go would fuse the two on some processors and round otherwise.
type fitter struct {
	weights weights
	floor   float32   // keeps exact hits from counting without limit
	runs    []int     // where they start in a span
	samples []float32 // a row for each weight, then one for the steps to predict
	sums    [maxTerms][maxTerms]float64
	factor  [maxTerms][maxTerms]float64
}

func (f *fitter) reset(typical uint32) {
	f.weights = lorenzoWeights
	f.sums = [maxTerms][maxTerms]float64{}
	f.floor = float32(typical/16) + 0.5
	f.samples = element.Resize(f.samples, maxTerms*sampleRow)
}

// fit sets the weights for a group's spans.
func (f *fitter) fit(g *grid, spans []span) {
	n := g.weightCount()
	cells := spans[0].rows * g.stride
	wanted := min(baseSamples+n*samplesPerWeight, max(cells*len(spans)/leastCellsPerSample, enoughSamples), maxSamples)
	runs := max(1, min(cells/run, wanted/run/len(spans)))
	count := 0
	for i := 0; i < len(spans) && count+runs*run <= maxSamples && cells >= run; i++ {
		s := spans[i]
		f.runs = f.runs[:0]
		for k := range runs {
			// The runs are spread evenly, but shifted by the golden ratio so that they do not line up in a column.
			from := k * cells / runs
			to := (k+1)*cells/runs - run
			f.runs = append(f.runs, from+ints.Scatter(k+s.plane*runs, to-from+1))
		}
		g.setTaps(s.plane, &f.weights, i == 0)
		f.sample(g, f.samples[count:], g.flagsOf(s), g.gradientAt(s.plane, s.row))
		count += runs * run
	}
	// The first plane has none before it, so its sums say nothing of the second's.
	if spans[0].plane == 1 && spans[0].row == 1 {
		f.sums = [maxTerms][maxTerms]float64{}
	}
	// The samples are taken in parts, so that the rows in work stay in the first-level cache.
	parts := max((count+cachedSamples-1)/cachedSamples, 1)
	part := simd.RoundUp(count / parts)
	f.addProducts(f.samples, min(part, count), n, memory)
	for done := part; done < count; done += part {
		f.addProducts(f.samples[done:], min(part, count-done), n, 1)
	}
	f.solve(n)
}

// addProducts keeps that share of the sums for n weights, and adds the products of count samples.
func (f *fitter) addProducts(samples []float32, count, n int, keep float64) {
	for j := 0; j <= n; j += 4 {
		for i := j; i <= n; i += 2 {
			block := gram(samples[i*sampleRow:], samples[j*sampleRow:], count)
			for k, sum := range &block {
				f.sums[i+k/4][j+k%4] = float64(keep*f.sums[i+k/4][j+k%4]) + float64(sum)
			}
		}
	}
}

// sample copies each run's steps into the rows of samples, scaled by how much the cell should count.
func (f *fitter) sample(g *grid, samples []float32, flags []byte, at int) {
	if simd.Active != simd.Portable {
		sampleVector(samples, g.gradients, flags, at, g.stride, f.runs, g.taps, g.scales[:], f.floor)
		return
	}
	change := func(a, b uint32) int32 {
		dx, dy := int16(a-b), int16(a>>16-b>>16)
		return int32(max(dx, -dx)) + int32(max(dy, -dy))
	}
	for i := range len(f.runs) * run {
		cell := f.runs[i/run] + i%run
		here := at + cell
		var guess uint32
		for _, t := range g.taps {
			guess += dot(g.gradients[here+int(t.offset)], t.weights)
		}
		target := int32(int16(g.gradients[here]))
		above := g.gradients[here-g.stride]
		miss := target - int32(guess)>>fractionBits
		roughness := uint32(change(g.gradients[here-1], above)+change(g.gradients[here-g.stride+1], above)) >> 2
		weight := 1 / float32(math.Sqrt(float64(float32(max(miss, -miss)+int32(roughness))+f.floor)))
		if flags[cell] != 0 {
			weight = 0
		}
		for k, t := range g.taps {
			pair := g.gradients[here+int(t.offset)]
			scaled := weight * g.scales[k]
			samples[2*k*sampleRow+i] = float32(int16(pair)) * scaled
			samples[(2*k+1)*sampleRow+i] = float32(int32(pair)>>16) * scaled
		}
		samples[2*len(g.taps)*sampleRow+i] = float32(target) * weight
	}
}

// gram returns the products of two rows of samples with four, summed in 16 lanes and then half against half.
func gram(rows, columns []float32, count int) (sums [8]float32) {
	if simd.Active != simd.Portable {
		gramVector(&sums, rows[:sampleRow+count], columns[:3*sampleRow+count], count)
		return sums
	}
	for k := range sums {
		var lanes [run]float32
		a := rows[k/4*sampleRow:][:count]
		b := columns[k%4*sampleRow:][:count]
		for i := range a {
			lanes[i%run] += float32(a[i] * b[i])
		}
		for half := run / 2; half > 0; half /= 2 {
			for i := range half {
				lanes[i] += lanes[i+half]
			}
		}
		sums[k] = lanes[0]
	}
	return sums
}

// ridge keeps the solution sound where steps depend on each other, as the four around a square do.
const ridge = 1e-6

// solve factors the sums by Cholesky's method, with the steps to predict as one more row. It rounds each weight before
// it solves for the next, so that the rest make up for the rounding.
func (f *fitter) solve(n int) {
	l := &f.factor
	for i := range n + 1 {
		for j := range min(i+1, n) {
			sum := f.sums[i][j]
			if i == j {
				sum += float64(ridge*sum) + float64(float64(f.floor)/4)
			}
			for k, above := range l[j][:j] {
				sum -= float64(l[i][k] * above)
			}
			if i == j {
				l[j][j] = 1 / math.Sqrt(max(sum, float64(ridge*f.sums[j][j])+ridge))
			} else {
				l[i][j] = sum * l[j][j]
			}
		}
	}
	const unit = 1 << (fractionBits - weightShift)
	useful := f.useful(n)
	clear(f.weights[useful:])
	for i := useful - 1; i >= 0; i-- {
		sum := l[n][i] * unit
		for k := i + 1; k < useful; k++ {
			sum -= float64(l[k][i] * float64(f.weights[k]))
		}
		weight := math.RoundToEven(sum * l[i][i])
		f.weights[i] = 0
		if !math.IsNaN(weight) {
			// Clamping comes first, because the conversion could overflow.
			f.weights[i] = int32(max(-maxWeight, min(weight, maxWeight)))
		}
	}
}

// leastGain is the share of the squared error that an earlier plane must remove to be worth the decoder's time.
const leastGain = 0.04

// useful returns how many of n weights are left without the last earlier planes, where those gain too little.
func (f *fitter) useful(n int) int {
	explained := func(from, to int) (sum float64) {
		for _, part := range f.factor[n][from:to] {
			sum += float64(part * part)
		}
		return sum
	}
	rest := f.sums[n][n] - explained(0, n)
	useful := n
	for useful > 2*len(nearTaps) && explained(useful-2*len(farTaps), n) < leastGain*rest {
		useful -= 2 * len(farTaps)
	}
	return useful
}
