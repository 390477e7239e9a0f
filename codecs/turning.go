package codecs

import (
	"math/bits"
	"slices"

	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
)

// needsTurning reports whether the last axis is what planes usually are: a few components, such as a cell's corners, or
// times or levels that were each packed on a lattice of their own.
func needsTurning[W element.Word](words []W, t element.Type, shape *field.Field) bool {
	const components, points = 4, 64
	cols := shape.Cols
	if cols <= components && shape.Rows >= 16*components {
		return true
	}
	if !t.IsFloat() || len(words) < 8*points || len(words) < 16*cols {
		return false
	}
	// Neighbours on one binary lattice agree in their low bits: nearly all do, not only some by the way they round.
	across, down := make([]int, 0, points), make([]int, 0, points)
	for k := range points {
		i := cols + ints.Spread(k, points, 1, len(words)-cols)
		if left, up := uint64(words[i]^words[i-1]), uint64(words[i]^words[i-cols]); left != 0 && up != 0 {
			across, down = append(across, bits.TrailingZeros64(left)), append(down, bits.TrailingZeros64(up))
		}
	}
	slices.Sort(across)
	slices.Sort(down)
	return len(down) >= points/4 && down[len(down)/5] >= across[len(across)/5]+3
}

// turned returns the shape with its last axis first.
func turned(shape *field.Field) field.Field {
	return stack([]int{shape.Cols, shape.Planes, shape.Rows})
}

// transpose copies rows of cols words to columns, in strips that stay in cache.
func transpose[W element.Word](to, from []W, cols int) {
	const strip = 16
	rows := len(from) / cols
	for first := 0; first < rows; first += strip {
		for col := range cols {
			out, at := to[col*rows+first:][:min(strip, rows-first)], first*cols+col
			for i := range out {
				out[i], at = from[at], at+cols
			}
		}
	}
}
