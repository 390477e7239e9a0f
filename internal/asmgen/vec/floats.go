package vec

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// Predicate is a comparison of floats, by its number in VCMPPS and VCMPPD.
type Predicate uint8

// The comparisons. Only Unordered and NotGreater hold where either side is NaN.
const (
	IsEqual    Predicate = 0x00
	Unordered  Predicate = 0x03
	NotGreater Predicate = 0x1a
	IsGreater  Predicate = 0x1e
)

// toNearestEven is the mode of the rounding instructions that also raises no exception.
const toNearestEven = operand.U8(8)

// Number returns a vector in memory with a float32 in every lane.
func Number(x float32) operand.Mem { return InMemory(math.Float32bits(x)) }

// SplatFloat reads one float32 into every lane.
func SplatFloat(from Op) V { return Do(build.VBROADCASTSS, from) }

// SplatDouble reads one float64 into every pair of lanes.
func SplatDouble(from Op) V { return Do(build.VBROADCASTSD, from) }

// Float converts each lane to float32.
func Float(a Op) V { return Do(build.VCVTDQ2PS, a) }

// CompareFloats returns where a predicate holds of the float32 in a and b.
func CompareFloats(predicate Predicate, a, b Op) Mask {
	return Compare(withImmediate(build.VCMPPS, uint8(predicate)), a, b)
}

// WhereDoubles returns a vector that has all bits set where a predicate holds of the float64 in a and b.
func WhereDoubles(predicate Predicate, a, b Op) V {
	m := Compare(withImmediate(build.VCMPPD, uint8(predicate)), a, b)
	if !Wide() {
		return m.Register.(V)
	}
	result := New()
	build.VPMOVM2Q(m.Register, result)
	return result
}

func withImmediate(instruction func(...Op), immediate uint8) func(...Op) {
	return func(operands ...Op) { instruction(append([]Op{operand.U8(immediate)}, operands...)...) }
}

// RoundFloats rounds each float32 to the nearest whole number, with ties to even.
func RoundFloats(a V) V {
	result := New()
	if Wide() {
		build.VRNDSCALEPS(toNearestEven, a, result)
	} else {
		build.VROUNDPS(toNearestEven, a, result)
	}
	return result
}

// RoundDoubles is RoundFloats for float64.
func RoundDoubles(a V) V {
	result := New()
	if Wide() {
		build.VRNDSCALEPD(toNearestEven, a, result)
	} else {
		build.VROUNDPD(toNearestEven, a, result)
	}
	return result
}

// DoublesToFloats rounds each float64 to a float32, and returns a vector of half the width.
func DoublesToFloats(a V) V {
	half := NewHalf()
	if Wide() {
		build.VCVTPD2PS(a, half)
	} else {
		build.VCVTPD2PSY(a, half)
	}
	return half
}

// DoublesToInts rounds each float64 to the nearest int32, and returns a vector of half the width.
func DoublesToInts(a V) V {
	half := NewHalf()
	if Wide() {
		build.VCVTPD2DQ(a, half)
	} else {
		build.VCVTPD2DQY(a, half)
	}
	return half
}
