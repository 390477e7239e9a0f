// Package lattice finds the integers behind floats that were packed once, as in GRIB or with a scale_factor.
//
// It guesses a formula from a sample, then proves every value by running the decoder's own arithmetic. What the formula
// misses is patched. Where it misses often, because the producer rounded another way, the patches go into a table with
// an entry for each integer, so that each distinct value is paid for once.
package lattice

//go:generate go run -C ../../../../internal/asmgen ./codecs codecs/internal/mapping/lattice

import (
	"math"
	"unsafe"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/simd"
)

// Float is a type that has lattices.
type Float interface{ float32 | float64 }

// Lattice gives integer k the value ((k + First) * Step + Offset) * Scale. Where Divide is set, the sum is divided by
// Scale instead. Each operation is in float64 and is rounded (docs/format.md, "Mappings").
type Lattice struct {
	Step, Offset, Scale float64
	First               int32
	Divide              bool
}

// Value returns k's value before it is rounded to the array's type.
func (l *Lattice) Value(k int32) float64 {
	return formula(k+l.First, l.Step, l.Offset, l.Scale, l.Divide)
}

func formula(k int32, step, offset, scale float64, divide bool) float64 {
	sum := float64(float64(k)*step) + offset
	if divide {
		return sum / scale
	}
	return sum * scale
}

// Unit returns the distance between neighbouring values.
func (l *Lattice) Unit() float64 {
	if l.Divide {
		return l.Step / l.Scale
	}
	return l.Step * l.Scale
}

// inverse returns a and b such that value * a + b is about k.
func (l *Lattice) inverse() (a, b float64) { return 1 / l.Unit(), -l.Offset / l.Step }

// unplaced is the integer of a value that is too large, or no number.
const unplaced = math.MinInt32

func nearest(value, a, b float64) int32 {
	k := math.RoundToEven(float64(value*a) + b)
	if math.Abs(k) < 1<<31 {
		return int32(k)
	}
	return unplaced
}

// quantize sets out to each value's nearest integer, where l.First is 0.
func quantize[F Float](out []int32, values []F, l *Lattice) {
	a, b := l.inverse()
	n := simd.Whole(len(out))
	data := element.AsBytes(values[:n])
	if n > 0 && unsafe.Sizeof(values[0]) == 4 {
		quantiseVector4(out[:n], data, a, b)
	} else if n > 0 {
		quantiseVector8(out[:n], data, a, b)
	}
	for i := n; i < len(out); i++ {
		out[i] = nearest(float64(values[i]), a, b)
	}
}

// isSingle reports whether float32 arithmetic gives the same values, for integers that it holds exactly. The product is
// then exact, and rounding the sum to float64 first changes nothing.
func (l *Lattice) isSingle() bool {
	stepIsPowerOfTwo := l.Step == power(exponent(l.Step))
	stepIsModerate := l.Step > 0x1p-100 && l.Step < 0x1p100
	offsetIsSingle := math.Abs(l.Offset) < 0x1p126 && float64(float32(l.Offset)) == l.Offset
	return l.Scale == 1 && stepIsPowerOfTwo && stepIsModerate && offsetIsSingle
}

// rebuild sets out to each integer's value. For float32 the two may share their memory.
func rebuild[F Float](out []F, integers []int32, l *Lattice) {
	n := simd.Whole(len(out))
	if n > 0 && unsafe.Sizeof(out[0]) == 4 && l.isSingle() {
		var done int
		data := element.AsBytes(out[:n])
		rebuildSingleVector(&done, data, integers[:n], uint32(l.First), float32(l.Step), float32(l.Offset))
		out, integers = out[done:], integers[done:]
		n = simd.Whole(len(out))
	}
	data := element.AsBytes(out[:n])
	if n > 0 && unsafe.Sizeof(out[0]) == 4 {
		rebuildVector4(data, integers[:n], l)
	} else if n > 0 {
		rebuildVector8(data, integers[:n], l)
	}
	out = out[n:]
	// Copies of the lattice's fields can stay in registers.
	step := l.Step
	offset := l.Offset
	scale := l.Scale
	first := l.First
	divide := l.Divide
	for i, k := range integers[n:][:len(out)] {
		out[i] = F(formula(k+first, step, offset, scale, divide))
	}
}

// plain is what the first lattice of a block is written against.
var plain = Lattice{Step: 1, Scale: 1}

// sound rules out every way to a NaN, whose bits would differ between processors.
func (l *Lattice) sound() bool {
	const limit = 1e250
	return l.Step > 1/limit && l.Step < limit && l.Scale > 1e-30 && l.Scale < 1e30 && math.Abs(l.Offset) < limit
}
