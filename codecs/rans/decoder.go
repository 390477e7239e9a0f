package rans

import (
	"github.com/gridpress/gridpress/codecs/element"
	"github.com/gridpress/gridpress/codecs/varbits"
	"github.com/gridpress/gridpress/codecs/wire"
	"github.com/gridpress/gridpress/internal/simd"
)

// decoderState is what the kernel works on. It knows the layout.
type decoderState struct {
	states                             [maxLanes]uint32
	lane, lastLane, read               int
	precision, lowest, highest, coarse uint32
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
	ahead     []uint32 // those that were decoded to fill a vector, before they were asked for
}

// Reset reads a block that was encoded with that count and those flags.
func (d *Decoder) Reset(r *wire.Reader, count int, flags []byte) error {
	d.bits.Reset(r.Section())
	valid := d.shape.read(&d.bits)
	levelBits, distance := d.bits.Get(5), int(d.bits.Golomb(6))+minDistance
	if !valid || levelBits > 28 || distance > maxDistance || !d.readTables() {
		r.Fail("bad rANS tables")
		return r.Err()
	}
	lanes := simd.Lanes << d.laneBits
	d.state = decoderState{lastLane: lanes - 1, precision: d.precision, lowest: d.lowest, highest: d.highest, coarse: d.coarse}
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
	d.slots = element.Resize(d.slots, d.tables()<<d.precision+3)
	var room [1 << tokenBits]uint32
	for table := range d.tables() {
		t := readRoots(&d.bits, room[:d.tokens()])
		if t == nil {
			return false
		}
		slots := d.slots[table<<d.precision:]
		t.spread(d.precision, func(token, start, frequency uint32) {
			base, width := d.bin(token)
			const next = 1 << 8
			pair := uint64((frequency-1)<<20|base<<varbits.WidthBits|width)*(1<<32+1) + next<<32
			// Four at a time; what runs over is overwritten by the next token.
			pairs := element.View[uint64](element.AsBytes(slots[start : start+(frequency+3)&^3]))
			for ; len(pairs) >= 2; pairs = pairs[2:] {
				pairs[0], pairs[1] = pair, pair+2*next*(1<<32+1)
				pair += 4 * next * (1<<32 + 1)
			}
		})
	}
	return true
}

// Next returns the next n residuals, which are valid until the next call. There is room for a vector behind them.
func (d *Decoder) Next(n int) []uint32 {
	end := len(d.ahead) + simd.RoundUp(max(n-len(d.ahead), 0))
	// The fresh residuals start on a vector's boundary, behind those from before.
	d.residuals = element.Resize(d.residuals, end+2*simd.Lanes)
	out := d.residuals[simd.Lanes-len(d.ahead):][:end]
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
	lane, read, precision, slots, words := d.state.lane, d.state.read, d.precision&31, d.slots, d.words
	var tables [contextCount]uint32
	for context := range tables {
		tables[context] = d.table(uint32(context)) << precision
	}
	flags, history, above = flags[:len(cells)], history[:len(cells)], above[:len(cells)+2]
	for i := range cells {
		around, state := level(above[i:i+3]), &d.state.states[(lane+i)&d.state.lastLane%maxLanes]
		if flags[i]&Skip != 0 {
			cells[i], history[i] = 0, around
			continue
		}
		x := *state
		entry := slots[tables[context(around)%contextCount]|x&(1<<precision-1)]
		x = (entry>>20+1)*(x>>precision) + entry>>8&0xfff
		low := (x - stateFloor) >> 31
		*state = x<<(16*low&31) | uint32(words[read])&-low
		read += int(low)
		cells[i], history[i] = entry&0xff, remember(around, entry>>5&7, entry&31)
	}
	d.state.lane, d.state.read = (lane+len(cells))&d.state.lastLane, read
}

// Finish returns an error unless the block ended where its encoder began.
func (d *Decoder) Finish() error {
	whole := d.state.read == d.wordCount && !d.bits.Overrun()
	for _, x := range d.state.states[:d.state.lastLane+1] {
		whole = whole && x == stateFloor
	}
	d.flags = nil
	if !whole {
		return wire.Damaged("the residuals do not end where they should")
	}
	return nil
}
