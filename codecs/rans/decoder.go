package rans

import (
	"math"

	"github.com/gridpress/gridpress/codecs/element"
	"github.com/gridpress/gridpress/codecs/varbits"
	"github.com/gridpress/gridpress/codecs/wire"
	"github.com/gridpress/gridpress/internal/simd"
)

// decoderState is what changes as symbols are decoded. The kernel knows the layout.
type decoderState struct {
	states    []uint32
	read      int // words
	precision uint32
}

// selector finds a level's table from its bits as a float32. The kernel knows the layout.
type selector struct {
	lowest, highest uint32 // the bits are clamped to these
	skip            uint32 // or replaced by this, where the point is skipped
	shift           uint32 // of the bits that are left over lowest
	precision       uint32
}

// Decoder gives a block's residuals back, a piece at a time. It keeps its buffers across Reset.
type Decoder struct {
	walk
	shape
	state     decoderState
	selector  selector
	slots     []uint32             // for each table and slot: frequency-1 << 20 | slot-start << 8 | base << 5 | width
	words     []uint16             // with room for a tile to run past the end
	starts    [contextCount]uint32 // where each context's table starts, for the portable twin
	wordCount int
	bits      varbits.Reader
	residuals []uint32
	ahead     []uint32 // those that were decoded to fill a round, before they were asked for
}

// Reset reads a block that was encoded with that count and those flags.
func (d *Decoder) Reset(r *wire.Reader, count int, flags []byte) error {
	d.bits.Reset(r.Section())
	valid := d.read(&d.bits)
	lanes := d.lanes()
	levelBits, distance := d.bits.Get(5), int(d.bits.Golomb(6))+d.round()+1
	if !valid || levelBits < 2 || levelBits > 28 || distance > maxDistance || !d.readTables() {
		r.Fail("bad rANS tables")
		return r.Err()
	}
	first, shift, tables := firstIndex>>d.coarse+d.lowest, 22+d.coarse, uint32(d.tables())
	if first+tables > math.MaxInt32>>shift {
		r.Fail("bad rANS contexts")
	}
	d.selector = selector{first << shift, (first + tables - 1) << shift, (first + tables) << shift, shift, d.precision}
	for context := range uint32(contextCount - 1) {
		d.starts[context] = d.table(context) << d.precision
	}
	d.state = decoderState{element.Resize(d.state.states, maxLanes)[:lanes], 0, d.precision}
	for lane := range lanes {
		width := d.bits.Get(4) + 15
		d.state.states[lane] = 1<<width | d.bits.Get(width)
	}
	d.wordCount = r.Count(r.Len() / 2)
	d.words = element.Resize(d.words, d.wordCount+tile+2*maxLanes+1)
	copy(element.AsBytes(d.words), r.Bytes(2*d.wordCount))
	d.bits.Reset(r.Section())
	d.reset(count, d.round(), distance, flags, 1<<levelBits)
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
	end := len(d.ahead) + d.roundUp(max(n-len(d.ahead), 0))
	// The fresh residuals start on a vector's boundary, behind those from before.
	d.residuals = element.Resize(d.residuals, end+2*maxLanes)
	out := d.residuals[maxLanes-len(d.ahead):][:end]
	fresh := out[copy(out, d.ahead):]
	for done, stretch := 0, min(tile, (d.distance-1)&^(d.width-1)); done < len(fresh); done += stretch {
		cells := fresh[done:min(done+stretch, len(fresh))]
		flags, above, history := d.next(len(cells))
		d.state.read = min(d.state.read, d.wordCount+1)
		if simd.Whole(d.lanes()) > 0 {
			selectVector(&d.selector, cells, flags, above, history)
			decodeVector(&d.state, cells, d.slots, d.words)
			rememberVector(cells, flags, history)
		} else {
			d.decode(cells, flags, above, history)
		}
	}
	d.bits.Unpack(fresh)
	d.ahead = out[n:]
	return out[:n]
}

// binSizes has what remember adds to a quarter of the level, for each bin.
var binSizes = func() (sizes [256]uint32) {
	for bin := range uint32(256) {
		sizes[bin] = 2 * remember(0, bin>>5, bin&31)
	}
	return sizes
}()

// decode is the portable twin of all three kernels. It sets each cell to its token's bin.
func (d *Decoder) decode(cells []uint32, flags []byte, above, history []uint32) {
	upLeft, up, starts := above[0], above[1], &d.starts
	flags, above, history = flags[:len(cells)], above[2:][:len(cells)], history[:len(cells)]
	for i, upRight := range above {
		around := level(upLeft, up, upRight)
		start := starts[context(around)%contextCount]
		if flags[i]&Skip != 0 {
			start = skipped
		}
		cells[i], history[i], upLeft, up = start, around>>2, up, upRight
	}
	for lanes := len(d.state.states); len(cells) >= lanes; cells, history = cells[lanes:], history[lanes:] {
		d.decodeRound(cells[:lanes], history)
	}
}

// skipped stands in a cell for its table.
const skipped = math.MaxUint32

func (d *Decoder) decodeRound(cells, history []uint32) {
	// Few enough things are live in each of the two loops that they all stay in registers.
	states, slots, precision := d.state.states[:len(cells)], d.slots, d.precision&31
	history = history[:len(cells)]
	for i, table := range cells {
		if cells[i] = 0; table != skipped {
			x := states[i]
			entry := slots[table|x&(1<<precision-1)]
			cells[i], history[i] = entry&0xff, (history[i]+binSizes[byte(entry)])>>1
			states[i] = (entry>>20+1)*(x>>precision) + entry>>8&0xfff
		}
	}
	words, read := (*[2 * maxLanes]uint16)(d.words[d.state.read:]), uint8(0)
	for i, x := range states {
		refilled, low := x<<16|uint32(words[read]), (x-stateFloor)>>31
		if x < stateFloor {
			x = refilled
		}
		states[i], read = x, read+uint8(low)
	}
	d.state.read += int(read)
}

// Finish returns an error unless the block ended where its encoder began.
func (d *Decoder) Finish() error {
	whole := d.state.read == d.wordCount && !d.bits.Overrun()
	for _, x := range d.state.states {
		whole = whole && x == stateFloor
	}
	d.flags = nil
	if !whole {
		return wire.Damaged("the residuals do not end where they should")
	}
	return nil
}
