package history

import (
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
)

const (
	// Tile is the most points that a kernel takes at once. Their buffers stay in the first-level cache.
	Tile = 2048
	// MostFlags is the most flags that are asked for at once.
	MostFlags = Tile + Batch
)

// Flags gives the flags of n points from first on.
type Flags interface {
	Flags(first, n int) []byte
}

// Layout tells an entropy encoder how a block's residuals lie.
type Layout struct {
	Count   int    // how many points there are
	Row     int    // how many points back the row above is
	Plane   int    // how many points back the plane before is
	Flags   Flags  // nil where no point has any
	Typical uint32 // a guess at the mean residual
	// ByPlane tells a coder that can look back only one distance to take the plane, and not the row.
	ByPlane bool
}

var noFlags [MostFlags]byte

// RoundUp returns the first multiple of Batch from n on.
func RoundUp(n int) int { return (n + Batch - 1) &^ (Batch - 1) }

// Walk steps through a block's points in whole batches, for the encoder and the decoder alike.
type Walk struct {
	Count    int // the block's points
	Done     int // the points that Next has given
	Distance int // how many points back the row above is

	kept      int    // how much history the next points need
	flags     Flags  // nil where no point has any
	window    []byte // the history, which slides over the points
	now       int    // where in the window the next point goes
	lastFlags [MostFlags]byte
}

// Reset starts a block of count points, which look back by distance or at most by farthest. The history before the
// block is firstMagnitude everywhere.
func (w *Walk) Reset(count, distance, farthest int, flags Flags, firstMagnitude byte) {
	w.Count = count
	w.Done = 0
	w.Distance = distance
	w.flags = flags
	w.kept = RoundUp(farthest + Reach)
	w.now = w.kept
	// Room for a few distances makes sliding rare.
	w.window = element.Resize(w.window, w.now+RoundUp(min(count, 2*Tile+4*farthest))+Batch)
	ints.Fill(w.window[:w.now], firstMagnitude)
}

// Next moves on by n points, which are whole batches and at most a tile. It returns their flags, the history from Reach
// to the left of the point above the first, and their own history to fill. Each has room for a batch behind it.
// A block is padded to whole batches with skipped points.
func (w *Walk) Next(n int) (flags, above, history []byte) {
	if w.now+n+Batch > len(w.window) {
		w.now = copy(w.window, w.window[w.now-w.kept:w.now])
	}
	flags = w.nextFlags(n)
	first := w.now
	w.Done += n
	w.now += n
	return flags, w.window[first-w.Distance-Reach : w.now], w.window[first:w.now]
}

// Before returns the history that lies that far before the n points of the last Next.
func (w *Walk) Before(n, distance int) []byte { return w.window[w.now-n-distance:][:n] }

func (w *Walk) nextFlags(n int) []byte {
	inBlock := min(n+Batch, w.Count-w.Done)
	flags := noFlags[:inBlock]
	if w.flags != nil {
		flags = w.flags.Flags(w.Done, inBlock)
	}
	if inBlock < n+Batch {
		flags = append(w.lastFlags[:0], flags...)
		for len(flags) < n {
			flags = append(flags, Skip)
		}
	}
	return flags[:n]
}

// Release lets go of the flags, which an idle coder must not keep alive.
func (w *Walk) Release() { w.flags = nil }

// Surplus holds the residuals that were decoded to fill a batch, before they were asked for.
type Surplus struct {
	cells []uint32
	room  [Batch]uint32
}

// Reset forgets them.
func (s *Surplus) Reset() { s.cells = nil }

// Fill fills cells from the surplus, and then through decode, which is given whole batches and at most a tile at a
// time. It may write a batch past the cells' length.
func (s *Surplus) Fill(cells []uint32, decode func(part []uint32)) {
	early := copy(cells, s.cells)
	s.cells = s.cells[early:]
	lacking := len(cells) - early
	if lacking == 0 {
		return
	}
	fresh := cells[early:][:RoundUp(lacking)]
	for done := 0; done < len(fresh); done += Tile {
		decode(fresh[done:min(done+Tile, len(fresh))])
	}
	s.cells = append(s.room[:0], fresh[lacking:]...)
}
