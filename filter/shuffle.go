package filter

import "github.com/gridpress/gridpress/internal/shuffle"

// shuffling says which bytes of a chunk HDF5's shuffle filter has rearranged.
type shuffling uint8

const (
	notShuffled      shuffling = iota
	shuffled                   // the array, but not a checksum appended afterwards
	shuffledWithTail           // the array and the checksum appended before
)

// span is how many leading bytes were shuffled, in a chunk that starts with an array of that size.
func (s shuffling) span(chunk []byte, arraySize int) int {
	if s == shuffledWithTail {
		return len(chunk)
	}
	return arraySize
}

// undo puts a chunk into its natural order.
func (s shuffling) undo(dst, chunk []byte, arraySize, width int) {
	span := s.span(chunk, arraySize)
	shuffle.Undo(dst[:span], chunk[:span], width)
	copy(dst[span:], chunk[span:])
}

// apply is the inverse of undo.
func (s shuffling) apply(dst, chunk []byte, arraySize, width int) {
	span := s.span(chunk, arraySize)
	shuffle.Apply(dst[:span], chunk[:span], width)
	copy(dst[span:], chunk[span:])
}
