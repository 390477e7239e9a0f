package rice

import "github.com/gridpress/gridpress/codecs/internal/entropy/history"

// batch has a byte for each point of a batch.
type batch = [history.Batch]byte

// tile is what the points of one call to a kernel know of their surroundings.
type tile struct {
	flags   []byte
	above   []byte // the history of the row above, from history.Reach to the left
	earlier []byte // the history of the plane before; empty where that does not count
	own     []byte // the history to fill
}

// walk steps through a block in tiles, for the encoder and the decoder alike.
type walk struct {
	history.Walk
	plane int // how many points back the plane before is, or 0 where it does not count
}

func (w *walk) reset(count, row, plane int, flags history.Flags, firstMagnitude byte) {
	w.plane = plane
	w.Reset(count, row, max(row, plane), flags, firstMagnitude)
}

// next moves on by at most n points, which are whole batches. A tile ends where the plane before starts to count.
func (w *walk) next(n int) (t tile) {
	firstPlaneLeft := history.RoundUp(w.plane) - w.Done
	if firstPlaneLeft > 0 {
		n = min(n, firstPlaneLeft)
	}
	t.flags, t.above, t.own = w.Next(n)
	if w.plane > 0 && firstPlaneLeft <= 0 {
		t.earlier = w.Before(n, w.plane)
	}
	return t
}

// magnitudes returns those of the batch that starts at first, in the room of its own history.
func (t *tile) magnitudes(first int) *batch {
	own := (*batch)(t.own[first:])
	history.SetMagnitudes(own, (*[history.Batch + 2*history.Reach]byte)(t.above[first:]))
	if len(t.earlier) > 0 {
		history.Blend(own, (*batch)(t.earlier[first:]))
	}
	return own
}
