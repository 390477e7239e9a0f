package ints

import (
	"math"

	"github.com/gridpress/gridpress/internal/exact"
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

// CodingOverhead is about how much an entropy coder spends on a residual of several bits beyond its Log2, at least.
const CodingOverhead = 7 << 6

// Log2Wide is Log2 for numbers that may have more than the 53 bits that Log2 takes.
func Log2Wide(x uint64) int {
	const spareBits = 64 - 53
	if x >= 1<<53 {
		return Log2(x>>spareBits) + spareBits<<8
	}
	return Log2(x)
}

// Entropy returns about how many bits the symbols of a sample take, given how often each occurs. A sample seems more
// regular than its source, by about three quarters of a bit for each symbol that occurs, which is added.
func Entropy(counts []uint16) int {
	total, occurring := 0, 0
	sum := 0.0
	for _, count := range counts {
		if count > 0 {
			total += int(count)
			occurring++
			sum -= float64(float64(count) * exact.Log2(float64(count)))
		}
	}
	if total == 0 {
		return 0
	}
	sum += float64(float64(total) * exact.Log2(float64(total)))
	return int(sum) + occurring*3/4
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
