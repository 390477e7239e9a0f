package codecs

import (
	"math/bits"

	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/codecs/internal/mapping/floatbits"
	"github.com/gridpress/gridpress/codecs/internal/mapping/lattice"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
)

// mapLattice returns the first lattice's unit, or 0 where there is none, and the place of a common outlier or -1.
func (e *encoder[F, W]) mapLattice() (unit float64, outlier int) {
	values := element.View[F](element.AsBytes(e.words))
	if !e.lattice.Quantize(e.values, values, e.field.Holes, e.shape.Rows*e.shape.Cols, e.shape.Cols) {
		return 0, -1
	}
	outlier = e.commonOutlier()
	e.top = e.lattice.Top()
	e.mapping = e.lattice.Append(e.mapping)
	e.steps = setSteps(&e.field, e.lattice.Lattices(), e.steps)
	if outlier < 0 && len(e.lattice.Lattices()) == 1 {
		outlier = e.farthest(0, int64(e.top))
	}
	return e.lattice.Lattices()[0].Unit(), outlier
}

// commonOutlier returns the place of a word that makes up most of the lattice's outliers, and so deserves a mask, or
// -1.
func (e *encoder[F, W]) commonOutlier() int {
	const fewOutliers = 32 // patches cost less than a mask up to here
	missed, outliers := e.lattice.Missed()
	if outliers <= fewOutliers || len(e.survey.specials) == maxSpecials {
		return -1
	}
	middle := int(missed[len(missed)/2])
	same := 0
	for _, i := range missed {
		if e.words[i] == e.words[middle] {
			same++
		}
	}
	if same <= outliers/2 {
		return -1
	}
	return middle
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

// mantissaBits returns how many of a float's upper 32 bits belong to its mantissa.
func mantissaBits(t element.Type) uint32 {
	if t == element.Float64 {
		return 20
	}
	return 23
}

// mapFloatBits splits floats into integers and raw low bits. It returns the place of an outlier, or -1.
func (e *encoder[F, W]) mapFloatBits() (outlier int) {
	data := element.AsBytes(e.words)
	words := element.View[uint32](data)
	if e.t == element.Float64 {
		e.narrow = element.Resize(e.narrow, len(e.words))
		e.mapping = e.floatBits.Halve(e.mapping, e.narrow, element.View[uint64](data), &e.field)
		words = e.narrow
	}
	var room [floatbits.MaxSquares]floatbits.Square
	squares := e.drawSquares(room[:0], words)
	typical := uint32(0)
	if len(squares) > 0 {
		typical = squares[len(squares)-1].Words[0]
	}
	zeros := e.commonLowZeros(words, squares)
	scheme := floatbits.Choose(squares, mantissaBits(e.t), zeros, e.policy().floatLimits)
	low, high, fits := e.floatBits.Split(scheme, &e.field, words, typical)
	if !fits {
		scheme.Shift++
		low, high, _ = e.floatBits.Split(scheme, &e.field, words, typical)
	}
	e.top = high - low
	e.mapping = e.floatBits.Append(e.mapping)
	return e.farthest(int64(low), int64(high))
}

// commonLowZeros returns how many low mantissa bits are 0 in every word that is not a hole. For most data the sample
// shows at once that there are none.
func (e *encoder[F, W]) commonLowZeros(words []uint32, sample []floatbits.Square) uint32 {
	used := uint32(1) << mantissaBits(e.t)
	for _, square := range sample {
		used |= square.Words[0]
	}
	for i := 0; i < len(words) && used&1 == 0; i++ {
		if e.field.Holes == nil || e.field.Holes[i] == 0 {
			used |= words[i]
		}
	}
	return uint32(bits.TrailingZeros32(used))
}

// drawSquares samples points whose neighbours are not holes. Where most points are holes, it looks at ever more.
func (e *encoder[F, W]) drawSquares(squares []floatbits.Square, words []uint32) []floatbits.Square {
	up := e.field.Cols
	plane := e.field.Rows * e.field.Cols
	holes := e.field.Holes
	if up == len(words) {
		up = 1
	}
	n := len(words) - up - 1
	wanted := min(cap(squares), len(words)/16+8)
	for count := min(wanted, n); count > 0; count *= 8 {
		squares = squares[:0]
		share := n / count
		for k := 0; k < count && len(squares) < cap(squares); k++ {
			i := up + 1 + k*share + ints.Scatter(k+1, share)
			if holes == nil || holes[i] == 0 && holes[i-1]|holes[i-up]|holes[i-up-1] == 0 {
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
