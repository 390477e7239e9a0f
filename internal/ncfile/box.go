package ncfile

import (
	"iter"
	"slices"
)

// Box is a rectangular part of an array.
type Box struct{ Start, Count []int }

// WholeBox returns the box that covers an array of that shape.
func WholeBox(shape []int) Box { return Box{make([]int, len(shape)), shape} }

// Len returns the number of points.
func (b Box) Len() int {
	n := 1
	for _, count := range b.Count {
		n *= count
	}
	return n
}

// Equal reports whether two boxes are the same.
func (b Box) Equal(other Box) bool {
	return slices.Equal(b.Start, other.Start) && slices.Equal(b.Count, other.Count)
}

// Overlap returns the part that two boxes share.
func (b Box) Overlap(other Box) Box {
	both := Box{make([]int, len(b.Start)), make([]int, len(b.Start))}
	for axis := range b.Start {
		both.Start[axis] = max(b.Start[axis], other.Start[axis])
		end := min(b.Start[axis]+b.Count[axis], other.Start[axis]+other.Count[axis])
		both.Count[axis] = max(end-both.Start[axis], 0)
	}
	return both
}

// Tiles yields in C order the whole tiles, of a grid that starts at zero, that the box touches.
func (b Box) Tiles(tile []int) iter.Seq[Box] {
	return func(yield func(Box) bool) {
		if b.Len() == 0 {
			return
		}
		first := make([]int, len(b.Start))
		for axis, start := range b.Start {
			first[axis] = start - start%tile[axis]
		}
		for at := slices.Clone(first); yield(Box{slices.Clone(at), tile}); {
			axis := len(at) - 1
			for ; axis >= 0; axis-- {
				if at[axis] += tile[axis]; at[axis] < b.Start[axis]+b.Count[axis] {
					break
				}
				at[axis] = first[axis]
			}
			if axis < 0 {
				return
			}
		}
	}
}

// CopyOverlap copies the points that two boxes share. Each slice holds its box in C order, in values of size bytes.
func CopyOverlap(dst []byte, to Box, src []byte, from Box, size int) {
	both := to.Overlap(from)
	if both.Len() == 0 {
		return
	}
	rank := len(both.Count)
	dstSteps, srcSteps := make([]int, rank), make([]int, rank)
	dstAt, srcAt, dstStep, srcStep := 0, 0, size, size
	run, outer := size, rank // the axes from outer on are one run of bytes in both
	for axis := rank - 1; axis >= 0; axis-- {
		if outer == axis+1 && dstStep == run && srcStep == run {
			run, outer = run*both.Count[axis], axis
		}
		dstSteps[axis], srcSteps[axis] = dstStep, srcStep
		dstAt += (both.Start[axis] - to.Start[axis]) * dstStep
		srcAt += (both.Start[axis] - from.Start[axis]) * srcStep
		dstStep, srcStep = dstStep*to.Count[axis], srcStep*from.Count[axis]
	}
	var walk func(axis, dstAt, srcAt int)
	walk = func(axis, dstAt, srcAt int) {
		if axis == outer {
			copy(dst[dstAt:dstAt+run], src[srcAt:srcAt+run])
			return
		}
		for i := range both.Count[axis] {
			walk(axis+1, dstAt+i*dstSteps[axis], srcAt+i*srcSteps[axis])
		}
	}
	walk(0, dstAt, srcAt)
}
