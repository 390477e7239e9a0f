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
	chunk := make([]int, len(shape))
	values := 1    // in the axes chosen so far
	planeAxes := 0 // how many of those are longer than 1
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
		values *= chunk[axis]
		if chunk[axis] > 1 {
			planeAxes++
		}
	}
	return chunk
}

// evenCut returns the size of the fewest equal pieces, of at most room, that cover length. They pad the least.
func evenCut(length, room int) int {
	length = max(length, 1)
	room = max(room, 1)
	pieces := (length + room - 1) / room
	return (length + pieces - 1) / pieces
}

// Good reports whether chunks that an array already has are worth keeping.
func Good(chunk, shape []int) bool {
	if len(chunk) == 0 {
		return false
	}
	values := 1
	used := 1 // the values that are not padding, in the first chunk
	coversArray := true
	for axis, length := range chunk {
		values *= length
		used *= min(length, shape[axis])
		coversArray = coversArray && length >= shape[axis]
	}
	mostlyUsed := 2*used > values
	return values <= blockValues && mostlyUsed && (used >= smallestGood || coversArray)
}
