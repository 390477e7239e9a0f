package rans

import (
	"math"

	"github.com/gridpress/gridpress/codecs/internal/entropy/history"
	"github.com/gridpress/gridpress/codecs/internal/entropy/varbits"
)

const (
	minPrecision = 7 // leaves a slot for every token
	maxPrecision = 12
	minLanes     = 4
	maxLanes     = history.Batch
	maxMantissa  = 2
	maxTokens    = (33 - maxMantissa) << maxMantissa
	maxSlots     = 1 << 16 // in all tables
	stateFloor   = 1 << 15 // states stay below 2^31, where signed vector comparisons work
	maxRoot      = 1 << 10
)

// shape is the size of a block's coder. Small blocks cannot pay for many lanes or tables, in bytes or in time.
type shape struct {
	mantissa        uint32 // a token has this many bits after the leading one
	laneBits        uint32 // there are minLanes << laneBits states
	precision       uint32 // frequencies add up to 1 << precision
	coarse          uint32 // 1 << coarse contexts share a table
	lowest, highest uint32 // the numbers of the first and last table, which take all contexts beyond them
}

func (s *shape) lanes() int { return minLanes << s.laneBits }

func (s *shape) tables() int { return int(s.highest-s.lowest) + 1 }

func (s *shape) table(context uint32) uint32 {
	return max(min(context>>s.coarse, s.highest), s.lowest) - s.lowest
}

func (s *shape) tokens() int { return int(33-s.mantissa) << s.mantissa }

// bin returns the bin that a token stands for. Tokens number the bins that can occur with this mantissa, without gaps
// (docs/format.md, "rANS").
func (s *shape) bin(token uint32) uint32 {
	width := max(token>>s.mantissa, 1) - 1
	return width<<baseBits | (token - width<<s.mantissa)
}

func (s *shape) write(w *varbits.Writer) {
	w.Put(s.mantissa, 2)
	w.Put(s.laneBits, 3)
	w.Put(s.precision-minPrecision, 3)
	w.Put(s.coarse, 2)
	w.Put(s.lowest, 6)
	w.Put(s.highest, 6)
}

func (s *shape) read(r *varbits.Reader) (valid bool) {
	*s = shape{
		mantissa:  r.Get(2),
		laneBits:  r.Get(3),
		precision: r.Get(3) + minPrecision,
		coarse:    r.Get(2),
		lowest:    r.Get(6),
		highest:   r.Get(6),
	}
	if s.mantissa > maxMantissa || s.lanes() > maxLanes || s.precision > maxPrecision || s.lowest > s.highest {
		return false
	}
	tableNumbers := uint32(contextCount) >> s.coarse
	// Skipped points take one more table.
	allTables := uint32(s.tables() + 1)
	return s.highest < tableNumbers && allTables <= tableNumbers && allTables<<s.precision <= maxSlots
}

// roots is a table as it is stored. It has about the square root of each token's count, since that is how well a count
// is known.
type roots []uint32

// rootsOf turns counts into roots, in place.
func rootsOf(counts []uint32, precision uint32) roots {
	total := uint32(0)
	for len(counts) > 1 && counts[len(counts)-1] == 0 {
		counts = counts[:len(counts)-1]
	}
	for _, count := range counts {
		total += count
	}
	if total == 0 {
		counts[0], total = 1, 1
	}
	// Finer roots than this would store the counts' noise, or more than the slots can tell.
	const finestScale = 0.3
	scale := min(finestScale, float64(uint32(8)<<precision)/float64(total))
	for token, count := range counts {
		if count > 0 {
			counts[token] = max(1, uint32(math.Sqrt(float64(count)*scale)+0.5))
		}
	}
	return counts
}

// golombOrder suits the step from one root to the next.
func golombOrder(previous uint32) uint32 {
	switch {
	case previous < 3:
		return 0
	case previous < 10:
		return 1
	}
	return 3
}

func (t roots) write(w *varbits.Writer) {
	w.PutGolomb(uint32(len(t)-1), 4)
	previous := uint32(0)
	for _, root := range t {
		w.PutSigned(int32(root-previous), golombOrder(previous))
		previous = root
	}
}

// readRoots reads into the start of room, and returns nil where the table is not valid.
func readRoots(r *varbits.Reader, room []uint32) roots {
	length := int(r.Golomb(4)) + 1
	if length > len(room) {
		return nil
	}
	previous := uint32(0)
	for token := range length {
		previous += uint32(r.Signed(golombOrder(previous)))
		if previous > maxRoot {
			return nil
		}
		room[token] = previous
	}
	if previous == 0 {
		return nil
	}
	return room[:length]
}

// allot calls give with each token that occurs and its slots: one, and a share of the rest by its root squared.
func (t roots) allot(precision uint32, give func(token, start, frequency uint32)) {
	var total, present uint64
	for _, root := range t {
		total += uint64(root * root)
		present += uint64(min(root, 1))
	}
	var sum, seen, start uint64
	for token, root := range t {
		if root > 0 {
			sum, seen = sum+uint64(root*root), seen+1
			end := seen + sum*(1<<precision-present)/total
			give(uint32(token), uint32(start), uint32(end-start))
			start = end
		}
	}
}
