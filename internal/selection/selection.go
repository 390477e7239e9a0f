// Package selection places the chunks of an array into the part of it that a reader has asked for.
//
// A [Selection] picks positions along each axis, and its result is the C-ordered array of all their combinations.
// A chunk that the result holds whole and in one piece can be decoded in place ([Selection.Run]). Of any other, the
// selected values are copied ([Selection.Copy]).
package selection

import (
	"sort"
	"unsafe"
)

// Axis is the positions picked along one axis. They never decrease.
type Axis struct {
	Count       int
	Start, Step int   // the first position, and the distance to the next, which is at least 1
	Listed      []int // if not nil, the positions themselves
}

func (a Axis) position(index int) int {
	if a.Listed != nil {
		return a.Listed[index]
	}
	return a.Start + index*a.Step
}

// part is the indices of an axis whose positions lie in one chunk.
type part struct {
	first, end int
	adjacent   bool // whether their positions are known to follow each other without a gap
}

func (a Axis) within(origin, length int) part {
	firstFrom := func(position int) int {
		return sort.Search(a.Count, func(index int) bool { return a.position(index) >= position })
	}
	p := part{first: firstFrom(origin), end: firstFrom(origin + length)}
	p.adjacent = p.end-p.first == 1 || (a.Listed == nil && a.Step == 1)
	return p
}

// Selection has an Axis for each axis of an array, which has at least one.
type Selection []Axis

// Len is the number of values in the result.
func (s Selection) Len() int {
	count := 1
	for _, axis := range s {
		count *= axis.Count
	}
	return count
}

// Chunk is where a chunk lies in its array.
type Chunk struct {
	Origin, Shape []int
}

// Run reports whether all of a chunk's values follow each other in the result, and gives the index of the first.
func (s Selection) Run(chunk Chunk) (start int, ok bool) {
	spansRows := false
	for i, axis := range s {
		length := chunk.Shape[i]
		p := axis.within(chunk.Origin[i], length)
		if !p.adjacent || p.end-p.first != length || (spansRows && axis.Count != length) {
			return 0, false
		}
		spansRows = spansRows || length > 1
		start = start*axis.Count + p.first
	}
	return start, true
}

// Copy copies the selected values of a chunk to their places in the result. A value has 1, 2, 4 or 8 bytes.
func (s Selection) Copy(result, values []byte, chunk Chunk, width int) {
	switch width {
	case 1:
		copyValues(s, result, values, chunk)
	case 2:
		copyValues(s, view[uint16](result), view[uint16](values), chunk)
	case 4:
		copyValues(s, view[uint32](result), view[uint32](values), chunk)
	default:
		copyValues(s, view[uint64](result), view[uint64](values), chunk)
	}
}

func view[T any](bytes []byte) []T {
	var value T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(bytes))), len(bytes)/int(unsafe.Sizeof(value)))
}

// copier holds what stays the same while one chunk is copied.
type copier[T any] struct {
	selection      Selection
	chunk          Chunk
	parts          []part
	result, values []T
}

func copyValues[T any](s Selection, result, values []T, chunk Chunk) {
	c := copier[T]{s, chunk, make([]part, len(s)), result, values}
	for i, axis := range s {
		c.parts[i] = axis.within(chunk.Origin[i], chunk.Shape[i])
	}
	c.copyAxis(0, 0, 0)
}

// copyAxis copies along axis i and all after it. to and from number the rows that the earlier axes have reached, in
// the result and in the chunk.
func (c *copier[T]) copyAxis(i, to, from int) {
	axis := &c.selection[i]
	p := c.parts[i]
	to *= axis.Count
	from = from*c.chunk.Shape[i] - c.chunk.Origin[i]
	switch {
	case i < len(c.parts)-1:
		for index := p.first; index < p.end; index++ {
			c.copyAxis(i+1, to+index, from+axis.position(index))
		}
	case p.adjacent && p.first < p.end:
		copy(c.result[to+p.first:to+p.end], c.values[from+axis.position(p.first):])
	default:
		for index := p.first; index < p.end; index++ {
			c.result[to+index] = c.values[from+axis.position(index)]
		}
	}
}
