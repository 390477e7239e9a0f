//go:build !noasm

package pyramid

import "github.com/gridpress/gridpress/internal/simd"

//go:generate go run -C ../../../internal/asmgen ./pyramid -out ../../lossy/internal/pyramid/kernels_amd64.s

// For each set of lanes as bits: where each of them finds its word, and how to move the others to the top in order.
//
//nolint:unused // the assembly reads them
var spreadings, packings = func() (spread, pack [1 << width][width]uint8) {
	for set := range spread {
		in, out := 0, width
		for lane := range width {
			spread[set][lane] = uint8(in)
			in += set >> lane & 1
			if last := width - 1 - lane; set>>last&1 == 0 {
				out--
				pack[set][out] = uint8(last)
			}
		}
	}
	return spread, pack
}()

func filter(f *filtering, st *stencil) {
	switch {
	case simd.Active == simd.AVX512 && f.cols > width:
		filterAVX512(f, st)
	case simd.Active >= simd.AVX2:
		filterAVX2(f, st)
	default:
		filterPortable(f, st)
	}
}

//go:noescape
func filterAVX512(f *filtering, st *stencil)

//go:noescape
func filterAVX2(f *filtering, st *stencil)

func interleave(dst []float32, dstStride int, even []float32, evenStride int, odd []float32, oddStride, rows, pairs int) {
	if simd.Active >= simd.AVX2 {
		interleaveAVX2(dst, dstStride, even, evenStride, odd, oddStride, rows, pairs)
	} else {
		interleavePortable(dst, dstStride, even, evenStride, odd, oddStride, rows, pairs)
	}
}

//go:noescape
func interleaveAVX2(dst []float32, dstStride int, even []float32, evenStride int, odd []float32, oddStride, rows, pairs int)

func deinterleave(even []float32, evenStride int, odd []float32, oddStride int, src []float32, srcStride, rows, pairs int) {
	if simd.Active >= simd.AVX2 {
		deinterleaveAVX2(even, evenStride, odd, oddStride, src, srcStride, rows, pairs)
	} else {
		deinterleavePortable(even, evenStride, odd, oddStride, src, srcStride, rows, pairs)
	}
}

//go:noescape
func deinterleaveAVX2(even []float32, evenStride int, odd []float32, oddStride int, src []float32, srcStride, rows, pairs int)

func restore(s *strip, st *stencil) {
	switch {
	case simd.Active == simd.AVX512 && s.together >= 2*width:
		restoreAVX512(s, st)
	case simd.Active >= simd.AVX2 && s.together >= width:
		restoreAVX2(s, st)
	default:
		restorePortable(s, st)
	}
}

//go:noescape
func restoreAVX512(s *strip, st *stencil)

//go:noescape
func restoreAVX2(s *strip, st *stencil)

func quantize(s *strip, st *stencil, targets []float32) {
	switch {
	case simd.Active == simd.AVX512 && s.together >= 2*width:
		quantizeAVX512(s, st, targets)
	case simd.Active >= simd.AVX2 && s.together >= width:
		quantizeAVX2(s, st, targets)
	default:
		quantizePortable(s, st, targets)
	}
}

//go:noescape
func quantizeAVX512(s *strip, st *stencil, targets []float32)

//go:noescape
func quantizeAVX2(s *strip, st *stencil, targets []float32)

func dot(sums *[4 * width]float32, a, b, c []float32) {
	if simd.Active >= simd.AVX2 {
		dotAVX2(sums, a, b, c)
	} else {
		dotPortable(sums, a, b, c)
	}
}

//go:noescape
func dotAVX2(sums *[4 * width]float32, a, b, c []float32)

func classify(s *strip, st *stencil, t *tokens) {
	switch {
	case simd.Active == simd.AVX512:
		classifyAVX512(s, st, t)
	case simd.Active >= simd.AVX2:
		classifyAVX2(s, st, t)
	default:
		classifyPortable(s, st, t)
	}
}

//go:noescape
func classifyAVX512(s *strip, st *stencil, t *tokens)

//go:noescape
func classifyAVX2(s *strip, st *stencil, t *tokens)

func encode(l *lanes, values []int32) int {
	if simd.Active >= simd.AVX2 {
		return encodeAVX2(l, values)
	}
	return encodePortable(l, values)
}

//go:noescape
func encodeAVX2(l *lanes, values []int32) int

func decode(s *strip, st *stencil, l *lanes, i int) int {
	switch {
	case simd.Active == simd.AVX512 && s.batch > width:
		return decodeAVX512(s, st, l, i)
	case simd.Active >= simd.AVX2:
		return decodeAVX2(s, st, l, i)
	default:
		return decodePortable(s, st, l, i)
	}
}

//go:noescape
func decodeAVX512(s *strip, st *stencil, l *lanes, i int) int

//go:noescape
func decodeAVX2(s *strip, st *stencil, l *lanes, i int) int
