// Package extrapolate predicts all 32 or 64 bits of values that a formula made, such as 2-D coordinates and times
// (docs/format.md, "Extrapolated").
//
// Such values are smooth down to their rounding. A polynomial through the values above a point guesses it, in floating
// point, so that a change of exponent does no harm. What the guess misses is smooth along the row, and integer
// differences remove that too.
package extrapolate

import (
	"iter"
	"math"

	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/exact"
)

// MaxOrder bounds both orders. Each further one doubles the rounding noise.
const MaxOrder = 8

// Float is a type that is extrapolated in floating point.
type Float interface{ float32 | float64 }

// Orders says how values are predicted.
type Orders struct {
	Up   int // how many rows above the polynomial goes through; 0 for integers
	Left int // how many times differences are taken along the row
}

// stretch is some rows that are predicted alike. A plane's first rows have too few above them, and make up for that
// along the row.
type stretch struct {
	Orders
	start, end int // values
}

func (o Orders) stretches(shape *field.Field) iter.Seq[stretch] {
	return func(yield func(stretch) bool) {
		if o.Up == 0 {
			yield(stretch{o, 0, shape.Len()})
			return
		}
		size := shape.Rows * shape.Cols
		for plane := 0; plane < shape.Len(); plane += size {
			for row := range min(o.Up+1, shape.Rows) {
				start := plane + row*shape.Cols
				s := stretch{Orders{row, o.Left + o.Up - row}, start, start + shape.Cols}
				if row == o.Up {
					s.end = plane + size
				}
				if !yield(s) {
					return
				}
			}
		}
	}
}

// weights has, for each order, the weight of the value that many rows above: binomial coefficients with alternating
// signs.
var weights = func() (table [MaxOrder + 1][MaxOrder + 1]float64) {
	for order := range table {
		table[order][0] = -1
		for back := 1; back <= order; back++ {
			table[order][back] = -table[order][back-1] * float64(order-back+1) / float64(back)
		}
	}
	return table
}()

// piece is how many guesses are made at once.
const piece = 512

// guesser guesses floats of type F, whose bits are W.
type guesser[F Float, W element.Word] struct {
	sums    [piece]float64
	guesses [piece]F
}

// guess returns the guesses for n values from start on, which are in one row. Differences from the nearest value above
// are exact, so the large weights round little.
func (g *guesser[F, W]) guess(words []W, start, n, cols, order int) []W {
	values := element.View[F](element.AsBytes(words))
	nearest := values[start-cols:][:n]
	sums := g.sums[:n]
	clear(sums)
	for back := 2; back <= order; back++ {
		weight := weights[order][back]
		for i, value := range values[start-back*cols:][:n] {
			sums[i] += exact.Mul(weight, float64(value)-float64(nearest[i]))
		}
	}
	guesses := g.guesses[:n]
	guessedWords := element.View[W](element.AsBytes(guesses))
	for i, value := range nearest {
		guess := float64(value) + sums[i]
		guesses[i] = F(guess)
		if math.IsNaN(guess) { // Processors would not agree on its bits.
			guessedWords[i] = words[start-cols+i]
		}
	}
	return guessedWords
}

// pieces gives the start and length of each piece of a stretch. No piece goes past the end of a row.
func (s stretch) pieces(cols int) iter.Seq2[int, int] {
	return func(yield func(start, n int) bool) {
		for row := s.start; row < s.end; row += cols {
			for col := 0; col < cols; col += piece {
				if !yield(row+col, min(piece, cols-col)) {
					return
				}
			}
		}
	}
}

// subtract fills residuals with what the predictions miss of words.
func (g *guesser[F, W]) subtract(residuals, words []W, t element.Type, shape *field.Field, o Orders) {
	key := element.KeysOf[W](t)
	for s := range o.stretches(shape) {
		part := residuals[s.start:s.end]
		for i, word := range words[s.start:s.end] {
			part[i] = key.Of(word)
		}
		if s.Up > 0 {
			for start, n := range s.pieces(shape.Cols) {
				misses := residuals[start:][:n]
				for i, guess := range g.guess(words, start, n, shape.Cols, s.Up)[:n] {
					misses[i] -= key.Of(guess)
				}
			}
		}
		for range s.Left {
			var before W
			for i, value := range part {
				part[i] = value - before
				before = value
			}
		}
	}
}

// restore undoes subtract, in place.
func (g *guesser[F, W]) restore(words []W, t element.Type, shape *field.Field, o Orders) {
	key := element.KeysOf[W](t)
	for s := range o.stretches(shape) {
		part := words[s.start:s.end]
		accumulate(part, s.Left)
		if s.Up == 0 {
			for i, value := range part {
				part[i] = key.Word(value)
			}
			continue
		}
		for start, n := range s.pieces(shape.Cols) {
			misses := words[start:][:n]
			for i, guess := range g.guess(words, start, n, shape.Cols, s.Up)[:n] {
				misses[i] = key.Word(key.Of(guess) + misses[i])
			}
		}
	}
}

// accumulate replaces the values by their running sums, that many times. It does two in a pass where it can.
func accumulate[W element.Word](values []W, times int) {
	for ; times >= 2; times -= 2 {
		var first, second W
		for i, value := range values {
			first += value
			second += first
			values[i] = second
		}
	}
	if times == 1 {
		var sum W
		for i, value := range values {
			sum += value
			values[i] = sum
		}
	}
}
