package pyramid

import (
	"math"

	"github.com/gridpress/gridpress/internal/simd"
)

// Each function here either calls its kernel or goes on as the kernel's portable twin. The kernels give the same bits,
// but may overwrite the slack after each row that they write, so rows are written in order.

// sum returns the stencil's value around a vector of points from src[at] on, for groups of those sizes. The lanes have
// a variable each, because the compiler keeps no array in registers.
func (st *stencil) sum(src []float32, at int, sizes []int) (total [width]float32) {
	offsets := st.offsets[:]
	for g, size := range sizes[:st.groups] {
		p := (*[width]float32)(src[at+offsets[0]:])
		s0, s1, s2, s3 := p[0], p[1], p[2], p[3]
		s4, s5, s6, s7 := p[4], p[5], p[6], p[7]
		for _, offset := range offsets[1:size] {
			p = (*[width]float32)(src[at+offset:])
			s0, s1, s2, s3 = s0+p[0], s1+p[1], s2+p[2], s3+p[3]
			s4, s5, s6, s7 = s4+p[4], s5+p[5], s6+p[6], s7+p[7]
		}
		w := st.weights[g]
		s0, s1, s2, s3 = float32(s0*w), float32(s1*w), float32(s2*w), float32(s3*w)
		s4, s5, s6, s7 = float32(s4*w), float32(s5*w), float32(s6*w), float32(s7*w)
		if g > 0 {
			s0, s1, s2, s3 = total[0]+s0, total[1]+s1, total[2]+s2, total[3]+s3
			s4, s5, s6, s7 = total[4]+s4, total[5]+s5, total[6]+s6, total[7]+s7
		}
		total[0], total[1], total[2], total[3] = s0, s1, s2, s3
		total[4], total[5], total[6], total[7] = s4, s5, s6, s7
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

// filter sets each point of f.dst to the stencil's value plus the addend.
func filter(f *filtering, st *stencil) {
	if simd.Active != simd.Portable {
		filterVector(f, st, f.cols > width)
		return
	}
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

// matrix is rows of values that start a stride apart.
type matrix struct {
	values []float32
	stride int
}

// row returns the first n values of a row.
func (m matrix) row(i, n int) []float32 { return m.values[i*m.stride:][:n] }

// interleave fills rows of whole with that many pairs of an even and an odd column.
func interleave(whole, even, odd matrix, rows, pairs int) {
	if simd.Active != simd.Portable {
		interleaveVector(whole, even, odd, rows, pairs)
		return
	}
	for row := range rows {
		out, second := whole.row(row, 2*pairs), odd.row(row, pairs)
		for i, v := range even.row(row, pairs) {
			out[2*i], out[2*i+1] = v, second[i]
		}
	}
}

// deinterleave undoes interleave.
func deinterleave(whole, even, odd matrix, rows, pairs int) {
	if simd.Active != simd.Portable {
		deinterleaveVector(whole, even, odd, rows, pairs)
		return
	}
	for row := range rows {
		first, second, in := even.row(row, pairs), odd.row(row, pairs), whole.row(row, 2*pairs)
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
	// holeTolerance is how far the prediction at a hole may be from the interpolation.
	holeTolerance = 64
)

// strip is a run of whole vectors of a band, and what is known of its points.
type strip struct {
	residuals []float32 // in steps
	activity  []float32 // the context that coarser bands give
	misses    []float32 // the band's differences from the interpolation, as decoded; the strip starts at at
	sizes     []float32 // likewise the sizes of its residuals, times gain
	at, n     int
	batch     int     // how many points' contexts the kernels work out together
	step      float32 // the quantization step
	tolerance float32 // the largest miss whose residual is zero
	gain      float32

	independent int // how many misses in a row are not predicted from each other
}

// suitsVectors reports whether misses may be predicted a vector at a time.
func (s *strip) suitsVectors() bool { return simd.Active != simd.Portable && s.independent >= width }

// predictMiss returns a stencil of earlierGroups around misses[at]. It may reach the point before.
func (st *stencil) predictMiss(misses []float32, at int) float32 {
	o, w := &st.offsets, &st.weights
	sum := float32(misses[at+o[0]] * w[0])
	sum += float32((misses[at+o[1]] + misses[at+o[2]]) * w[1])
	sum += float32(misses[at+o[3]] * w[2])
	if st.groups > earlierInPlane {
		around := misses[at+o[5]] + misses[at+o[6]] + misses[at+o[7]] + misses[at+o[8]]
		past := misses[at+o[10]] + misses[at+o[11]] + misses[at+o[12]] + misses[at+o[13]]
		sum += float32(misses[at+o[4]] * w[3])
		sum += float32(around * w[4])
		sum += float32(misses[at+o[9]] * w[5])
		sum += float32(past * w[6])
	}
	return float32(sum+flush) - flush
}

// restore sets a strip's misses from its residuals (the format's "Values").
func restore(s *strip, st *stencil) {
	if s.suitsVectors() {
		restoreVector(s, st, s.independent >= 2*width)
		return
	}
	for i, residual := range s.residuals[:s.n] {
		s.misses[s.at+i] = st.predictMiss(s.misses, s.at+i) + float32(residual*s.step)
	}
}

// quantize is restore for the encoder, which picks the residuals that come within tolerance of targets.
func quantize(s *strip, st *stencil, targets []float32) {
	if s.suitsVectors() {
		quantizeVector(s, st, targets, s.independent >= 2*width)
		return
	}
	perStep := 1 / s.step
	for i, target := range targets[:s.n] {
		predicted := st.predictMiss(s.misses, s.at+i)
		tolerance := s.tolerance
		if isNaN(target) {
			target, tolerance = 0, holeTolerance
		}
		var residual float32
		gap := target - predicted
		if abs(gap) > tolerance {
			steps := float32(math.RoundToEven(float64(gap * perStep)))
			residual = max(-largestResidual, min(largestResidual, steps))
		}
		s.residuals[i] = residual
		s.sizes[s.at+i] = abs(residual) * s.gain
		s.misses[s.at+i] = predicted + float32(residual*s.step)
	}
}

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

func isNaN(x float32) bool { return x != x }

// dot sets sums to the sum of a * b * c by lanes. Their length is a multiple of four vectors.
func dot(sums *[4 * width]float32, a, b, c []float32) {
	if simd.Active != simd.Portable {
		dotVector(sums, a, b, c)
		return
	}
	*sums = [4 * width]float32{}
	b, c = b[:len(a)], c[:len(a)]
	for i := range a {
		sums[i%(4*width)] += float32(float32(a[i]*b[i]) * c[i])
	}
}
