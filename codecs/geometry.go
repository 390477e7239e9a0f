package codecs

import (
	"slices"

	"github.com/gridpress/gridpress/codecs/internal/field"
)

// stack returns a shape as planes of rows, without its axes of length 1 (docs/format.md, "Planes").
func stack(shape []int) field.Field {
	f := field.Field{Planes: 1, Rows: 1, Cols: 1}
	found := 0
	levels := 0 // the length of the third axis from the end
	for _, length := range slices.Backward(shape) {
		if length == 1 {
			continue
		}
		found++
		switch found {
		case 1:
			f.Cols = length
		case 2:
			f.Rows = length
		case 3:
			f.Planes = length
			levels = length
		default:
			f.Planes *= length
			f.Lag = levels
		}
	}
	return f
}

// flatten makes each plane a row, so that time runs down the columns.
func flatten(f field.Field) field.Field {
	return field.Field{Planes: 1, Rows: f.Planes, Cols: f.Rows * f.Cols}
}

// isSeries reports whether planes are so small that most of their points would lie on an edge.
func isSeries(f *field.Field) bool {
	const minCols, minRows, minPoints = 8, 4, 128
	return f.Planes > 1 && (f.Cols < minCols || f.Rows < minRows || f.Rows*f.Cols < minPoints)
}

// unstack returns a shape that stacks to f, in axes.
func unstack(f *field.Field, axes *[4]int) []int {
	levels := max(f.Lag, 1)
	*axes = [4]int{f.Planes / levels, levels, f.Rows, f.Cols}
	return axes[:]
}
