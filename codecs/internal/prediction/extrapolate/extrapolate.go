// Package extrapolate predicts all 32 or 64 bits of values that a formula made, such as 2-D coordinates and times
// (docs/format.md, "Extrapolated").
//
// Such values are smooth down to their rounding. A polynomial through the values above a point guesses it, in floating
// point, so that a change of exponent does no harm. What the guess misses is smooth along the row, and integer
// differences remove that too.
package extrapolate

//go:generate go run -C ../../../../internal/asmgen ./codecs codecs/internal/prediction/extrapolate

import (
	"iter"
	"math"
	"unsafe"

	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/exact"
	"github.com/gridpress/gridpress/internal/simd"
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

// kernelValues is how many values a kernel takes at once.
const kernelValues = 4

// guess returns the guess at word i, which is a float of type F. Differences from the nearest value above are exact, so
// the large weights round little.
func guess[F Float, W element.Word](words []W, i, cols, order int) W {
	values := element.View[F](element.AsBytes(words))
	nearest := float64(values[i-cols])
	sum := 0.0
	for back := 2; back <= order; back++ {
		sum += exact.Mul(weights[order][back], float64(values[i-back*cols])-nearest)
	}
	value := nearest + sum
	switch {
	case math.IsNaN(value): // Processors would not agree on its bits.
		return words[i-cols]
	case unsafe.Sizeof(F(0)) == 4:
		return W(math.Float32bits(float32(value)))
	}
	return W(math.Float64bits(value))
}

// kernel combines words with the guesses from the rows above them.
type kernel func(out, words, above []byte, rowBytes int, weights []float64)

// runKernel gives as much of a stretch as it can to the kernel for the words' size, and returns where that ends.
func runKernel[W element.Word](single, double kernel, out, words []W, s stretch, cols int) (end int) {
	if simd.Active == simd.Portable || cols < kernelValues {
		return s.start
	}
	size := int(unsafe.Sizeof(W(0)))
	run := double
	if size == 4 {
		run = single
	}
	end = s.start + (s.end-s.start)&^(kernelValues-1)
	data := element.AsBytes(words)
	run(element.AsBytes(out[s.start:end]), data[s.start*size:], data[(s.start-cols)*size:], cols*size,
		weights[s.Up][2:s.Up+1])
	return end
}

// subtract fills a stretch of residuals with what the predictions miss of words.
func subtract[F Float, W element.Word](residuals, words []W, key element.Keys[W], s stretch, cols int) {
	part := residuals[s.start:s.end]
	if s.Up == 0 {
		for i, word := range words[s.start:s.end] {
			part[i] = key.Of(word)
		}
	} else {
		for i := runKernel(subtractVector4, subtractVector8, residuals, words, s, cols); i < s.end; i++ {
			residuals[i] = key.Of(words[i]) - key.Of(guess[F](words, i, cols, s.Up))
		}
	}
	differentiate(part, s.Left)
}

// differentiate replaces the values by their differences, that many times. It does two in a pass where it can.
func differentiate[W element.Word](values []W, times int) {
	for ; times >= 2; times -= 2 {
		var before, stepBefore W
		for i, value := range values {
			step := value - before
			values[i] = step - stepBefore
			before, stepBefore = value, step
		}
	}
	if times == 1 {
		var before W
		for i, value := range values {
			values[i] = value - before
			before = value
		}
	}
}

// restore undoes subtract, in place.
func restore[F Float, W element.Word](words []W, key element.Keys[W], s stretch, cols int) {
	part := words[s.start:s.end]
	accumulate(part, s.Left)
	if s.Up == 0 {
		for i, value := range part {
			part[i] = key.Word(value)
		}
		return
	}
	for i := runKernel(restoreVector4, restoreVector8, words, words, s, cols); i < s.end; i++ {
		words[i] = key.Word(key.Of(guess[F](words, i, cols, s.Up)) + words[i])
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
