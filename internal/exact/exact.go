// Package exact holds float arithmetic that gives the same bits on every platform, which package math does not promise.
package exact

import "math"

// Mul rounds its product, which stops a compiler from fusing it with a sum.
func Mul[T float32 | float64](a, b T) T { return T(a * b) } //nolint:unconvert // the conversion is what rounds

// Log2 returns the binary logarithm of a positive number, to nine digits.
func Log2(x float64) float64 {
	fraction, exponent := math.Frexp(x)
	return float64(exponent-1) + Log2Octave(2*fraction)
}

// Log2Octave is Log2 for x from about 1 to 2. It sums the series of the inverse hyperbolic tangent.
func Log2Octave(x float64) float64 {
	z := (x - 1) / (x + 1)
	square := Mul(z, z)
	sum := 0.0
	for odd := 17.0; odd > 0; odd -= 2 {
		sum = Mul(sum, square) + 1/odd
	}
	return Mul(2/math.Ln2*z, sum)
}

// Turn is the cosine and sine of an angle.
type Turn struct{ Cos, Sin float64 }

// TurnOf returns the turn of a fraction of the full circle, from 0 to 1, by Taylor's series about the half circle.
func TurnOf(fraction float64) Turn {
	x := Mul(fraction-0.5, 2*math.Pi)
	square := Mul(x, x)
	cos := 1.0
	sin := 1.0
	for k := 28.0; k > 0; k -= 2 {
		cos = 1 - Mul(cos, square)/Mul(k, k-1)
		sin = 1 - Mul(sin, square)/Mul(k, k+1)
	}
	return Turn{-cos, -Mul(sin, x)}
}

// Circle returns the turns of n points spaced evenly around it.
func Circle(n int) []Turn {
	turns := make([]Turn, n)
	for i := range turns {
		turns[i] = TurnOf(float64(i) / float64(n))
	}
	return turns
}
