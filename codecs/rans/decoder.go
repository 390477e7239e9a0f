package rans

import (
	"math"

	"github.com/gridpress/gridpress/codecs/element"
	"github.com/gridpress/gridpress/codecs/varbits"
	"github.com/gridpress/gridpress/codecs/wire"
	"github.com/gridpress/gridpress/internal/simd"
)

// decoderState is what the kernel works on. It knows the layout.
type decoderState struct {
	states    [maxLanes]uint32
	read      int // words
	precision uint32
	// A level as a float32 is clamped between two bounds, or replaced by a third where the point is skipped. Shifted, those
	// bits are where its table starts, counted from origin.
	lowest, highest, shift, skip uint32
	lanes                        uint32
	origin                       int32
}

// Decoder gives a block's residuals back, a piece at a time. It keeps its buffers across Reset.
type Decoder struct {
	walk
	shape
	state     decoderState
	slots     []uint32 // for each table and slot: frequency-1 << 20 | slot-start << 8 | base << 5 | width
	words     []uint16 // with room for a tile to run past the end
	wordCount int
	bits      varbits.Reader
	residuals []uint32
	ahead     []uint32 // those that were decoded to fill a round, before they were asked for
}

// Reset reads a block that was encoded with that count and those flags.
func (d *Decoder) Reset(r *wire.Reader, count int, flags []byte) error {
	d.bits.Reset(r.Section())
	valid := d.shape.read(&d.bits)
	levelBits, distance := d.bits.Get(5), int(d.bits.Golomb(6))+minDistance
	if !valid || levelBits < 2 || levelBits > 28 || distance > maxDistance || !d.readTables() {
		r.Fail("bad rANS tables")
		return r.Err()
	}
	lanes := simd.Lanes << d.laneBits
	first, unit := firstIndex>>d.coarse+d.lowest, 22+d.coarse
	d.state = decoderState{
		precision: d.precision, lanes: uint32(lanes), shift: unit - d.precision, origin: -int32(first << d.precision),
		lowest: first << unit, highest: (first + uint32(d.tables()) - 1) << unit, skip: (first + uint32(d.tables())) << unit,
	}
	for lane := range lanes {
		width := d.bits.Get(4) + 15
		d.state.states[lane] = 1<<width | d.bits.Get(width)
	}
	d.wordCount = r.Count(r.Len() / 2)
	d.words = element.Resize(d.words, d.wordCount+tile+simd.Lanes)
	copy(element.AsBytes(d.words), r.Bytes(2*d.wordCount))
	d.bits.Reset(r.Section())
	d.reset(count, distance, flags, 1<<levelBits)
	d.ahead = nil
	return r.Err()
}

func (d *Decoder) readTables() (valid bool) {
	d.slots = element.Resize(d.slots, (d.tables()+1)<<d.precision+3)
	var room [1 << tokenBits]uint32
	for table := range d.tables() {
		t := readRoots(&d.bits, room[:d.tokens()])
		if t == nil {
			return false
		}
		t.spread(d.precision, func(token, start, frequency uint32) {
			base, width := d.bin(token)
			fillSlots(d.slots[table<<d.precision+int(start):], frequency, base<<varbits.WidthBits|width)
		})
	}
	// One more table, of one token, leaves the state as it is at skipped points.
	fillSlots(d.slots[d.tables()<<d.precision:], 1<<d.precision, 0)
	return true
}

// fillSlots writes four slots at a time. What runs over is overwritten by the next token.
func fillSlots(slots []uint32, frequency, bin uint32) {
	const next, both = 1 << 8, 1<<32 + 1
	pair := uint64((frequency-1)<<20|bin)*both + next<<32
	for pairs := element.View[uint64](element.AsBytes(slots[:(frequency+3)&^3])); len(pairs) >= 2; pairs = pairs[2:] {
		pairs[0], pairs[1] = pair, pair+2*next*both
		pair += 4 * next * both
	}
}

// Next returns the next n residuals, which are valid until the next call. There is room for a vector behind them.
func (d *Decoder) Next(n int) []uint32 {
	end := len(d.ahead) + roundUp(max(n-len(d.ahead), 0))
	// The fresh residuals start on a vector's boundary, behind those from before.
	d.residuals = element.Resize(d.residuals, end+2*maxLanes)
	out := d.residuals[maxLanes-len(d.ahead):][:end]
	for done := copy(out, d.ahead); done < end; done += tile {
		cells := out[done:min(done+tile, end)]
		flags, above, history := d.next(len(cells))
		d.state.read = min(d.state.read, d.wordCount+1)
		if simd.Whole(len(cells)) > 0 {
			decodeVector(&d.state, cells, flags, above, history, d.slots, d.words)
		} else {
			d.decode(cells, flags, above, history)
		}
		d.bits.Unpack(cells)
	}
	d.ahead = out[n:]
	return out[:n]
}

func (d *Decoder) decode(cells []uint32, flags []byte, above, history []uint32) {
	s, slots, words := &d.state, d.slots, d.words
	read, precision := s.read, s.precision&31
	var levels, tables [maxLanes]uint32
	for lanes := min(int(s.lanes), maxLanes); len(cells) >= lanes; {
		round, skips, up, now := cells[:lanes], flags[:lanes], above[:lanes+2], history[:lanes]
		for i := range round {
			levels[i] = up[i] + 2*up[i+1] + up[i+2]
			bits := max(min(math.Float32bits(float32(int32(levels[i]))), s.highest), s.lowest)
			if skips[i]&Skip != 0 {
				bits = s.skip
			}
			tables[i] = bits>>(s.shift&31)&^(1<<precision-1) + uint32(s.origin)
		}
		for i := range round {
			x := s.states[i]
			entry := slots[tables[i]|x&(1<<precision-1)]
			x = (entry>>20+1)*(x>>precision) + entry>>8&0xfff
			low := uint32(int32(x-stateFloor) >> 31)
			s.states[i], round[i] = x<<(low&16)|uint32(words[read])&low, entry&0xff
			read += int(low & 1)
		}
		for i, bin := range round {
			next := remember(levels[i], bin>>5, bin&31)
			if skips[i]&Skip != 0 {
				next = levels[i] >> 2
			}
			now[i] = next
		}
		cells, flags, above, history = cells[lanes:], flags[lanes:], above[lanes:], history[lanes:]
	}
	s.read = read
}

// Finish returns an error unless the block ended where its encoder began.
func (d *Decoder) Finish() error {
	whole := d.state.read == d.wordCount && !d.bits.Overrun()
	for _, x := range d.state.states[:d.state.lanes] {
		whole = whole && x == stateFloor
	}
	d.flags = nil
	if !whole {
		return wire.Damaged("the residuals do not end where they should")
	}
	return nil
}
