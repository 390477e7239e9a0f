package codecs

import (
	"math/bits"
	"slices"

	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
)

// needsTransposing reports whether the last axis is what planes usually are: a few components, such as a cell's
// corners, or times or levels that were each packed on a lattice of their own.
func needsTransposing[W element.Word](words []W, t element.Type, shape *field.Field) bool {
	const maxComponents, minRows = 4, 64
	if shape.Cols <= maxComponents && shape.Rows >= minRows {
		return true
	}
	return t.IsFloat() && columnsShareLattices(words, shape.Cols)
}

// columnsShareLattices reports whether neighbours in a column agree in more low bits than neighbours in a row. On one
// binary lattice nearly all neighbours agree, and not only some by the way they round, so a low quantile is compared.
func columnsShareLattices[W element.Word](words []W, cols int) bool {
	const (
		points    = 64
		minRows   = 16
		quantile  = 5 // the lowest fifth
		clearLead = 3 // bits
	)
	if len(words) < 8*points || len(words) < minRows*cols {
		return false
	}
	across := make([]int, 0, points)
	down := make([]int, 0, points)
	for k := range points {
		i := cols + ints.Spread(k, points, 1, len(words)-cols)
		left := uint64(words[i] ^ words[i-1])
		up := uint64(words[i] ^ words[i-cols])
		if left != 0 && up != 0 {
			across = append(across, bits.TrailingZeros64(left))
			down = append(down, bits.TrailingZeros64(up))
		}
	}
	if len(down) < points/4 {
		return false
	}
	slices.Sort(across)
	slices.Sort(down)
	return down[len(down)/quantile] >= across[len(across)/quantile]+clearLead
}

// transposed returns the shape with its last axis first.
func transposed(shape *field.Field) field.Field {
	return stack([]int{shape.Cols, shape.Planes, shape.Rows})
}

// transpose copies rows of cols words to columns, in strips that stay in cache.
func transpose[W element.Word](to, from []W, cols int) {
	const strip = 16
	rows := len(from) / cols
	for first := 0; first < rows; first += strip {
		for col := range cols {
			out := to[col*rows+first:][:min(strip, rows-first)]
			at := first*cols + col
			for i := range out {
				out[i], at = from[at], at+cols
			}
		}
	}
}
