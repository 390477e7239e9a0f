package pack

import (
	"math"

	"github.com/gridpress/gridpress/internal/simd"
)

// Hole is the integer of a missing value.
const Hole = math.MaxUint32

// Rounding turns a value into the integer that is nearest to value*Factor - Offset, with one rounding an operation.
type Rounding struct {
	Factor, Offset float64
}

// shifter is a number that, added to another, leaves the nearest integer in the low bits of the sum.
const shifter = 3 << 51

// Round writes the low 32 bits of each value's integer to dst, which is as long. NaN becomes [Hole].
func Round[T float32 | float64](dst []uint32, values []T, r *Rounding) {
	dst = dst[:len(values)]
	done := simd.Whole(len(values))
	switch whole := any(values[:done]).(type) {
	case []float32:
		if done > 0 {
			roundFloatsVector(dst, whole, r)
		}
	case []float64:
		if done > 0 {
			roundDoublesVector(dst, whole, r)
		}
	}
	for i := done; i < len(values); i++ {
		// The conversion keeps arm64 from fusing the product with the difference.
		shifted := float64(float64(values[i])*r.Factor) - r.Offset + shifter
		dst[i] = uint32(math.Float64bits(shifted))
		if math.IsNaN(shifted) {
			dst[i] = Hole
		}
	}
}

// Mark writes a bitmap to dst, in which a bit is set for each value that is not NaN.
func Mark[T float32 | float64](dst []byte, values []T) {
	done := simd.Whole(len(values))
	clear(dst[done/8 : (len(values)+7)/8])
	switch whole := any(values[:done]).(type) {
	case []float32:
		if done > 0 {
			markFloatsVector(dst, whole)
		}
	case []float64:
		if done > 0 {
			markDoublesVector(dst, whole)
		}
	}
	for i := done; i < len(values); i++ {
		if !math.IsNaN(float64(values[i])) {
			dst[i/8] |= 0x80 >> (i % 8)
		}
	}
}
