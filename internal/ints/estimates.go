package ints

import (
	"math"
)

// GCD returns the greatest common divisor.
func GCD(a, b uint64) uint64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// Log2 returns about 256 times the logarithm of x + 1, the same on every platform.
func Log2(x uint64) int {
	// A float's exponent and leading mantissa bits, read as one number, rise like its logarithm.
	const exponentBias, fractionBits = 1023, 8
	word := math.Float64bits(float64(int64(min(x, 1<<53-1) + 1)))
	return int(word>>(52-fractionBits)) - exponentBias<<fractionBits
}

// HighestBin returns the highest bin of a histogram, leaving out the top bins that together hold at most rare counts.
func HighestBin(counts []int, rare int) int {
	bin := len(counts) - 1
	for above := counts[bin]; above <= rare && bin > 0; above += counts[bin] {
		bin--
	}
	return bin
}

// Scatter returns the i-th of a sequence of places below n that the golden ratio keeps apart.
func Scatter(i, n int) int { return int(uint64(uint32(i)*0x9e3779b9) * uint64(n) >> 32) }

// Spread returns the start of the i-th of count runs that are spread over n places, each scattered within its share so
// that they do not line up in a column. count runs must fit.
func Spread(i, count, run, n int) int {
	room := n / count
	return i*room + Scatter(i+1, room-run+1)
}
