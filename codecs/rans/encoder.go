package rans

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/gridpress/gridpress/codecs/element"
	"github.com/gridpress/gridpress/codecs/ints"
	"github.com/gridpress/gridpress/codecs/varbits"
	"github.com/gridpress/gridpress/codecs/wire"
	"github.com/gridpress/gridpress/internal/simd"
)

// Encoder collects a block's residuals and then codes them. It keeps its buffers across Reset.
type Encoder struct {
	walk
	shape
	levelBits   uint32   // the first rows' level is 1 << levelBits
	waiting     []uint32 // residuals that do not fill a round yet
	symbols     []uint16 // each point's context and token
	counts      [symbolCount]uint32
	table       [symbolCount]uint32 // each symbol's first slot << 16 | its frequency
	raw, widths []uint32
	states      []uint32
	head, lows  varbits.Writer
	words       []uint16
	spread      int
}

// tinyBlock is the number of points up to which a vector of states costs more bytes than it saves time.
const tinyBlock = 640

// smallBlock is the number of points below which finer tokens cost more in tables than they save.
const smallBlock = 1 << 15

// Reset starts a block of count points, each of which is like the one stride before it. flags is nil or has [Skip] for
// each point. typical is a guess at the mean residual.
func (e *Encoder) Reset(count, stride int, flags []byte, typical uint32) {
	// More lanes decode faster, but each costs about three bytes.
	size := count * (bits.Len32(typical) + 1) / 8
	e.laneBits = uint32(2 + min(max(bits.Len(uint(size))-12, 0)*2/3, 3))
	// Nor should many lanes push the points that give the context far away.
	for e.lanes() > 64 && e.lanes() >= stride || e.lanes() > 32 && e.lanes() >= 2*stride && stride > 16 {
		e.laneBits--
	}
	if count <= tinyBlock {
		e.laneBits = 0
	}
	distance := (e.round()/stride + 1) * stride
	if distance > maxDistance {
		distance = 2*e.round() + 1
	}
	e.mantissa = 2
	if count <= tinyBlock {
		e.mantissa = 0
	} else if count < smallBlock {
		e.mantissa = 1
	}
	e.levelBits = uint32(min(bits.Len32(typical), 23) + 4)
	e.reset(count, e.round(), distance, flags, 1<<e.levelBits)
	e.symbols, e.waiting = element.Resize(e.symbols, e.roundUp(count)), e.waiting[:0]
	e.raw, e.widths = element.Resize(e.raw, tile), element.Resize(e.widths, tile)
	clear(e.counts[:])
	e.lows.Reset()
}

// Add takes the next residuals.
func (e *Encoder) Add(residuals []uint32) {
	if len(e.waiting) > 0 {
		n := min(len(residuals), e.width-len(e.waiting))
		e.waiting, residuals = append(e.waiting, residuals[:n]...), residuals[n:]
		if len(e.waiting) < e.width {
			return
		}
		e.addTile(e.waiting)
	}
	for len(residuals) >= e.width {
		n := min(tile, len(residuals)&^(e.width-1))
		e.addTile(residuals[:n])
		residuals = residuals[n:]
	}
	e.waiting = append(e.waiting[:0], residuals...)
}

func (e *Encoder) addTile(residuals []uint32) {
	n := len(residuals)
	symbols := e.symbols[e.done : e.done+n]
	flags, above, history := e.next(n)
	if simd.Whole(n) > 0 {
		classifyVector(symbols, e.raw[:n], e.widths[:n], residuals, flags, above, history, e.mantissa)
	} else {
		e.classify(symbols, residuals, flags, above, history)
	}
	e.lows.Pack(e.raw[:n], e.widths[:n])
	// Neighbours often have the same symbol; taking four far apart keeps their increments from waiting on each other.
	quarter := n / 4
	a, b, c, d := symbols[:quarter], symbols[quarter:][:quarter], symbols[2*quarter:][:quarter], symbols[3*quarter:][:quarter]
	for i := range a {
		e.counts[a[i]%symbolCount]++
		e.counts[b[i]%symbolCount]++
		e.counts[c[i]%symbolCount]++
		e.counts[d[i]%symbolCount]++
	}
}

func (e *Encoder) classify(symbols []uint16, residuals []uint32, flags []byte, above, history []uint32) {
	for i, z := range residuals {
		width := uint32(max(bits.Len32(z)-1-int(e.mantissa), 0))
		base, around := z>>width, level(above[i], above[i+1], above[i+2])
		e.raw[i], e.widths[i] = z-base<<width, width
		if flags[i]&Skip != 0 {
			symbols[i], history[i] = skipSymbol, around>>2
		} else {
			symbols[i], history[i] = uint16(context(around)<<tokenBits+width<<e.mantissa+base), remember(around, base, width)
		}
	}
}

// Append appends the coded block, once all its residuals are added.
func (e *Encoder) Append(dst []byte) []byte {
	var zeros [maxLanes]uint32
	e.Add(zeros[:len(e.symbols)-e.count])
	e.chooseShape()
	e.head.Reset()
	e.write(&e.head)
	e.head.Put(e.levelBits, 5)
	e.head.PutGolomb(uint32(e.distance-e.width-1), 6)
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
	dst = wire.AppendSection(dst, e.head.Bytes())
	dst = append(binary.AppendUvarint(dst, uint64(len(e.words)-free)), element.AsBytes(e.words[free:])...)
	return wire.AppendSection(dst, e.lows.Bytes())
}

// encode runs from the last symbol to the first, so that the decoder runs forwards. It returns where the words start.
func (e *Encoder) encode(states []uint32) (free int) {
	free = len(e.words)
	for i := len(e.symbols) - 1; i >= 0; i-- {
		entry, state := e.table[e.symbols[i]%symbolCount], &states[i&(len(states)-1)]
		frequency, x := entry&0xffff, *state
		e.words[free-1] = uint16(x)
		full := (frequency - 1 - x>>(31-e.precision)) >> 31
		free, x = free-int(full), x>>(16*full)
		*state = x + entry>>16 + x/frequency*(1<<e.precision-frequency)
	}
	return free
}

// Spread returns about the sum of [ints.Log2] over the residuals of the last Append.
func (e *Encoder) Spread() int { return e.spread }

func (e *Encoder) row(context uint32) []uint32 { return e.counts[context<<tokenBits:][:e.tokens()] }

// rareContext is the count below which an outermost context is better off in its neighbour's table.
const rareContext = 150

func (e *Encoder) chooseShape() {
	var totals [contextCount - 1]uint32
	points, zeros := uint32(0), uint32(0)
	e.spread = 0
	for context := range totals {
		row := e.row(uint32(context))
		if bytes.Equal(element.AsBytes(row), noFlags[:4*len(row)]) {
			continue
		}
		for token, count := range row {
			if count > 0 {
				base, width := e.bin(uint32(token))
				totals[context] += count
				e.spread += int(count) * ints.Log2(uint64(2*base+1)<<width>>1)
			}
		}
		points, zeros = points+totals[context], zeros+row[0]
	}
	e.lowest, e.highest = 0, uint32(len(totals)-1)
	for sum := totals[e.highest]; sum < rareContext && e.highest > 0; sum += totals[e.highest] {
		e.highest--
	}
	for sum := totals[0]; sum < rareContext && e.lowest < e.highest; sum += totals[e.lowest] {
		e.lowest++
	}
	// Nonzero residuals stand for the size of the output, and all residuals for the time.
	size, time := bits.Len32(points-zeros), bits.Len32(points)
	e.coarse = uint32(min(max((18-size)/3, 0), 2))
	e.precision = uint32(min(max(time/2+2, minPrecision+1), 10))
	if time > 16 && size < time-2 { // nearly all zeros, which coarse frequencies would overcharge
		e.precision = maxPrecision
	}
	all := shape{coarse: e.coarse, highest: contextCount}
	e.lowest, e.highest = all.table(e.lowest), all.table(e.highest)
}

func (e *Encoder) writeTables() {
	for table, context := 0, uint32(0); table < e.tables(); table++ {
		first, merged := context, e.row(context)
		for context++; context < contextCount-1 && e.shape.table(context) == uint32(table); context++ {
			for token, count := range e.row(context) {
				merged[token] += count
			}
		}
		t := rootsOf(merged, e.precision)
		t.write(&e.head)
		t.spread(e.precision, func(token, start, frequency uint32) {
			for c := first; c < context; c++ {
				e.table[c<<tokenBits+token] = start<<16 | frequency
			}
		})
	}
	e.table[skipSymbol] = 1 << e.precision
}
