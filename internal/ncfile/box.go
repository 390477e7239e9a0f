package ncfile

import (
	"iter"
	"slices"
)

// Box is a rectangular part of an array.
type Box struct{ Start, Count []int }

// WholeBox returns the box that covers an array of that shape.
func WholeBox(shape []int) Box { return Box{make([]int, len(shape)), shape} }

func newBox(rank int) Box { return Box{make([]int, rank), make([]int, rank)} }

// Len returns the number of points.
func (b Box) Len() int {
	n := 1
	for _, count := range b.Count {
		n *= count
	}
	return n
}

func (b Box) end(axis int) int { return b.Start[axis] + b.Count[axis] }

// Equal reports whether two boxes are the same.
func (b Box) Equal(other Box) bool {
	return slices.Equal(b.Start, other.Start) && slices.Equal(b.Count, other.Count)
}

// Overlap returns the part that two boxes share.
func (b Box) Overlap(other Box) Box {
	both := newBox(len(b.Start))
	for axis := range b.Start {
		both.Start[axis] = max(b.Start[axis], other.Start[axis])
		both.Count[axis] = max(min(b.end(axis), other.end(axis))-both.Start[axis], 0)
	}
	return both
}

// Span returns the smallest box that holds two boxes.
func (b Box) Span(other Box) Box {
	span := newBox(len(b.Start))
	for axis := range b.Start {
		span.Start[axis] = min(b.Start[axis], other.Start[axis])
		span.Count[axis] = max(b.end(axis), other.end(axis)) - span.Start[axis]
	}
	return span
}

// RunWithin reports whether the box's points follow each other among those of a whole, and from which on.
func (b Box) RunWithin(whole Box) (first int, ok bool) {
	spread := false // whether the box is longer than one point on an earlier axis
	for axis, length := range whole.Count {
		start := b.Start[axis] - whole.Start[axis]
		if start < 0 || start+b.Count[axis] > length || spread && b.Count[axis] != length {
			return 0, false
		}
		first = first*length + start
		spread = spread || b.Count[axis] > 1
	}
	return first, true
}

// Enclosing returns the box of the whole tiles, of a grid that starts at zero, that the box touches.
func (b Box) Enclosing(tile []int) Box {
	tiles := newBox(len(b.Start))
	for axis, start := range b.Start {
		length := tile[axis]
		tiles.Start[axis] = start - start%length
		tiles.Count[axis] = (b.end(axis)+length-1)/length*length - tiles.Start[axis]
	}
	return tiles
}

// Tiles yields in C order the whole tiles, of a grid that starts at zero, that the box touches.
func (b Box) Tiles(tile []int) iter.Seq[Box] {
	return func(yield func(Box) bool) {
		if b.Len() == 0 {
			return
		}
		all := b.Enclosing(tile)
		start := slices.Clone(all.Start)
		for yield(Box{slices.Clone(start), tile}) && all.advance(start, tile) {
		}
	}
}

// advance moves a position by one step in C order, and reports whether it is still inside the box.
func (b Box) advance(position, step []int) bool {
	for axis := len(position) - 1; axis >= 0; axis-- {
		position[axis] += step[axis]
		if position[axis] < b.end(axis) {
			return true
		}
		position[axis] = b.Start[axis]
	}
	return false
}

// TileNumber returns the place in C order of the tile that starts there, among those that cover an array of that
// shape. It reports false if no such tile starts there.
func TileNumber(start, tile, shape []int) (number int, ok bool) {
	for axis, position := range start {
		length := tile[axis]
		if position < 0 || position >= shape[axis] || position%length != 0 {
			return 0, false
		}
		number = number*((shape[axis]+length-1)/length) + position/length
	}
	return number, true
}

// NumberedTile is the inverse of TileNumber.
func NumberedTile(number int, tile, shape []int) Box {
	box := WholeBox(tile)
	for axis, length := range slices.Backward(tile) {
		across := (shape[axis] + length - 1) / length
		box.Start[axis] = number % across * length
		number /= across
	}
	return box
}

// CopyOverlap copies the points that two boxes share. Each slice holds its box in C order, in values of size bytes.
func CopyOverlap(dst []byte, to Box, src []byte, from Box, size int) {
	both := to.Overlap(from)
	if both.Len() == 0 {
		return
	}
	dstSteps, dstFirst := to.stepsTo(both.Start, size)
	srcSteps, srcFirst := from.stepsTo(both.Start, size)
	// The axes from inner on make one run of bytes in both slices.
	run := size
	inner := len(both.Count)
	for inner > 0 && dstSteps[inner-1] == run && srcSteps[inner-1] == run {
		inner--
		run *= both.Count[inner]
	}
	var walk func(axis, dstAt, srcAt int)
	walk = func(axis, dstAt, srcAt int) {
		if axis == inner {
			copy(dst[dstAt:dstAt+run], src[srcAt:srcAt+run])
			return
		}
		for i := range both.Count[axis] {
			walk(axis+1, dstAt+i*dstSteps[axis], srcAt+i*srcSteps[axis])
		}
	}
	walk(0, dstFirst, srcFirst)
}

// stepsTo returns the bytes between neighbours along each axis, in a slice that holds the box, and a point's offset.
func (b Box) stepsTo(point []int, size int) (steps []int, offset int) {
	steps = make([]int, len(point))
	step := size
	for axis := len(point) - 1; axis >= 0; axis-- {
		steps[axis] = step
		offset += (point[axis] - b.Start[axis]) * step
		step *= b.Count[axis]
	}
	return steps, offset
}
