// Package finite tells finite numbers from NaN and the infinities, which the lossy packages use to mark absent points.
package finite

import "math"

// Is reports whether x is neither NaN nor infinite.
func Is(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// Clamp returns x, or the largest float of the same sign where x has overflowed. JSON can carry the result.
func Clamp(x float64) float64 {
	if Is(x) {
		return x
	}
	if x < 0 {
		return -math.MaxFloat64
	}
	return math.MaxFloat64
}
