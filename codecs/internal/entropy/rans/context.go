package rans

import (
	"encoding/binary"

	"github.com/gridpress/gridpress/codecs/internal/entropy/stripes"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
)

// Skip is the bit of a point's flags which says that it has no residual. It costs nothing and decodes as 0.
const Skip = 4

// Flags gives the flags of some points.
type Flags interface {
	Flags(first, n int) []byte
}

// MostFlags is the most that are asked for at once.
const MostFlags = tile + Batch

const (
	// Batch is how many points are coded side by side: a byte for each fills the widest vector.
	Batch = 64
	tile  = stripes.Tile // points that a kernel takes at once

	// A bin is a residual's width of raw bits, and below that its base: the bits above those.
	baseBits = 3
	binCount = 256

	contextCount = 64 // of half an octave each
	skipContext  = contextCount - 1
	symbolCount  = contextCount * binCount

	reach = 2 // a level looks this far to either side
	// minDistance lets a decoder find the levels of one batch before it has finished the batch before.
	minDistance = 2*Batch + reach
	maxDistance = 1 << 16
)

const largestSize = 254

// sizes has about eight times the logarithm of each bin's residuals, with a wide gap above 0 that tells rare edges from none.
// Sizes, levels and history are all in these units.
var sizes = func() (sizes [binCount]byte) {
	for bin := range sizes {
		sizes[bin] = byte(min(bin>>baseBits*8+[...]int{0, 13, 18, 21, 23, 25, 27, 29}[bin%(1<<baseBits)], largestSize))
	}
	return sizes
}()

const everyByte = 0x0101010101010101

// mean returns that of each two bytes, rounded up.
func mean(a, b uint64) uint64 { return a | b - (a^b)&(0xfe*everyByte)>>1 }

func at(bytes []byte) uint64 { return binary.LittleEndian.Uint64(bytes) }

// ifSkipped returns all ones in the byte of each point that is.
func ifSkipped(flags uint64) uint64 { return flags / Skip & everyByte * 0xff }

// setLevels fills a batch's history with its levels, which are a mean of the history above.
func setLevels(history *[Batch]byte, above *[Batch + 2*reach]byte) {
	for i := 0; i <= Batch-8; i += 8 {
		binary.LittleEndian.PutUint64(history[i:i+8], mean(mean(at(above[i+1:i+9]), at(above[i+3:i+11])), mean(mean(at(above[i:i+8]), at(above[i+4:i+12])), at(above[i+2:i+10]))))
	}
}

// remember moves the level of each point that is not skipped halfway to its size.
func remember(history, sizes, flags *[Batch]byte) {
	for i := 0; i <= Batch-8; i += 8 {
		levels, skipped := at(history[i:i+8]), ifSkipped(at(flags[i:i+8]))
		binary.LittleEndian.PutUint64(history[i:i+8], mean(levels, at(sizes[i:i+8])&^skipped|levels&skipped))
	}
}

// walk steps through a block's points in whole batches, for both directions.
type walk struct {
	count, done int
	distance    int    // how many points back the row above is
	flags       Flags  // nil for none
	history     []byte // a window that slides over the points
	now         int    // where in it the next point goes
	lastFlags   [MostFlags]byte
}

var noFlags [MostFlags]byte

func roundUp(n int) int { return (n + Batch - 1) &^ (Batch - 1) }

func (w *walk) reset(count, distance int, flags Flags, firstLevel byte) {
	w.count, w.done, w.distance, w.flags = count, 0, distance, flags
	w.now = roundUp(distance + reach)
	w.history = element.Resize(w.history, w.now+roundUp(min(count, 2*tile+4*distance))+Batch)
	ints.Fill(w.history[:w.now], firstLevel)
}

// next moves on by n points. It returns their flags, the history from the left of the first one's above, and their own
// history to fill. Each has room for a batch behind it. A block is padded to whole batches with skipped points.
func (w *walk) next(n int) (flags, above, history []byte) {
	if w.now+n+Batch > len(w.history) {
		w.now = copy(w.history, w.history[w.now-roundUp(w.distance+reach):w.now])
	}
	inBlock := min(n+Batch, w.count-w.done)
	if flags = noFlags[:inBlock]; w.flags != nil {
		flags = w.flags.Flags(w.done, inBlock)
	}
	if inBlock < n+Batch {
		flags = append(w.lastFlags[:0], flags...)
		for len(flags) < n {
			flags = append(flags, Skip)
		}
	}
	w.done, w.now = w.done+n, w.now+n
	return flags[:n], w.history[w.now-n-w.distance-reach : w.now], w.history[w.now-n : w.now]
}
