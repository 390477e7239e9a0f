package rans

import (
	"math"

	"github.com/gridpress/gridpress/codecs/element"
	"github.com/gridpress/gridpress/codecs/ints"
)

// Skip is the bit of a point's flags which says that it has no residual. It costs nothing and decodes as 0.
const Skip = 4

const (
	tile = 1024 // residuals handled at once, so that all their buffers stay in the first-level cache

	tokenBits    = 7
	contextCount = 64
	symbolCount  = contextCount << tokenBits
	skipSymbol   = (contextCount - 1) << tokenBits // in a context that no level reaches

	levelBias  = 4             // a level never falls below four times this
	firstIndex = 2 * (127 + 4) // the top bits of that as a float32

	maxDistance = 1 << 16
)

// level returns the level of a point, given the history of the three points above it.
func level(left, middle, right uint32) uint32 { return left + 2*middle + right }

// context returns a level's logarithm in half octaves.
func context(level uint32) uint32 { return math.Float32bits(float32(int32(level)))>>22 - firstIndex }

// remember returns a point's history: the mean of a quarter of its level and 32 times its token's least residual.
func remember(level, base, width uint32) uint32 {
	return (level>>2 + levelBias + base<<5<<min(width, 20)) >> 1
}

// walk steps through a block's points in whole rounds of lanes, for both directions.
type walk struct {
	count, done int
	width       int      // of a round
	distance    int      // how many points back the row above is; more than width, so a round does not depend on itself
	flags       []byte   // nil, or for each point
	history     []uint32 // a window that slides over the points
	now         int      // where in it the next point goes
	lastFlags   [tile]byte
}

var noFlags [tile]byte

func (w *walk) reset(count, width, distance int, flags []byte, firstLevel uint32) {
	w.count, w.done, w.width, w.distance, w.flags = count, 0, width, distance, flags
	w.now = w.roundUp(distance + 1)
	w.history = element.Resize(w.history, w.now+w.roundUp(min(count, max(2*tile, min(8*distance, distance+1<<14)))))
	ints.Fill(w.history[:w.now], firstLevel)
}

// roundUp returns the first whole number of rounds from n on. A block is padded to that with skipped points.
func (w *walk) roundUp(n int) int { return (n + w.width - 1) &^ (w.width - 1) }

// next moves on by n points. It returns their flags, their history to fill, and the history from above their left.
func (w *walk) next(n int) (flags []byte, above, history []uint32) {
	if w.now+n > len(w.history) {
		w.now = copy(w.history, w.history[w.now-w.roundUp(w.distance+1):w.now])
	}
	real := min(n, w.count-w.done)
	if flags = noFlags[:real]; w.flags != nil {
		flags = w.flags[w.done : w.done+real]
	}
	if real < n {
		flags = append(w.lastFlags[:0], flags...)
		for len(flags) < n {
			flags = append(flags, Skip)
		}
	}
	w.done, w.now = w.done+n, w.now+n
	return flags, w.history[w.now-n-w.distance-1 : w.now], w.history[w.now-n : w.now]
}
