package pyramid

import "math"

// The portable kernels. Those in assembly give the same bits, but may overwrite the slack after each row that they
// write, so rows are written in order.

// sum returns the stencil's value around src[at], for groups of those sizes.
func (st *stencil) sum(src []float32, at int, sizes []int) (total [width]float32) {
	offsets := st.offsets[:]
	for g, size := range sizes[:st.groups] {
		p := (*[width]float32)(src[at+offsets[0]:])
		a, b, c, d, e, f, h, i := p[0], p[1], p[2], p[3], p[4], p[5], p[6], p[7]
		for _, offset := range offsets[1:size] {
			p = (*[width]float32)(src[at+offset:])
			a, b, c, d, e, f, h, i = a+p[0], b+p[1], c+p[2], d+p[3], e+p[4], f+p[5], h+p[6], i+p[7]
		}
		w := st.weights[g]
		a, b, c, d, e, f, h, i = float32(a*w), float32(b*w), float32(c*w), float32(d*w), float32(e*w), float32(f*w), float32(h*w), float32(i*w)
		if t := &total; g > 0 {
			a, b, c, d, e, f, h, i = t[0]+a, t[1]+b, t[2]+c, t[3]+d, t[4]+e, t[5]+f, t[6]+h, t[7]+i
		}
		total[0], total[1], total[2], total[3], total[4], total[5], total[6], total[7] = a, b, c, d, e, f, h, i
		offsets = offsets[size:]
	}
	return total
}

// filtering is the job of adding a stencil of evenGroups to rows.
type filtering struct {
	dst, addend, src        []float32 // dst's rows follow each other; an addend that is nil is zero
	at                      int       // the first point in src
	addendStride, srcStride int
	rows, cols              int
}

func filterPortable(f *filtering, st *stencil) {
	for row := range f.rows {
		for col := 0; col < f.cols; col += width {
			sum := st.sum(f.src, f.at+row*f.srcStride+col, evenGroups)
			if f.addend != nil {
				for lane, v := range f.addend[row*f.addendStride+col:][:width] {
					sum[lane] += v
				}
			}
			*(*[width]float32)(f.dst[row*f.cols+col:]) = sum
		}
	}
}

func interleavePortable(dst []float32, dstStride int, even []float32, evenStride int, odd []float32, oddStride, rows, pairs int) {
	for row := range rows {
		out, second := dst[row*dstStride:][:2*pairs], odd[row*oddStride:][:pairs]
		for i, v := range even[row*evenStride:][:pairs] {
			out[2*i], out[2*i+1] = v, second[i]
		}
	}
}

func deinterleavePortable(even []float32, evenStride int, odd []float32, oddStride int, src []float32, srcStride, rows, pairs int) {
	for row := range rows {
		first, second, in := even[row*evenStride:][:pairs], odd[row*oddStride:][:pairs], src[row*srcStride:][:2*pairs]
		for i := range first {
			first[i], second[i] = in[2*i], in[2*i+1]
		}
	}
}

const (
	// flush, added and taken off, rounds a prediction to 2^-11, so that one that dies away never turns subnormal.
	flush = 6144
	// largestResidual keeps residuals whole in float32.
	largestResidual = 1 << 22
	// holeTolerance is how far the prediction at a hole may stray from the interpolation.
	holeTolerance = 64
)

// strip is a run of whole vectors of a band, and what is known of its points.
type strip struct {
	residuals []float32 // in steps
	activity  []float32 // the context that coarser bands give
	misses    []float32 // the band's differences from the interpolation, as decoded; the strip starts at at
	sizes     []float32 // likewise the sizes of its residuals, times gain
	at, n     int
	batch     int // how many points' contexts the assembly works out together
	step      float32
	tolerance float32
	gain      float32
	together  int // how many misses in a row are not predicted from each other
}

// predictMiss returns a stencil of earlierGroups around misses[at]. It may reach the point before.
func (st *stencil) predictMiss(misses []float32, at int) float32 {
	o, w := &st.offsets, &st.weights
	sum := float32(misses[at+o[0]]*w[0]) + float32((misses[at+o[1]]+misses[at+o[2]])*w[1]) + float32(misses[at+o[3]]*w[2])
	if st.groups > earlierInPlane {
		around := misses[at+o[5]] + misses[at+o[6]] + misses[at+o[7]] + misses[at+o[8]]
		past := misses[at+o[10]] + misses[at+o[11]] + misses[at+o[12]] + misses[at+o[13]]
		sum = sum + float32(misses[at+o[4]]*w[3]) + float32(around*w[4]) + float32(misses[at+o[9]]*w[5]) + float32(past*w[6])
	}
	return float32(sum+flush) - flush
}

func restorePortable(s *strip, st *stencil) {
	for i, residual := range s.residuals[:s.n] {
		s.misses[s.at+i] = st.predictMiss(s.misses, s.at+i) + float32(residual*s.step)
	}
}

// quantizePortable is restore for the encoder, which picks the residuals that come within tolerance of targets.
func quantizePortable(s *strip, st *stencil, targets []float32) {
	perStep := 1 / s.step
	for i, target := range targets[:s.n] {
		predicted, tolerance, residual := st.predictMiss(s.misses, s.at+i), s.tolerance, float32(0)
		if target != target {
			target, tolerance = 0, holeTolerance
		}
		if gap := target - predicted; abs(gap) > tolerance {
			residual = max(-largestResidual, min(largestResidual, float32(math.RoundToEven(float64(gap*perStep)))))
		}
		s.residuals[i] = residual
		s.sizes[s.at+i] = abs(residual) * s.gain
		s.misses[s.at+i] = predicted + float32(residual*s.step)
	}
}

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

// dotPortable returns the sum of a * b * c by lanes. Their length is a multiple of four vectors.
func dotPortable(sums *[4 * width]float32, a, b, c []float32) {
	*sums = [4 * width]float32{}
	b, c = b[:len(a)], c[:len(a)]
	for i := range a {
		sums[i%(4*width)] += float32(float32(a[i]*b[i]) * c[i])
	}
}
