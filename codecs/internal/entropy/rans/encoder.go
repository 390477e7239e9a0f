package rans

import (
	"math/bits"

	"github.com/gridpress/gridpress/codecs/internal/entropy/history"
	"github.com/gridpress/gridpress/codecs/internal/entropy/stripes"
	"github.com/gridpress/gridpress/codecs/internal/entropy/varbits"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/simd"
	"github.com/gridpress/gridpress/internal/wire"
)

// Encoder collects a block's residuals and then codes them. It keeps its buffers across Reset.
type Encoder struct {
	walk history.Walk
	shape
	firstMagnitude byte     // what is expected of the first rows
	residuals      []uint32 // in buffer, or where the caller has them
	buffer         []uint32
	added          int
	symbols        []uint16 // each point's context and bin
	counts         histogram
	table          [symbolCount]uint32 // each symbol's first slot << 16 | its frequency
	totals         [skipContext]uint32 // how many residuals each context has
	states         []uint32
	widths         []byte // how many raw bits each point has
	raw            stripes.Writer
	head           varbits.Writer
	words          []uint16
}

// tinyBlock is the number of points up to which a vector of states costs more bytes than it saves time.
const tinyBlock = stripes.FewValues

// largeBlock is the number of points from which a histogram's copies save more time than it takes to fold them.
const largeBlock = 1 << 16

// smallBlock is the number of points below which finer tokens cost more in tables than they save.
const smallBlock = 1 << 15

// Reset starts a block.
func (e *Encoder) Reset(layout history.Layout) {
	e.start(layout)
	e.buffer = element.Resize(e.buffer, len(e.symbols)+simd.Lanes)
	e.residuals = e.buffer
}

func (e *Encoder) start(layout history.Layout) {
	count, typical := layout.Count, layout.Typical
	stride := layout.Row
	if layout.ByPlane {
		stride = layout.Plane
	}
	// More lanes decode faster, but each costs about three bytes.
	size := count * (bits.Len32(typical) + 1) / 8
	e.laneBits = uint32(2 + min(max(bits.Len(uint(size))-12, 0)*2/3, 2))
	if count <= tinyBlock {
		e.laneBits = 0
	} else if count >= smallBlock {
		e.laneBits = max(e.laneBits, 3) // With fewer, the decoder mostly waits.
	}
	distance := (minDistance + stride - 1) / stride * stride
	if distance > maxDistance {
		distance = minDistance + history.Batch // Any nearer, a decoder would wait for its own history.
	}
	e.mantissa = 2
	if count <= tinyBlock {
		e.mantissa = 0
	} else if count < smallBlock {
		e.mantissa = 1
	}
	e.firstMagnitude = byte(8 * (bits.Len32(typical) + 1))
	e.walk.Reset(count, distance, distance, layout.Flags, e.firstMagnitude)
	e.symbols = element.Resize(e.symbols, history.RoundUp(count))
	e.added = 0
	e.widths = element.Resize(e.widths, len(e.symbols))
}

// Next returns room for the next n residuals, which the caller fills before it calls again. The caller may write a
// vector past them.
func (e *Encoder) Next(n int) []uint32 {
	for e.added-e.walk.Done >= history.Batch {
		wholeBatches := (e.added - e.walk.Done) &^ (history.Batch - 1)
		e.addTile(e.residuals[e.walk.Done:][:min(history.Tile, wholeBatches)])
	}
	e.added += n
	return e.residuals[e.added-n : e.added]
}

func (e *Encoder) addTile(residuals []uint32) {
	n := len(residuals)
	symbols := e.symbols[e.walk.Done:][:n]
	widths := e.widths[e.walk.Done:][:n]
	flags, above, own := e.walk.Next(n)
	if simd.Whole(n) > 0 {
		classifyVector(symbols, widths, residuals, flags, above, own, e.mantissa)
	} else {
		for i := 0; i < n; i += history.Batch {
			e.classify(symbols[i:], widths[i:], residuals[i:], (*batch)(flags[i:]), above[i:], (*batch)(own[i:]))
		}
	}
	e.counts.add(symbols, e.walk.Count >= largeBlock)
}

// batch has a byte for each point of a batch.
type batch = [history.Batch]byte

// classify finds the symbols and raw widths of one batch, and fills its own history.
func (e *Encoder) classify(
	symbols []uint16, widths []byte, residuals []uint32, flags *batch, above []byte, own *batch,
) {
	var found batch
	history.SetMagnitudes(own, (*[history.Batch + 2*history.Reach]byte)(above))
	for i, z := range residuals[:history.Batch] {
		width := max(bits.Len32(z)-1-int(e.mantissa), 0)
		bin := byte(width<<baseBits) | byte(z>>(width&31))
		context := min(own[i]>>2, skipContext-1)
		if flags[i]&history.Skip != 0 {
			context = skipContext
		}
		symbols[i] = uint16(context)*binCount + uint16(bin)
		widths[i] = byte(width)
		found[i] = sizes[bin]
	}
	history.Remember(own, &found, flags)
}

// AppendAll codes a block whose residuals are at hand, where they lie. Behind them must be room for the rest of a batch
// and a vector.
func (e *Encoder) AppendAll(dst []byte, layout history.Layout, residuals []uint32) []byte {
	e.start(layout)
	e.residuals = residuals[:len(e.symbols)+simd.Lanes]
	e.Next(layout.Count)
	return e.Append(dst)
}

// Append appends the coded block, once all its residuals are added.
func (e *Encoder) Append(dst []byte) []byte {
	clear(e.Next(len(e.symbols) - e.walk.Count))
	e.Next(0)
	e.counts.fold()
	e.chooseShape()
	e.head.Reset()
	e.write(&e.head)
	e.head.Put(uint32(e.firstMagnitude/8), 5)
	e.head.PutGolomb(uint32(e.walk.Distance-minDistance), 6)
	e.writeTables()

	e.states = element.Resize(e.states, maxLanes)
	states := e.states[:e.lanes()]
	ints.Fill(states, stateFloor)
	e.words = element.Resize(e.words, len(e.symbols)+simd.Lanes)
	free := len(e.words)
	if simd.Whole(len(states)) > 0 {
		encodeVector(states, &free, e.words, e.symbols, &e.table, e.precision)
	} else {
		free = e.encode(states)
	}
	for _, x := range states {
		width := uint32(bits.Len32(x)) - 1
		e.head.Put(width-15, 4)
		e.head.Put(x-1<<width, width)
	}
	e.raw.Reset(e.walk.Count)
	for start, end := range stripes.Backward(e.walk.Count) {
		e.raw.Prepend(e.residuals[start:end], e.widths[start:], nil, 0)
	}
	dst = wire.AppendSection(dst, e.head.Bytes())
	dst = wire.AppendSection(dst, element.AsBytes(e.words[free:]))
	return e.raw.Append(dst)
}

// encode runs from the last symbol to the first, so that the decoder runs forwards. It returns where the words start.
func (e *Encoder) encode(states []uint32) (free int) {
	free = len(e.words)
	for i := len(e.symbols) - 1; i >= 0; i-- {
		entry := e.table[e.symbols[i]%symbolCount]
		state := &states[i&(len(states)-1)]
		frequency, x := entry&0xffff, *state
		// The word is written in any case and kept only where the state is full, which takes no branch.
		e.words[free-1] = uint16(x)
		full := (frequency - 1 - x>>(31-e.precision)) >> 31
		free, x = free-int(full), x>>(16*full)
		*state = x + entry>>16 + x/frequency*(1<<e.precision-frequency)
	}
	return free
}
