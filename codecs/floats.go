package codecs

import (
	"math/bits"

	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/codecs/internal/mapping/floatbits"
	"github.com/gridpress/gridpress/codecs/internal/mapping/lattice"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
)

// mapLattice returns the first lattice's unit, or 0 where there is none, and the place of a common stray or -1.
func (e *encoder[F, W]) mapLattice() (unit float64, stray int) {
	values := element.View[F](element.AsBytes(e.words))
	if !e.lattice.Quantise(e.values, values, e.field.Holes, e.shape.Rows*e.shape.Cols, e.shape.Cols) {
		return 0, -1
	}
	stray = -1
	if missed, strays := e.lattice.Missed(); strays > 32 && len(e.survey.specials) < maxSpecials {
		middle, same := int(missed[len(missed)/2]), 0
		for _, i := range missed {
			if e.words[i] == e.words[middle] {
				same++
			}
		}
		if same > strays/2 {
			stray = middle
		}
	}
	e.top, e.mapping = e.lattice.Top(), e.lattice.Append(e.mapping)
	e.steps = setSteps(&e.field, e.lattice.Lattices(), e.steps)
	if stray < 0 && len(e.lattice.Lattices()) == 1 {
		stray = e.farthest(0, int64(e.top))
	}
	return e.lattice.Lattices()[0].Unit(), stray
}

// setSteps gives f its planes' units where they have lattices of their own, and returns the buffer.
func setSteps(f *field.Field, lattices []lattice.Lattice, buffer []float32) []float32 {
	if len(lattices) == f.Planes && f.Planes > 1 {
		buffer = buffer[:0]
		for i := range lattices {
			buffer = append(buffer, float32(max(1e-30, min(lattices[i].Unit(), 1e30))))
		}
		f.Steps = buffer
	}
	return buffer
}

// mantissaBits returns those in the upper 32 bits of a float.
func mantissaBits(t element.Type) uint32 {
	if t == element.Float64 {
		return 20
	}
	return 23
}

// mapFloatBits returns the place of a stray or -1.
func (e *encoder[F, W]) mapFloatBits() (stray int) {
	words, holes := element.View[uint32](element.AsBytes(e.words)), e.field.Holes
	if e.t == element.Float64 {
		e.narrow = element.Resize(e.narrow, len(e.words))
		words, e.mapping = e.narrow, e.floatBits.Halve(e.mapping, e.narrow, element.View[uint64](element.AsBytes(e.words)), &e.field)
	}
	var room [floatbits.MaxSquares]floatbits.Square
	squares, typical, used := e.drawSquares(room[:0], words), uint32(0), uint32(1)<<mantissaBits(e.t)
	for _, square := range squares {
		typical, used = square.Words[0], used|square.Words[0]
	}
	for i := 0; i < len(words) && used&1 == 0; i++ {
		if holes == nil || holes[i] == 0 {
			used |= words[i]
		}
	}
	scheme := floatbits.Choose(squares, mantissaBits(e.t), uint32(bits.TrailingZeros32(used)), e.tactics().floatLimits)
	low, high, ok := e.floatBits.Split(scheme, &e.field, words, typical)
	if !ok {
		scheme.Shift++
		low, high, _ = e.floatBits.Split(scheme, &e.field, words, typical)
	}
	e.top, e.mapping = high-low, e.floatBits.Append(e.mapping)
	return e.farthest(int64(low), int64(high))
}

// drawSquares samples points whose neighbours are no holes.
func (e *encoder[F, W]) drawSquares(squares []floatbits.Square, words []uint32) []floatbits.Square {
	up, plane, holes := e.field.Cols, e.field.Rows*e.field.Cols, e.field.Holes
	if up == len(words) {
		up = 1
	}
	n, wanted := len(words)-up-1, min(cap(squares), len(words)/16+8)
	for count := min(wanted, n); count > 0; count *= 8 {
		squares = squares[:0]
		for k := 0; k < count && len(squares) < cap(squares); k++ {
			i := up + 1 + ints.Spread(k, count, 1, n)
			if holes == nil || holes[i]|holes[i-1]|holes[i-up]|holes[i-up-1] == 0 {
				square := floatbits.Square{Words: [4]uint32{words[i], words[i-1], words[i-up], words[i-up-1]}}
				square.Unchanged = i >= plane && words[i] == words[i-plane]
				squares = append(squares, square)
			}
		}
		if len(squares) > wanted/8 || 8*count > n {
			break
		}
	}
	return squares
}
