package mixing

import (
	"math/bits"
	"slices"

	"github.com/gridpress/gridpress/internal/pool"
)

// span is how many numbers a ring holds of one channel at one step: the sixteen rows above the lanes, then the lanes.
// Whatever lies some rows above each lane is thus one unaligned vector.
const span = 2 * width

// ring remembers the last steps of a sweep.
type ring struct {
	numbers []int32
	cursor
}

// cursor is a place in a ring.
type cursor struct {
	at   int // where this step's lanes lie
	echo int // how far ahead they lie again, as the rows above
	mask int
	step int // numbers a step
}

// reset empties the ring, and sizes it for channels, a power of two, that reach that many rows back.
func (r *ring) reset(s *sweep, channels, rows int) {
	step := channels * span
	size := step << bits.Len(uint(s.memory(rows)))
	r.numbers = slices.Grow(r.numbers[:0], size)[:size]
	clear(r.numbers)
	r.cursor = cursor{at: width, echo: (s.period-width*s.skew)*step - width, mask: size - 1, step: step}
}

// rings keeps their memory from block to block: fresh pages would cost a tenth of the time.
var rings pool.Of[[2]ring]

// distance returns how far from c.at lies a channel of the points some rows up and columns right.
func (c *cursor) distance(s *sweep, channel, up, right int) int32 {
	steps := right - up/width*s.period - up%width*s.skew
	return int32(steps*c.step + channel*span - up%width)
}

// push stores this step's channels, and moves on.
func (r *ring) push(channels []ints) {
	record(r.numbers, &r.cursor, channels)
	r.at = (r.at + r.step) & r.mask
}

// recordPortable stores the channels as this step's lanes, and again as the rows above a later step.
func recordPortable(numbers []int32, c *cursor, channels []ints) {
	at, echo := c.at, (c.at+c.echo)&c.mask
	for i := range channels {
		for l := range width {
			numbers[at+i*span+l] = channels[i][l]
			numbers[echo+i*span+l] = channels[i][l]
		}
	}
}

// recallPortable loads the channels that lie at a distance.
func recallPortable(channels []ints, numbers []int32, c *cursor, distance int) {
	at := (c.at + distance) & c.mask
	for i := range channels {
		for l := range width {
			channels[i][l] = numbers[at+i*span+l]
		}
	}
}

// neverMask is the row mask that is false in every lane.
const neverMask = 2*reach + 1

// neighbours is what the points of a batch can see.
type neighbours struct {
	slots                   [slotCount]ints
	rowInside, columnInside [neverMask + 1]ints // by reach plus the offset
}

// gatherPortable fills the slots of the points at p.
func gatherPortable(n *neighbours, p *places, taps []tap, numbers []int32, c *cursor) {
	for l := range width {
		row, column := p.row[l], p.column[l]
		for i := range neverMask {
			y, x := row-int32(i-reach), column+int32(i-reach)
			n.rowInside[i][l] = negative((y - p.rows) &^ y)
			n.columnInside[i][l] = negative((x - p.cols) &^ x)
		}
	}
	start, mask := c.at, c.mask
	for i := range taps {
		t := &taps[i]
		slot, fallback := &n.slots[t.slot], &n.slots[t.fallback]
		row, column := &n.rowInside[t.row], &n.columnInside[t.column]
		from := (*ints)(numbers[(start+int(t.distance))&mask:])
		for l := range width {
			slot[l] = pick(row[l]&column[l], from[l], fallback[l])
		}
	}
}

// gatherInlandPortable is gather for a batch whose neighbours are all inside the plane.
func gatherInlandPortable(n *neighbours, taps []tap, numbers []int32, c *cursor) {
	start, mask := c.at, c.mask
	for i := range taps {
		slot, from := &n.slots[taps[i].slot], (*ints)(numbers[(start+int(taps[i].distance))&mask:])
		for l := range width {
			slot[l] = from[l]
		}
	}
}
