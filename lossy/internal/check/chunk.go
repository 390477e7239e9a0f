package check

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
	// Origin is where the first value lies in the variable. A nil origin is all zeros.
	Origin []int
	Data   []byte
}

// Part returns the box of c that starts at the value numbered first. Its shape may lack leading axes of length 1, and
// data holds its values, little-endian.
func (c Chunk) Part(first int, shape []int, data []byte) Chunk {
	full := append(slices.Repeat([]int{1}, len(c.Shape)-len(shape)), shape...)
	return Chunk{Type: c.Type, Shape: full, Origin: c.locate(first), Data: data}
}

// locate returns where in the variable one of the chunk's values lies.
func (c Chunk) locate(index int) []int {
	place := make([]int, len(c.Shape))
	for axis, length := range slices.Backward(c.Shape) {
		place[axis] = c.origin(axis) + index%length
		index /= length
	}
	return place
}

func (c Chunk) origin(axis int) int {
	if c.Origin == nil {
		return 0
	}
	return c.Origin[axis]
}

// stride returns how many values apart the neighbours along an axis are.
func (c Chunk) stride(axis int) int { return Len(c.Shape[axis+1:]) }

// littleEndian takes data of c's type and byte order. It returns the same data, or a copy with the bytes swapped.
func (c Chunk) littleEndian(data []byte) []byte {
	if !c.BigEndian {
		return data
	}
	swapped := make([]byte, len(data))
	c.Type.Swap(swapped, data)
	return swapped
}

// Len returns how many values an array of that shape has.
func Len(shape []int) int {
	n := 1
	for _, length := range shape {
		n *= length
	}
	return n
}
