package element

import (
	"math/bits"

	"github.com/gridpress/gridpress/internal/simd"
)

// Swap copies src to dst with each element's bytes reversed. The two may be the same slice.
func (t Type) Swap(dst, src []byte) {
	n := 4 * simd.Whole(len(src)/4)
	if n > 0 {
		swapVector(dst[:n], src[:n], uint32(t.Size()-1)*0x01010101)
		dst, src = dst[n:], src[n:]
	}
	switch t.Size() {
	case 2:
		out := View[uint16](dst)
		for i, v := range View[uint16](src) {
			out[i] = bits.ReverseBytes16(v)
		}
	case 4:
		out := View[uint32](dst)
		for i, v := range View[uint32](src) {
			out[i] = bits.ReverseBytes32(v)
		}
	case 8:
		out := View[uint64](dst)
		for i, v := range View[uint64](src) {
			out[i] = bits.ReverseBytes64(v)
		}
	default:
		copy(dst, src)
	}
}
