package filter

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
	n := span / width
	if width%2 != 0 {
		n = 0 // single bytes stay where they are
	}
	for b := 0; b < width && n > 0; b += 2 {
		low, high := src[b*n:][:n], src[(b+1)*n:][:n]
		for i := range low {
			pair := dst[i*width+b:][:2]
			pair[0], pair[1] = low[i], high[i]
		}
	}
	copy(dst[n*width:], src[n*width:])
}

// shuffle is the inverse of unshuffle.
func shuffle(dst, src []byte, span, width int) {
	n := span / width
	if width%2 != 0 {
		n = 0
	}
	for b := 0; b < width && n > 0; b += 2 {
		low, high := dst[b*n:][:n], dst[(b+1)*n:][:n]
		for i := range low {
			pair := src[i*width+b:][:2]
			low[i], high[i] = pair[0], pair[1]
		}
	}
	copy(dst[n*width:], src[n*width:])
}
