package deflate

const (
	minMatch = 3
	maxMatch = 258
	// margin is how much of zlib's window is set aside for the bytes ahead of the present position.
	margin = maxMatch + minMatch + 1
)

// A window follows zlib's buffer, which holds two windows of input and slides by one when it runs short of bytes ahead.
// This package reads the input in place, but the slides show in the output: a block whose start has left the buffer
// cannot be stored, and the buffer's first byte starts no match.
type window struct {
	size      int
	inputSize int
	lookahead int // zlib refills the buffer when it has fewer bytes ahead than this
}

// maxDistance returns the distance of the farthest match.
func (w *window) maxDistance() int { return w.size - margin }

// bufferStart returns the position of the buffer's first byte while zlib works on a position.
func (w *window) bufferStart(position int) int {
	start := max(position/w.size-2, 0) * w.size
	for {
		ahead := min(w.inputSize, start+2*w.size) - position
		if ahead >= w.lookahead || position-start < w.size+w.maxDistance() {
			return start
		}
		start += w.size
	}
}

// horizon returns the last position that is too early to match the string at position.
func (w *window) horizon(position int) int { return max(position-w.maxDistance(), 0) }

// widerHorizon is the horizon of a string whose nearest candidate lies at the greatest distance. zlib allows that
// distance to the nearest candidate alone.
func (w *window) widerHorizon(position int) int {
	return max(position-w.maxDistance()-1, w.bufferStart(position))
}
