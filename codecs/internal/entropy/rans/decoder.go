package rans

import (
	"math"

	"github.com/gridpress/gridpress/codecs/internal/entropy/stripes"
	"github.com/gridpress/gridpress/codecs/internal/entropy/varbits"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/simd"
	"github.com/gridpress/gridpress/internal/wire"
)

// decoderState is what the kernels work on, and they know the layout.
type decoderState struct {
	states              [maxLanes]uint32
	wordBytes, rawBytes int // how many the last tile took
	// A level gives its table's first slot. The first four are in each of their bytes.
	lowest, highest uint32 // it is clamped to these, less the lowest
	coarse          uint32 // and cut to these bits
	skip            uint32 // or replaced by this, where the point is skipped
	toStart         uint32 // and then shifted up
	precision       uint32
	slotMask        uint32
	// A zig-zag is undone and shifted up by scale. That is to turn it left, and to flip the bits of sign where it is odd.
	turn, sign, scale uint32
	// For each table and slot: the other tokens' frequency << 20 | the token's first slot << 8 | its bin.
	slots [maxSlots + 4]uint32
	raw   stripes.Reader
	scalarState
}

// Decoder gives a block's residuals back, a piece at a time. It keeps its buffers across Reset.
type Decoder struct {
	state *decoderState
	walk
	shape
	words wire.Window
	head  varbits.Reader
	ahead []uint32 // residuals that were decoded to fill a batch, before they were asked for
	last  [Batch]uint32
}

// Reset reads a block that was encoded with that count and those flags.
func (d *Decoder) Reset(r *wire.Reader, count int, flags Flags) error {
	if d.state == nil {
		d.state = new(decoderState)
	}
	d.head.Reset(r.Section())
	valid := d.read(&d.head)
	firstLevel, distance := byte(8*d.head.Get(5)), int(d.head.Golomb(6))+minDistance
	if !valid || count <= tinyBlock && d.lanes() >= simd.Lanes || distance > maxDistance || !d.readTables() {
		r.Fail("bad rANS tables")
		return r.Err()
	}
	s, shift := d.state, 2+d.coarse
	s.lowest, s.highest, s.skip = d.lowest<<shift*0x01010101, d.highest<<shift*0x01010101, uint32(d.tables())<<shift*0x01010101
	s.coarse = 0xff << shift & 0xff * 0x01010101
	s.toStart, s.precision, s.slotMask = d.precision-shift, d.precision, 1<<d.precision-1
	if simd.Whole(d.lanes()) == 0 {
		s.resetScalar(&d.shape)
	}
	for lane := range d.lanes() {
		width := d.head.Get(4) + 15
		s.states[lane] = 1<<width | d.head.Get(width)
	}
	d.words.Reset(r.Section())
	s.raw.Reset(r, count)
	d.reset(count, distance, flags, firstLevel)
	d.ahead = nil
	return r.Err()
}

func (d *Decoder) readTables() (valid bool) {
	var room [maxTokens]uint32
	for table := range d.tables() {
		t := readRoots(&d.head, room[:d.tokens()])
		if t == nil {
			return false
		}
		t.allot(d.precision, func(token, start, frequency uint32) {
			fillSlots(d.state.slots[table<<d.precision+int(start):], frequency, (1<<d.precision-frequency)<<20|start<<8|d.bin(token))
		})
	}
	// One more table, of one token, leaves the state as it is at skipped points.
	clear(d.state.slots[d.tables()<<d.precision:][:1<<d.precision])
	return true
}

// fillSlots writes four slots at a time. What runs over is overwritten by the next token.
func fillSlots(slots []uint32, frequency, entry uint32) {
	pair := uint64(entry) * (1<<32 + 1)
	for pairs := element.View[uint64](element.AsBytes(slots[:(frequency+3)&^3])); len(pairs) >= 2; pairs = pairs[2:] {
		pairs[0], pairs[1] = pair, pair
	}
}

// Read sets each cell to the next residual, shifted up by scale, with its flags below that. Scale is the same for a whole
// block. It may write a batch past the cells' length.
func (d *Decoder) Read(cells []uint32, scale uint32) {
	early := copy(cells, d.ahead)
	if d.ahead = d.ahead[early:]; early == len(cells) {
		return
	}
	fresh, s := cells[early:][:roundUp(len(cells)-early)], d.state
	s.turn, s.sign, s.scale = (scale-1)%32, math.MaxUint32<<scale^1<<((scale-1)%32), scale
	for done := 0; done < len(fresh); done += tile {
		part := fresh[done:min(done+tile, len(fresh))]
		flags, above, history := d.next(len(part))
		words, raw := d.words.Next(2*len(part)+scalarReach), s.raw.Input.Next(4*len(part)+scalarReach)
		switch simd.Whole(d.lanes()) {
		case 16:
			decodeVector16(s, part, flags, above, history, words, raw)
		case 32:
			decodeVector32(s, part, flags, above, history, words, raw)
		case 64:
			decodeVector64(s, part, flags, above, history, words, raw)
		default:
			s.decode(part, flags, above, history, words, raw)
		}
		d.words.Skip(s.wordBytes)
		s.raw.Input.Skip(s.rawBytes)
	}
	d.ahead = append(d.last[:0], fresh[len(cells)-early:]...)
}

// Finish returns an error unless the block ended where its encoder began.
func (d *Decoder) Finish() error {
	whole, err := d.words.Finish(), d.state.raw.Finish()
	for _, x := range d.state.states[:d.lanes()] {
		whole = whole && x == stateFloor
	}
	if d.flags = nil; !whole {
		return wire.Damaged("the residuals do not end where they should")
	}
	return err
}
