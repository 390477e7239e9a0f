package lossy

import (
	"slices"

	"github.com/gridpress/gridpress/internal/element"
)

// Chunk is a box of a variable's stored values, in C order. What lies past the variable's shape is padding, which
// counts in no mean or range and is kept exactly.
type Chunk struct {
	Type      element.Type
	BigEndian bool
	Shape     []int
	Origin    []int // of its first value in the variable; nil means all zeros
	Data      []byte
}

// Part returns the box of c that starts at value first and has that shape, which may lack leading axes of length 1.
// data holds its values, little-endian.
func (c Chunk) Part(first int, shape []int, data []byte) Chunk {
	full := append(slices.Repeat([]int{1}, len(c.Shape)-len(shape)), shape...)
	return Chunk{Type: c.Type, Shape: full, Origin: c.locate(first), Data: data}
}

// locate returns where in the variable a chunk's value lies.
func (c Chunk) locate(index int) []int {
	place := make([]int, len(c.Shape))
	for axis, length := range slices.Backward(c.Shape) {
		place[axis], index = c.origin(axis)+index%length, index/length
	}
	return place
}

func (c Chunk) origin(axis int) int {
	if c.Origin == nil {
		return 0
	}
	return c.Origin[axis]
}

// littleEndian returns data, which has c's type and byte order, or a turned copy of it.
func (c Chunk) littleEndian(data []byte) []byte {
	if !c.BigEndian {
		return data
	}
	turned := make([]byte, len(data))
	c.Type.Swap(turned, data)
	return turned
}

func product(shape []int) int {
	n := 1
	for _, length := range shape {
		n *= length
	}
	return n
}

// stacked returns a shape as planes of rows. Axes of length 1 mean nothing.
func stacked(shape []int) (planes, rows, cols int) {
	planes, rows, cols = 1, 1, 1
	for _, length := range shape {
		if length != 1 {
			planes, rows, cols = planes*rows, cols, length
		}
	}
	return planes, rows, cols
}
