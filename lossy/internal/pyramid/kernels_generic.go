//go:build !amd64 || noasm

package pyramid

func filter(f *filtering, st *stencil) { filterPortable(f, st) }

func interleave(dst []float32, dstStride int, even []float32, evenStride int, odd []float32, oddStride, rows, pairs int) {
	interleavePortable(dst, dstStride, even, evenStride, odd, oddStride, rows, pairs)
}

func deinterleave(even []float32, evenStride int, odd []float32, oddStride int, src []float32, srcStride, rows, pairs int) {
	deinterleavePortable(even, evenStride, odd, oddStride, src, srcStride, rows, pairs)
}

func restore(s *strip, st *stencil) { restorePortable(s, st) }

func quantize(s *strip, st *stencil, targets []float32) { quantizePortable(s, st, targets) }

func dot(sums *[4 * width]float32, a, b, c []float32) { dotPortable(sums, a, b, c) }

func classify(s *strip, st *stencil, t *tokens) { classifyPortable(s, st, t) }

func encode(l *lanes, values []int32) int { return encodePortable(l, values) }

func decode(s *strip, st *stencil, l *lanes, i int) int { return decodePortable(s, st, l, i) }
