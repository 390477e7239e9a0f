package filter

import "encoding/binary"

// shuffling says which bytes of a chunk HDF5's shuffle filter has rearranged.
type shuffling uint8

const (
	notShuffled      shuffling = iota
	shuffled                   // the array, but not a checksum appended afterwards
	shuffledWithTail           // the array and the checksum appended before
)

// span is how many leading bytes were shuffled, in a chunk of an array and a tail.
func (s shuffling) span(arraySize, tailSize int) int {
	if s == shuffledWithTail {
		return arraySize + tailSize
	}
	return arraySize
}

// unshuffle undoes HDF5's shuffle on the first span bytes, and copies the rest.
func unshuffle(dst, src []byte, span, width int) {
	n, b := span/width, 0
	for ; b+4 <= width; b += 4 { // whole words are several times faster than bytes
		b0, b1, b2, b3 := src[b*n:][:n], src[(b+1)*n:][:n], src[(b+2)*n:][:n], src[(b+3)*n:][:n]
		for i := range b0 {
			binary.LittleEndian.PutUint32(dst[i*width+b:], uint32(b0[i])|uint32(b1[i])<<8|uint32(b2[i])<<16|uint32(b3[i])<<24)
		}
	}
	for ; b < width; b++ {
		for i, value := range src[b*n:][:n] {
			dst[i*width+b] = value
		}
	}
	copy(dst[n*width:], src[n*width:])
}

// shuffle is the inverse of unshuffle.
func shuffle(dst, src []byte, span, width int) {
	n := span / width
	for b := range width {
		plane := dst[b*n:][:n]
		for i := range plane {
			plane[i] = src[i*width+b]
		}
	}
	copy(dst[n*width:], src[n*width:])
}

// Shuffle is HDF5's shuffle filter, for elements of any width: all their first bytes, then all their second.
func Shuffle(dst, src []byte, width int) { shuffle(dst, src, len(src), width) }

// Unshuffle is the inverse of Shuffle.
func Unshuffle(dst, src []byte, width int) { unshuffle(dst, src, len(src), width) }
