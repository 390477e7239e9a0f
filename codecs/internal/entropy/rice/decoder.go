package rice

import (
	"math"
	"math/bits"

	"github.com/gridpress/gridpress/codecs/internal/entropy/history"
	"github.com/gridpress/gridpress/codecs/internal/entropy/varbits"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/simd"
	"github.com/gridpress/gridpress/internal/wire"
)

// decoderState is what the kernel works on.
type decoderState struct {
	queues [lanes]uint16 // each lane's next low bits, from the top down, and then zeros
	counts [lanes]byte   // how many bits each queue has
	code   *code
	scale  uint32
	// These fields tell of the last tile.
	tokensUsed, wordsUsed int
	anyEscapes            uint64                       // not 0 if any residual escaped
	escapes               [history.Tile / lanes]uint32 // a bit for each point whose residual escaped
}

// Decoder gives a block's residuals back, a piece at a time. It keeps its buffers across Reset.
type Decoder struct {
	state   decoderState
	walk    walk
	tokens  tokenReader
	words   wire.Window
	escapes wire.Reader
	head    varbits.Reader
	surplus history.Surplus
	ranOut  bool // the block has fewer tokens than points
}

// Reset reads a block that was encoded with that count and those flags.
func (d *Decoder) Reset(r *wire.Reader, count int, flags history.Flags) error {
	s := &d.state
	d.head.Reset(r.Section())
	s.code = &codes[d.head.Get(2)]
	firstMagnitude := byte(8 * d.head.Get(5))
	row := int(d.head.Golomb(distanceOrder)) + minDistance
	plane := int(d.head.Golomb(distanceOrder))
	if row > max(count, minDistance) || plane > count || plane > 0 && plane < minDistance {
		r.Fail("a Rice coder's distances do not fit the block")
		return r.Err()
	}
	for lane := range lanes {
		count := d.head.Get(4)
		s.counts[lane] = byte(count)
		s.queues[lane] = uint16(d.head.Get(count) << (wordBits - count))
	}
	d.tokens.reset(r.Section())
	d.words.Reset(r.Section())
	d.escapes = wire.NewReader(r.Section())
	d.walk.reset(count, row, plane, flags, firstMagnitude)
	d.surplus.Reset()
	d.ranOut = false
	return r.Err()
}

// Read sets each cell to the next residual, shifted up by scale, with its flags below that. Scale is at most 14, and
// the same for a whole block. Read may write a batch past the cells' length.
func (d *Decoder) Read(cells []uint32, scale uint32) {
	d.state.scale = scale
	d.surplus.Fill(cells, func(part []uint32) {
		for len(part) > 0 {
			t := d.walk.next(len(part))
			d.decodeTile(part[:len(t.own)], &t)
			part = part[len(t.own):]
		}
	})
}

func (d *Decoder) decodeTile(cells []uint32, t *tile) {
	s := &d.state
	d.tokens.scan(len(cells))
	words := element.View[uint16](d.words.Next(2 * (len(cells) + simd.Lanes)))
	if simd.Active != simd.Portable {
		decodeVector(s, cells, t, d.tokens.places[:], words)
	} else {
		s.decode(cells, t, d.tokens.places[:], words)
	}
	d.words.Skip(2 * s.wordsUsed)
	if !d.tokens.drop(s.tokensUsed) {
		d.ranOut = true
	}
	if s.anyEscapes != 0 {
		d.addEscapes(cells)
	}
}

// addEscapes gives the cells whose residuals escaped those residuals. Until then they hold only their flags.
func (d *Decoder) addEscapes(cells []uint32) {
	for group, set := range d.state.escapes[:len(cells)/lanes] {
		for ; set != 0; set &= set - 1 {
			z := uint32(d.escapes.Count(math.MaxUint32))
			cells[group*lanes+bits.TrailingZeros32(set)] |= ints.Unzigzag(z) << d.state.scale
		}
	}
}

// decode is the portable twin of the decoding kernel.
func (s *decoderState) decode(cells []uint32, t *tile, places []byte, words []uint16) {
	c := s.code
	tokensUsed, wordsUsed := 0, 0
	s.anyEscapes = 0
	clear(s.escapes[:])
	for first := 0; first < len(cells); first += history.Batch {
		own := t.magnitudes(first)
		flags := (*batch)(t.flags[first:])
		out := (*[history.Batch]uint32)(cells[first:])
		var sizes batch
		for i, flag := range flags {
			out[i] = uint32(flag)
			if flag&history.Skip != 0 {
				continue
			}
			token := (places[tokensUsed+1] - places[tokensUsed] - 1) % maxTokens
			tokensUsed++
			shift := shiftOf(own[i])
			sizes[i] = 8*shift + c.size[token]
			if c.regular[token] == 0 {
				s.escapes[(first+i)/lanes] |= 1 << (i % lanes)
				s.anyEscapes = 1
				continue
			}
			lane := i % lanes
			width := uint32(shift+c.extra[token]) % wordBits
			count := uint32(s.counts[lane])
			// This is 1 where the queue is too short, and the next word must join it.
			refill := (count - width) >> 31
			queue := uint32(s.queues[lane])<<wordBits | uint32(words[wordsUsed])*refill<<((wordBits-count)%32)
			wordsUsed += int(refill)
			joined := (uint64(c.base[token])<<32 | uint64(queue)) << width
			s.queues[lane] = uint16(joined >> wordBits)
			s.counts[lane] = byte((count - width) % wordBits)
			out[i] |= ints.Unzigzag(uint32(joined>>32)) << (s.scale % 32)
		}
		history.Remember(own, &sizes, flags)
	}
	s.tokensUsed = tokensUsed
	s.wordsUsed = wordsUsed
}

// refills has, for each set of eight lanes, the byte shuffle that gives those lanes the next words and the others 0.
var refills = func() (table [256][16]byte) { //nolint:unused // The kernel reads it.
	const zero = 0x80
	for set := range table {
		next := byte(0)
		for lane := range 8 {
			table[set][2*lane] = zero
			table[set][2*lane+1] = zero
			if set>>lane&1 == 1 {
				table[set][2*lane] = next
				table[set][2*lane+1] = next + 1
				next += 2
			}
		}
	}
	return table
}()

// Finish returns an error unless the block ended where its encoder began.
func (d *Decoder) Finish() error {
	d.walk.Release()
	tokensEnded := d.tokens.finish() && !d.ranOut
	wordsEnded := d.words.Finish() && d.state.counts == [lanes]byte{}
	escapesEnded := d.escapes.Err() == nil && d.escapes.Len() == 0
	d.escapes = wire.Reader{}
	if !tokensEnded || !wordsEnded || !escapesEnded {
		return wire.Damaged("the residuals do not end where they should")
	}
	return nil
}
