package codecs

import (
	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/wire"
)

// Training sets and some models store a grid's points in one long axis. This file finds the grid's rows again.

const (
	// minFlattened is the length of the shortest last axis that may be a flattened grid.
	minFlattened = 2048
	// A grid has at least this many columns and rows. Nearer points are alike in any smooth row.
	minGridCols, minGridRows = 16, 8
)

// stepChange returns how much a step along the row differs from the step lag before, as the mean of [ints.Log2] over
// that many places. Where lag is 0, it returns the size of the step itself.
func stepChange[W element.Word](words []W, lag, farthest, places int) int {
	sum := 0
	places = min(places, len(words)-farthest-1)
	for k := range places {
		i := farthest + 1 + ints.Spread(k, places, 1, len(words)-farthest-1)
		step := words[i] - words[i-1]
		if lag > 0 {
			step -= words[i-lag] - words[i-lag-1]
		}
		sum += ints.Log2Wide(uint64(ints.Zigzag(step)))
	}
	return sum / places
}

// findRowLength returns the candidate at which the words are rows of a grid, or their number where none is.
func findRowLength[W element.Word](words []W, candidates []int) int {
	const (
		glance, closerLook = 24, 256 // places
		// clearGain is how much better than any other distance the row above must predict, in 256ths of a bit.
		clearGain = 64
	)
	farthest := len(words) / minGridRows
	// A glance at each candidate leaves two for a closer look.
	type candidate struct{ cols, cost int }
	best := [2]candidate{}
	for _, cols := range candidates {
		if cols < minGridCols || cols > farthest {
			continue
		}
		next := candidate{cols, stepChange(words, cols, farthest, glance)}
		if best[0].cols == 0 || next.cost < best[0].cost {
			best = [2]candidate{next, best[0]}
		} else if best[1].cols == 0 || next.cost < best[1].cost {
			best[1] = next
		}
	}
	found := len(words)
	if best[0].cols == 0 {
		return found
	}
	lowest := min(stepChange(words, 0, farthest, closerLook), stepChange(words, minGridCols/2, farthest, closerLook))
	lowest -= clearGain
	for _, c := range best {
		if c.cols == 0 {
			continue
		}
		cost := stepChange(words, c.cols, farthest, closerLook)
		if cost < lowest {
			found, lowest = c.cols, cost
		}
	}
	return found
}

// findGrid returns the number of columns of the grids that the block's rows hold, or 0.
func (e *encoder[F, W]) findGrid(words []W, shape *field.Field) int {
	if shape.Cols < minFlattened {
		return 0
	}
	divisors := e.divisors[:0]
	for small := minGridRows; small*small <= shape.Cols; small++ {
		if shape.Cols%small == 0 {
			divisors = append(divisors, small, shape.Cols/small)
		}
	}
	e.divisors = divisors
	cols := findRowLength(words, divisors)
	if cols == len(words) {
		return 0
	}
	return cols
}

// reshaped returns the axes of a block each of whose rows becomes a plane with that many columns.
func reshaped(shape *field.Field, cols int, axes *[4]int) []int {
	*axes = [4]int{shape.Planes, shape.Rows, shape.Cols / cols, cols}
	return axes[:]
}

// readReshaped returns the axes of a block, and the rest of its payload, once a reshaping at its start is undone.
func readReshaped(axes []int, src []byte, room *[4]int) (newAxes []int, rest []byte, err error) {
	r := wire.NewReader(src)
	if r.Byte() != byReshaping {
		return axes, src, nil
	}
	shape := stack(axes)
	cols := r.Count(shape.Cols)
	if cols == 0 || shape.Cols%cols != 0 {
		r.Fail("the new rows do not divide the old")
		return nil, nil, r.Err()
	}
	return reshaped(&shape, cols, room), r.Rest(), nil
}
