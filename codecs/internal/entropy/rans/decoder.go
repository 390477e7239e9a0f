package rans

import (
	"github.com/gridpress/gridpress/codecs/internal/entropy/history"
	"github.com/gridpress/gridpress/codecs/internal/entropy/stripes"
	"github.com/gridpress/gridpress/codecs/internal/entropy/varbits"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/simd"
	"github.com/gridpress/gridpress/internal/wire"
)

// decoderState is what the kernels work on, and they know the layout.
type decoderState struct {
	states              [maxLanes]uint32
	wordBytes, rawBytes int // how much input the last tile took
	// These fields lead from a magnitude to its table's first slot. The first four repeat their value in each byte.
	lowest, highest uint32 // it is clamped to these, less the lowest
	coarse          uint32 // and cut to these bits
	skip            uint32 // or replaced by this, where the point is skipped
	toStart         uint32 // and then shifted up
	precision       uint32
	slotMask        uint32
	scale           uint32 // how far residuals are shifted up in their cells
	// For each table and slot: the other tokens' frequency << 20 | the token's first slot << 8 | its bin.
	slots [maxSlots + 4]uint32
	raw   stripes.Reader
	scalarState
}

// Decoder gives a block's residuals back, a piece at a time. It keeps its buffers across Reset.
type Decoder struct {
	state *decoderState
	walk  history.Walk
	shape
	words   wire.Window
	head    varbits.Reader
	surplus history.Surplus
}

// Reset reads a block that was encoded with that count and those flags.
func (d *Decoder) Reset(r *wire.Reader, count int, flags history.Flags) error {
	if d.state == nil {
		d.state = new(decoderState)
	}
	d.head.Reset(r.Section())
	valid := d.read(&d.head)
	firstMagnitude := byte(8 * d.head.Get(5))
	distance := int(d.head.Golomb(6)) + minDistance
	tooManyLanes := count <= tinyBlock && d.lanes() >= simd.Lanes
	if !valid || tooManyLanes || distance > maxDistance || !d.readTables() {
		r.Fail("bad rANS tables")
		return r.Err()
	}
	s, shift := d.state, 2+d.coarse
	inEachByte := func(value uint32) uint32 { return value << shift & 0xff * 0x01010101 }
	s.lowest = inEachByte(d.lowest)
	s.highest = inEachByte(d.highest)
	s.skip = inEachByte(uint32(d.tables()))
	s.coarse = inEachByte(0xff)
	s.toStart = d.precision - shift
	s.precision = d.precision
	s.slotMask = 1<<d.precision - 1
	if simd.Whole(d.lanes()) == 0 {
		s.resetScalar(&d.shape)
	}
	for lane := range d.lanes() {
		width := d.head.Get(4) + 15
		s.states[lane] = 1<<width | d.head.Get(width)
	}
	d.words.Reset(r.Section())
	s.raw.Reset(r, count)
	d.walk.Reset(count, distance, distance, flags, firstMagnitude)
	d.surplus.Reset()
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
			entry := (1<<d.precision-frequency)<<20 | start<<8 | d.bin(token)
			fillSlots(d.state.slots[table<<d.precision+int(start):], frequency, entry)
		})
	}
	// One more table, of one token, leaves the state as it is at skipped points.
	clear(d.state.slots[d.tables()<<d.precision:][:1<<d.precision])
	return true
}

// fillSlots writes four slots at a time. What runs over is overwritten by the next token.
func fillSlots(slots []uint32, frequency, entry uint32) {
	pair := uint64(entry) * (1<<32 + 1)
	pairs := element.View[uint64](element.AsBytes(slots[:(frequency+3)&^3]))
	for ; len(pairs) >= 2; pairs = pairs[2:] {
		pairs[0], pairs[1] = pair, pair
	}
}

// Read sets each cell to the next residual, shifted up by scale, with its flags below that. Scale is the same for a
// whole block. Read may write a batch past the cells' length.
func (d *Decoder) Read(cells []uint32, scale uint32) {
	d.state.scale = scale
	d.surplus.Fill(cells, d.decodeTile)
}

func (d *Decoder) decodeTile(cells []uint32) {
	s := d.state
	flags, above, own := d.walk.Next(len(cells))
	words := d.words.Next(2*len(cells) + scalarReach)
	raw := s.raw.Input.Next(4*len(cells) + scalarReach)
	switch simd.Whole(d.lanes()) {
	case 16:
		decodeVector16(s, cells, flags, above, own, words, raw)
	case 32:
		decodeVector32(s, cells, flags, above, own, words, raw)
	case 64:
		decodeVector64(s, cells, flags, above, own, words, raw)
	default:
		s.decode(cells, flags, above, own, words, raw)
	}
	d.words.Skip(s.wordBytes)
	s.raw.Input.Skip(s.rawBytes)
}

// Finish returns an error unless the block ended where its encoder began.
func (d *Decoder) Finish() error {
	whole := d.words.Finish()
	err := d.state.raw.Finish()
	for _, x := range d.state.states[:d.lanes()] {
		whole = whole && x == stateFloor
	}
	d.walk.Release()
	if !whole {
		return wire.Damaged("the residuals do not end where they should")
	}
	return err
}
