package mixing

import "math"

// width is how many points are coded at once, each in a lane of its own.
const width = 16

type (
	floats [width]float32
	ints   [width]int32
	tile   [width]floats // a square part of a matrix
)

const (
	// largestInt is the largest float32 that converts to an int32.
	largestInt = 1<<31 - 128
	// oddsLimit bounds the bits of odds, so that no chance rounds to 0.
	oddsLimit = 30
	// ln2 and ln2Squared, roughly, turn slopes for base e into slopes for base 2.
	ln2, ln2Squared = 0.693, 0.48
)

// The functions from here to mul are one instruction each in the assembly.

// lesser and greater return b where a is NaN.
func lesser(a, b float32) float32 {
	if a < b {
		return a
	}
	return b
}

func greater(a, b float32) float32 {
	if a > b {
		return a
	}
	return b
}

func bitsOf(x float32) int32 { return int32(math.Float32bits(x)) }

func fromBits(x int32) float32 { return math.Float32frombits(uint32(x)) }

// pick returns a where mask is -1 and b where it is 0.
func pick(mask, a, b int32) int32 { return a&mask | b&^mask }

// mul rounds its product, which stops a compiler from fusing it with a sum.
func mul(a, b float32) float32 { return float32(a * b) }

// negative returns the mask of x < 0.
func negative(x int32) int32 { return x >> 31 }

// nonzero returns the mask of x != 0.
func nonzero(x int32) int32 { return negative(x | -x) }

// keep returns x where mask is -1 and zero where it is 0.
func keep(mask int32, x float32) float32 { return fromBits(mask & bitsOf(x)) }

func abs(x float32) float32 { return fromBits(bitsOf(x) & math.MaxInt32) }

func clip(x, limit float32) float32 { return lesser(greater(x, -limit), limit) }

// squash is x near zero, and levels off at 2 and -2.
func squash(x float32) float32 { return x / (1 + mul(abs(x), 0.5)) }

// flush rounds a small x to a multiple of 2^-24, so that products of such numbers are never subnormal, which is slow.
func flush(x float32) float32 { return x + 1 - 1 }

// log2 is exact at powers of two and straight between them.
func log2(x float32) float32 { return mul(float32(bitsOf(x)-127<<23), 1.0/(1<<23)) }

// exp2 takes x in (-64, 64). Each step is monotonic, so the whole is, which keeps every symbol's frequency positive.
func exp2(x float32) float32 {
	shifted := x + 64
	whole := int32(shifted)
	part := shifted - float32(whole)
	power := 1 + mul(part, 0.6951+mul(part, 0.2262+mul(part, 0.0786)))
	return fromBits(bitsOf(power) + (whole-64)<<23)
}

// logistic rises from 0 to 1; its odds double with each unit of x.
func logistic(x float32) float32 { return 1 / (1 + exp2(clip(-x, oddsLimit))) }

// roughInverseRoot is within 4% of 1 / sqrt(x).
func roughInverseRoot(x float32) float32 { return fromBits(0x5f376000 - bitsOf(x)>>1) }
