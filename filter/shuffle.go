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
	if width == 4 && n%8 == 0 {
		unshuffleWords(dst, src, n)
		b = width
	}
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

// unshuffleWords unshuffles n 4-byte elements, eight at a time, by swapping ever larger parts of words.
func unshuffleWords(dst, src []byte, n int) {
	const evenBytes, evenPairs, lowHalf = 0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0x00000000ffffffff
	order := binary.LittleEndian
	p0, p1, p2, p3 := src[:n], src[n:][:n], src[2*n:][:n], src[3*n:][:n]
	for i := 0; i+8 <= n; i += 8 {
		a, b := order.Uint64(p0[i:i+8]), order.Uint64(p1[i:i+8])
		c, d := order.Uint64(p2[i:i+8]), order.Uint64(p3[i:i+8])
		a, b = exchange(a, b, evenBytes, 8)
		c, d = exchange(c, d, evenBytes, 8)
		a, c = exchange(a, c, evenPairs, 16) // elements 0 and 4; 2 and 6
		b, d = exchange(b, d, evenPairs, 16) // 1 and 5; 3 and 7
		a, b = exchange(a, b, lowHalf, 32)
		c, d = exchange(c, d, lowHalf, 32)
		out := (*[32]byte)(dst[4*i:])
		order.PutUint64(out[0:], a)
		order.PutUint64(out[8:], c)
		order.PutUint64(out[16:], b)
		order.PutUint64(out[24:], d)
	}
}

// exchange swaps the parts of b under the mask with the parts of a just above it.
func exchange(a, b, mask uint64, shift int) (uint64, uint64) {
	moved := (a>>shift ^ b) & mask
	return a ^ moved<<shift, b ^ moved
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
