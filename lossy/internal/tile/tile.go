// Package tile works on short runs of values as float64, which holds every value of every type but the largest 64-bit
// integers. A run stays in the first-level cache, so one pass of the data serves several steps. Values that are not
// finite stand for absent points. Sums go through eight lanes in every build, so they round the same everywhere.
package tile

//go:generate go run -C ../../../internal/asmgen ./lossy lossy/internal/tile

import (
	"math"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/simd"
)

// Size is the most values in a tile.
const Size = 1024

// largestWhole is the largest integer below which float64 holds them all.
const largestWhole = 1 << 53

// Widen converts data to dst. Integers that float64 might not hold become NaN.
func Widen(dst []float64, data []byte, t element.Type) {
	if t == element.Float32 {
		done := simd.Whole(len(dst))
		if done > 0 {
			widenVector(dst, element.View[float32](data)[:done])
		}
		dst, data = dst[done:], data[4*done:]
	}
	conversions[t].widen(dst, data)
}

// Map takes a value v to v * Scale + Offset, and then into the range from Low to High. NaN stays NaN.
type Map struct{ Scale, Offset, Low, High float64 }

// Linear returns a map with no limits.
func Linear(scale, offset float64) Map { return Map{scale, offset, math.Inf(-1), math.Inf(1)} }

// Identity changes no value but -0, to 0.
var Identity = Linear(1, 0)

// Narrow stores src, mapped by m, as the nearest values of type t.
func Narrow(data []byte, src []float64, t element.Type, m Map) {
	if t == element.Float32 {
		done := simd.Whole(len(src))
		if done > 0 {
			narrowVector(element.View[float32](data)[:done], src[:done], &m)
		}
		data, src = data[4*done:], src[done:]
	}
	conversions[t].narrow(data, src, m)
}

// Convert is Narrow from float32.
func Convert(data []byte, src []float32, t element.Type, m Map) {
	if t == element.Float32 {
		done := simd.Whole(len(src))
		if done > 0 {
			convertVector(element.View[float32](data)[:done], src[:done], &m)
		}
		data, src = data[4*done:], src[done:]
	}
	conversions[t].convert(data, src, m)
}

// conversions has the portable loops for each type.
var conversions = [...]struct {
	widen   func(dst []float64, data []byte)
	narrow  func(data []byte, src []float64, m Map)
	convert func(data []byte, src []float32, m Map)
}{
	element.Int8:    {widen[int8], narrowWhole[float64, int8], narrowWhole[float32, int8]},
	element.Uint8:   {widen[uint8], narrowWhole[float64, uint8], narrowWhole[float32, uint8]},
	element.Int16:   {widen[int16], narrowWhole[float64, int16], narrowWhole[float32, int16]},
	element.Uint16:  {widen[uint16], narrowWhole[float64, uint16], narrowWhole[float32, uint16]},
	element.Int32:   {widen[int32], narrowWhole[float64, int32], narrowWhole[float32, int32]},
	element.Uint32:  {widen[uint32], narrowWhole[float64, uint32], narrowWhole[float32, uint32]},
	element.Int64:   {widenLong[int64], narrowWhole[float64, int64], narrowWhole[float32, int64]},
	element.Uint64:  {widenLong[uint64], narrowWhole[float64, uint64], narrowWhole[float32, uint64]},
	element.Float32: {widen[float32], narrowFloat[float64, float32], narrowFloat[float32, float32]},
	element.Float64: {copyFloats, narrowFloat[float64, float64], narrowFloat[float32, float64]},
}

type float interface{ float32 | float64 }

func copyFloats(dst []float64, data []byte) { copy(element.AsBytes(dst), data) }

func widen[T element.Number](dst []float64, data []byte) {
	for i, v := range element.View[T](data)[:len(dst)] {
		dst[i] = float64(v)
	}
}

func widenLong[T int64 | uint64](dst []float64, data []byte) {
	for i, v := range element.View[T](data)[:len(dst)] {
		dst[i] = float64(v)
		if math.Abs(dst[i]) >= largestWhole {
			dst[i] = math.NaN()
		}
	}
}

func (m *Map) apply(v float64) float64 {
	return lower(m.High, higher(m.Low, float64(v*m.Scale)+m.Offset))
}

func narrowFloat[F, T float](data []byte, src []F, m Map) {
	dst := element.View[T](data)[:len(src)]
	for i, v := range src {
		dst[i] = T(m.apply(float64(v)))
	}
}

// narrowWhole rounds to the nearest integer that both T and float64 hold. NaN becomes the lowest.
func narrowWhole[F float, T element.Number](data []byte, src []F, m Map) {
	t, dst := element.TypeOf[T](), element.View[T](data)[:len(src)]
	low, high := 0.0, math.Ldexp(1, 8*t.Size())
	if t.IsSigned() {
		low, high = max(-high/2, 1-largestWhole), high/2
	}
	high = min(high, largestWhole) - 1
	for i, v := range src {
		dst[i] = T(math.RoundToEven(lower(higher(m.apply(float64(v)), low), high)))
	}
}

// lower and higher return b where either is NaN, as the vector instructions do.
func lower(a, b float64) float64 {
	if a < b {
		return a
	}
	return b
}

func higher(a, b float64) float64 {
	if a > b {
		return a
	}
	return b
}

// Round stores in dst the nearest point to each of x on the grid origin + k * step.
func Round(dst, x []float64, origin, step float64) {
	dst = dst[:len(x)]
	done := simd.Whole(len(x))
	if done > 0 {
		roundVector(dst, x[:done], origin, step)
	}
	for i := done; i < len(x); i++ {
		dst[i] = float64(math.RoundToEven((x[i]-origin)/step)*step) + origin
	}
}

// Blank makes the points that have that value absent.
func Blank(x []float64, value float64) {
	done := simd.Whole(len(x))
	if done > 0 {
		blankVector(x[:done], value)
	}
	for i := done; i < len(x); i++ {
		if x[i] == value {
			x[i] = math.NaN()
		}
	}
}

func present(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// CopyAbsent copies from src to dst the elements at which x is absent, and reports whether dst had them all before.
// With dry set, it changes nothing.
func CopyAbsent(dst, src []byte, x []float64, dry bool) bool {
	switch len(src) / len(x) {
	case 1:
		return copyAbsent[uint8](dst, src, x, dry)
	case 2:
		return copyAbsent[uint16](dst, src, x, dry)
	case 4:
		return copyAbsent[uint32](dst, src, x, dry)
	}
	return copyAbsent[uint64](dst, src, x, dry)
}

func copyAbsent[T element.Word](dst, src []byte, x []float64, dry bool) bool {
	to, from := element.View[T](dst)[:len(x)], element.View[T](src)[:len(x)]
	var differences T
	for i, v := range x {
		if !present(v) {
			differences |= to[i] ^ from[i]
			if !dry {
				to[i] = from[i]
			}
		}
	}
	return differences == 0
}
