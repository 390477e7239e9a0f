package rans

import "github.com/gridpress/gridpress/codecs/internal/entropy/history"

const (
	// A bin is a residual's width of raw bits, and below that its base, which is the bits above the raw ones.
	baseBits = 3
	binCount = 256

	// A context is a magnitude to half an octave. A symbol is a context and a bin.
	contextCount = 64
	skipContext  = contextCount - 1
	symbolCount  = contextCount * binCount

	// minDistance lets a decoder find the magnitudes of one batch before it has finished the batch before.
	minDistance = 2*history.Batch + history.Reach
	maxDistance = 1 << 16

	// largestSize leaves the byte 255 free to mark skipped points.
	largestSize = 254
)

// sizes has about eight times the logarithm of each bin's residuals. The wide gap above 0 tells rare edges from none.
var sizes = func() (sizes [binCount]byte) {
	sizeOfBase := [1 << baseBits]int{0, 13, 18, 21, 23, 25, 27, 29}
	for bin := range sizes {
		width := bin >> baseBits
		base := bin % (1 << baseBits)
		sizes[bin] = byte(min(8*width+sizeOfBase[base], largestSize))
	}
	return sizes
}()
