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
	const strip = 8
	rows := len(from) / cols
	whole := rows - rows%strip
	for first := 0; first < whole; first += strip {
		// Views of the same length let the loop index all rows without a check.
		row := func(i int) []W { return from[(first+i)*cols:][:cols] }
		r0, r1, r2, r3, r4, r5, r6, r7 := row(0), row(1), row(2), row(3), row(4), row(5), row(6), row(7)
		at := first
		for col := range r0 {
			out := (*[strip]W)(to[at : at+strip])
			out[0], out[1], out[2], out[3] = r0[col], r1[col], r2[col], r3[col]
			out[4], out[5], out[6], out[7] = r4[col], r5[col], r6[col], r7[col]
			at += rows
		}
	}
	for row := whole; row < rows; row++ {
		for col, word := range from[row*cols:][:cols] {
			to[col*rows+row] = word
		}
	}
}
