package codecs

import (
	"math"
	"slices"

	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/wire"
)

// Training sets and some models store a grid's points in one long axis. This file finds the grid's rows again.

const (
	// minFlattened is the length of the shortest last axis that may be a flattened grid.
	minFlattened = 2048
	// A grid has at least this many columns and rows.
	minGridCols, minGridRows = 16, 8
)

// nearby is the distance that a row's length must beat. Points this far apart in a smooth row are still alike.
const nearby = minGridCols / 2

// likeness is how much more like the point some distance before each point is than like the one nearby, in 256ths of a
// bit.
type likeness struct {
	values int
	steps  int // of their steps from the left
}

// measureLikeness compares that many places with the points lag before them.
func measureLikeness[W element.Word](words []W, lag, farthest, places int) (sum likeness) {
	// No place counts for more than this, since a hole differs from a value in far more bits than two values do.
	const limit = 2 << 8
	gain := func(toNearby, toLag W) int {
		bits := ints.Log2Wide(uint64(ints.Zigzag(toNearby))) - ints.Log2Wide(uint64(ints.Zigzag(toLag)))
		return max(-limit, min(bits, limit))
	}
	places = min(places, len(words)-farthest-1)
	telling := 1
	for k := range places {
		i := farthest + 1 + ints.Spread(k, places, 1, len(words)-farthest-1)
		toNearby := words[i] - words[i-nearby]
		toLag := words[i] - words[i-lag]
		if toNearby|toLag != 0 {
			telling++
		}
		sum.values += gain(toNearby, toLag)
		sum.steps += gain(toNearby-words[i-1]+words[i-1-nearby], toLag-words[i-1]+words[i-1-lag])
	}
	return likeness{sum.values / telling, sum.steps / telling}
}

// findRowLength returns the candidate at which the words are rows of a grid, or their number where none is.
func findRowLength[W element.Word](words []W, candidates []int) int {
	const (
		valuesPerPlace          = 256 // for a closer look; a glance takes a quarter of the places
		leastPlaces, mostPlaces = 192, 1024
		// clearGain is how much more alike the row above must be, in 256ths of a bit.
		clearGain = 40
	)
	places := min(max(len(words)/valuesPerPlace, leastPlaces), mostPlaces)
	farthest := len(words) / minGridRows
	// A glance at each candidate leaves a few for a closer look.
	type candidate struct{ cols, gain int }
	var room [4]candidate
	best := room[:0]
	for _, cols := range candidates {
		if cols < minGridCols || cols > farthest {
			continue
		}
		glance := measureLikeness(words, cols, farthest, places/4)
		best = append(best, candidate{cols, glance.values + glance.steps})
		slices.SortStableFunc(best, func(a, b candidate) int { return b.gain - a.gain })
		best = best[:min(len(best), len(room)-1)]
	}
	found := candidate{len(words), math.MinInt}
	for _, c := range best {
		look := measureLikeness(words, c.cols, farthest, places)
		gain := look.values + look.steps
		// Where rows lie far apart, only their steps are alike.
		isClear := gain > 2*clearGain || look.steps > clearGain
		if isClear && gain > found.gain {
			found = candidate{c.cols, gain}
		}
	}
	return found.cols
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
