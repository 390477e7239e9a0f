package codecs

import "github.com/gridpress/gridpress/codecs/internal/field"

// stack returns a shape as planes of rows, without its axes of length 1.
func stack(shape []int) field.Field {
	lengths, found := [3]int{1, 1, 1}, 0 // columns, rows, planes
	f := field.Field{Planes: 1}
	for axis := len(shape) - 1; axis >= 0; axis-- {
		switch length := shape[axis]; {
		case length == 1:
		case found < len(lengths):
			lengths[found] = length
			found++
		default:
			f.Lag = lengths[2]
			f.Planes *= length
		}
	}
	f.Cols, f.Rows, f.Planes = lengths[0], lengths[1], f.Planes*lengths[2]
	return f
}

// flatten makes each plane a row, so that time runs down the columns.
func flatten(f field.Field) field.Field {
	return field.Field{Planes: 1, Rows: f.Planes, Cols: f.Rows * f.Cols}
}

// isSeries reports whether planes are so small that most of their points would lie on an edge.
func isSeries(f *field.Field) bool {
	return f.Planes > 1 && (f.Cols < 8 || f.Rows < 4 || f.Rows*f.Cols < tinyPlane)
}

const tinyPlane = 128

// unstack returns a shape that stacks to f, in axes.
func unstack(f *field.Field, axes *[4]int) []int {
	levels := max(f.Lag, 1)
	*axes = [4]int{f.Planes / levels, levels, f.Rows, f.Cols}
	return axes[:]
}
