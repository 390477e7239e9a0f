// Package chunking chooses the chunks of an array, so that the codec has earlier planes to predict from,
// a map reads fast, and appending one step rewrites little.
package chunking

import "github.com/gridpress/gridpress"

const (
	// deepValues bounds a stack of small planes: as float32 it fits HDF5's default chunk cache.
	deepValues = 1 << 18
	// planeValues bounds a chunk of large planes, and so what a reader decodes beyond the map that it wants.
	planeValues = 1 << 20
	// blockValues is the codec's block.
	blockValues = 1 << 22
	// fewPlanes is how many large planes share a chunk, where they fit.
	fewPlanes = 4
	// appendValues is the most that a chunk gathers along an unlimited axis. Every append rewrites it.
	appendValues = 1 << 13
	// smallestGood is the size under which a chunk's own tables and index cost too much.
	smallestGood = 1 << 13
)

// Shape returns the chunk shape for an array. Unlimited is nil, or says for each axis whether it can grow.
func Shape(shape []int, unlimited []bool, level gridpress.Level) []int {
	limit := planeValues
	chunk, values, planeAxes := make([]int, len(shape)), 1, 0
	grows := func(axis int) bool { return axis < len(unlimited) && unlimited[axis] }
	for axis := len(shape) - 1; axis >= 0; axis-- {
		// A map lies on the last two axes, even where they are unlimited.
		onMap := len(shape) > 2 && axis >= len(shape)-2
		room := limit / values
		switch {
		case grows(axis) && !onMap:
			room = appendValues / values
		case planeAxes == 2 && level != gridpress.Max: // max trades the speed of one map for size
			limit = max(deepValues, min(limit, values*fewPlanes))
			room = limit / values
		}
		chunk[axis] = evenCut(shape[axis], room)
		if values *= chunk[axis]; chunk[axis] > 1 {
			planeAxes++
		}
	}
	return chunk
}

// evenCut returns the size of the fewest equal pieces, of at most room, that cover length. They pad the least.
func evenCut(length, room int) int {
	length, room = max(length, 1), max(room, 1)
	pieces := (length + room - 1) / room
	return (length + pieces - 1) / pieces
}

// Good reports whether chunks that an array already has are worth keeping.
func Good(chunk, shape []int) bool {
	values, used, whole := 1, 1, true
	for axis, n := range chunk {
		values *= n
		used *= min(n, shape[axis])
		whole = whole && n >= shape[axis]
	}
	return len(chunk) > 0 && values <= blockValues && 2*used > values && (used >= smallestGood || whole)
}
