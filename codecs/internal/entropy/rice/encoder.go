package rice

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/gridpress/gridpress/codecs/internal/entropy/history"
	"github.com/gridpress/gridpress/codecs/internal/entropy/varbits"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/simd"
	"github.com/gridpress/gridpress/internal/wire"
)

// Encoder collects a block's residuals and then codes them. It keeps its buffers across Reset.
type Encoder struct {
	layout         history.Layout
	row            int // how many points back the magnitudes look
	firstMagnitude byte
	residuals      []uint32
	added          int
	walk           walk
	best, other    plan // the plan that Append follows, and room to try another
	trialPoints    int  // how many points must be added before the plan is chosen; 0 once it is
	planned        bool
	estimate       Estimate

	queues  writeQueues
	words   []uint16
	tokens  []byte
	escapes []byte
	head    varbits.Writer
}

// writeQueues holds the low bits that do not fill a word yet.
type writeQueues struct {
	bits, counts [lanes]uint32
}

// Reset starts a block.
func (e *Encoder) Reset(layout history.Layout) {
	e.layout = layout
	e.row = (minDistance + layout.Row - 1) / layout.Row * layout.Row
	if e.row >= layout.Count {
		e.row = minDistance
	}
	e.firstMagnitude = byte(8 * min(bits.Len32(layout.Typical)+1, wordBits))
	e.residuals = element.Resize(e.residuals, history.RoundUp(layout.Count)+simd.Lanes)
	e.added = 0
	e.planned = false
	e.trialPoints = trialPoints(layout)
	e.startPlan(&e.best, 0)
}

// Next returns room for the next n residuals, which the caller fills before it calls again. The caller may write a
// vector past them.
func (e *Encoder) Next(n int) []uint32 {
	// The residuals before are classified while they are in cache.
	if e.added-e.best.points >= history.Tile {
		e.classifyFirst(e.added &^ (history.Batch - 1))
	}
	e.added += n
	return e.residuals[e.added-n : e.added]
}

// Residuals returns all that were added.
func (e *Encoder) Residuals() []uint32 { return e.residuals[:e.added] }

// classify finds the magnitudes and quotients of the plan that the walk follows, up to point n.
func (e *Encoder) classify(p *plan, n int) {
	p.points = n
	for e.walk.Done < n {
		done := e.walk.Done
		t := e.walk.next(min(history.Tile, n-done))
		residuals := e.residuals[done:][:len(t.own)]
		if simd.Active != simd.Portable {
			classifyVector(p.magnitudes[done:], p.quotients[done:], residuals, &t)
		} else {
			classifyTile(p.magnitudes[done:], p.quotients[done:], residuals, &t)
		}
	}
}

func classifyTile(magnitudes, quotients []byte, residuals []uint32, t *tile) {
	for first := 0; first < len(residuals); first += history.Batch {
		own := t.magnitudes(first)
		flags := (*batch)(t.flags[first:])
		copy(magnitudes[first:], own[:])
		var sizes batch
		for i, z := range residuals[first:][:history.Batch] {
			shift := shiftOf(own[i])
			quotient := byte(min(z>>shift|z>>wordBits<<wordBits, escaped))
			sizes[i] = 8*shift + sizeByLength[bits.Len8(quotient)]
			if flags[i]&history.Skip != 0 {
				quotient = skipped
			}
			quotients[first+i] = quotient
		}
		history.Remember(own, &sizes, flags)
	}
}

// Append appends the coded block, once all its residuals are added.
func (e *Encoder) Append(dst []byte) []byte {
	e.Estimate()
	p := &e.best
	c := &codes[p.code]
	words := e.writeLowBits(p, c)
	e.writeEscapes(p.quotients)
	e.writeHead(p)
	dst = wire.AppendSection(dst, e.head.Bytes())
	dst = e.appendTokens(dst, p.quotients, c)
	dst = wire.AppendSection(dst, element.AsBytes(words))
	return wire.AppendSection(dst, e.escapes)
}

// distanceOrder is the Golomb order of the two distances in the head.
const distanceOrder = 6

func (e *Encoder) writeHead(p *plan) {
	e.head.Reset()
	e.head.Put(uint32(p.code), 2)
	e.head.Put(uint32(e.firstMagnitude/8), 5)
	e.head.PutGolomb(uint32(e.row-minDistance), distanceOrder)
	e.head.PutGolomb(uint32(p.plane), distanceOrder)
	for lane, count := range e.queues.counts {
		e.head.Put(count, 4)
		e.head.Put(e.queues.bits[lane], count)
	}
}

// writeLowBits runs from the last residual to the first, so that each word stands where the decoder will ask for it.
func (e *Encoder) writeLowBits(p *plan, c *code) []uint16 {
	e.queues = writeQueues{}
	e.words = element.Resize(e.words, len(p.quotients)+simd.Lanes)
	free := len(e.words)
	if simd.Active != simd.Portable {
		prependVector(&e.queues, &free, e.words, e.residuals, p.magnitudes, p.quotients, c)
		return e.words[free:]
	}
	for i := len(p.quotients) - 1; i >= 0; i-- {
		lane := i % lanes
		width := uint32(c.width(shiftOf(p.magnitudes[i]), p.quotients[i]))
		pending := e.queues.bits[lane] | e.residuals[i]&(1<<width-1)<<e.queues.counts[lane]
		count := e.queues.counts[lane] + width
		// The word is written in any case and kept only where it is full, which takes no branch.
		e.words[free-1] = uint16(pending)
		free -= int(count / wordBits)
		e.queues.bits[lane] = pending >> (count & wordBits)
		e.queues.counts[lane] = count % wordBits
	}
	return e.words[free:]
}

func (e *Encoder) writeEscapes(quotients []byte) {
	e.escapes = e.escapes[:0]
	for i := 0; ; i++ {
		gap := bytes.IndexByte(quotients[i:], escaped)
		if gap < 0 {
			return
		}
		i += gap
		e.escapes = binary.AppendUvarint(e.escapes, uint64(e.residuals[i]))
	}
}
