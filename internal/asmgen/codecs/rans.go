package main

import (
	"math/bits"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	v "github.com/gridpress/gridpress/internal/asmgen/vec"
)

func ransKernels() {
	v.Kernel("classifyVector", "symbols []uint16, raw, widths, residuals []uint32, skips []byte, above, history []uint32, mantissa uint32", classify)
	v.Kernel("encodeVector", "states []uint32, free *int, words, symbols []uint16, table *[symbolCount]uint32, precision uint32", encodeSymbols)
	v.Kernel("decodeVector", "s *decoderState, cells, slots []uint32, words []uint16", decodeSymbols)
	v.Kernel("selectVector", "s *selector, cells []uint32, skips []byte, above, history []uint32", selectTables)
	v.Kernel("rememberVector", "cells []uint32, skips []byte, history []uint32", rememberBins)
}

// The twins of these constants are in package rans.
const (
	skipBit    = 2
	skipSymbol = 63 << 7
	levelBias  = 4
	firstIndex = 2 * (127 + 4)
	stateFloor = 1 << 15
)

func level(above, i reg.Register) v.V {
	middle := v.Load(v.At(above, i, 4).Offset(4))
	return v.Add(v.Add(v.Add(middle, middle), v.At(above, i, 4)), v.At(above, i, 4).Offset(8))
}

// remember takes the base times 32.
func remember(to operand.Mem, skipped v.Mask, level, base, width v.V) {
	level = v.Shr(level, 2)
	size := v.ShlBy(base, v.Min(width, v.Const(20)))
	v.Store(to, v.Select(skipped, level, v.Shr(v.Add(v.Add(level, v.Const(levelBias)), size), 1)))
}

func isSkipped(skips, i reg.Register) v.Mask {
	return v.HasBit(v.LoadBytes(v.At(skips, i, 1)), skipBit)
}

func classify() {
	symbols, raw, widths, residuals := v.Base("symbols"), v.Base("raw"), v.Base("widths"), v.Base("residuals")
	skips, above, history := v.Base("skips"), v.Base("above"), v.Base("history")
	mantissa := v.SplatArg("mantissa")
	exponentOfWidth0 := v.Add(mantissa, v.Const(126))
	v.Each("symbols", func(i reg.Register) {
		z := v.Load(v.At(residuals, i, 4))
		// Clearing a bit below the leading one keeps the conversion from rounding up to the next power of two.
		exponent := v.Shr(v.Float(v.Shr(v.Without(z, v.Shr(z, 8)), 1)), 23)
		width := v.Max(v.Sub(exponent, exponentOfWidth0), v.Const(0))
		base := v.ShrBy(z, width)
		v.Store(v.At(raw, i, 4), v.LowBits(z, width))
		v.Store(v.At(widths, i, 4), width)
		around, skipped := level(above, i), isSkipped(skips, i)
		remember(v.At(history, i, 4), skipped, around, v.Shl(base, 5), width)
		symbol := v.Add(v.Shl(v.Sub(v.Shr(v.Float(around), 22), v.Const(firstIndex)), 7), v.Add(v.ShlBy(width, mantissa), base))
		v.StoreNarrow(v.At(symbols, i, 2), v.Select(skipped, v.Const(skipSymbol), symbol), 2)
	})
}

// laneOrders returns a table with a byte for each of 8 lanes, for each mask of those lanes.
func laneOrders(source func(mask uint8, lane int) int) reg.Register {
	table := v.Table(512, func(word int) (packed uint32) {
		for b := range 4 {
			packed |= uint32(source(uint8(word/2), word%2*4+b)) << (8 * b)
		}
		return packed
	})
	base := GP64()
	LEAQ(table, base)
	return base
}

func rank(mask uint8, lane int) int { return bits.OnesCount8(mask & (1<<lane - 1)) }

// toTheEnd orders the lanes of mask so that they end at the last lane.
func toTheEnd(mask uint8, lane int) int {
	for source := range 8 {
		if mask>>source&1 == 1 && 8-bits.OnesCount8(mask)+rank(mask, source) == lane {
			return source
		}
	}
	return 0
}

func encodeSymbols() {
	states, lastLane, words, symbols, table := v.Ptr(v.Base("states"), 0), v.Len("states"), v.Base("words"), v.Base("symbols"), v.NewGatherer(v.Int("table"))
	DECQ(lastLane)
	free := v.Copy(v.Ptr(v.Int("free"), 0))
	precision := v.SplatArg("precision")
	headroom := v.Sub(v.Load(v.Const(31)), precision)
	var orders reg.Register
	if !v.Wide() {
		orders = laneOrders(toTheEnd)
	}
	i := v.Len("symbols")
	v.Each("symbols", func(reg.Register) {
		SUBQ(operand.I8(v.Lanes), i)
		lane := v.Copy(i)
		ANDQ(lastLane, lane)
		entry := table.At(v.At(symbols, i, 2), 2)
		frequency, x := v.And(entry, v.Const(0xffff)), v.Load(states.Idx(lane, 4))
		largest := v.Sub(frequency, v.Const(1))
		full := v.Greater(v.ShrBy(x, headroom), largest)
		count := full.Bits()
		var out v.V
		if v.Wide() {
			reverse := v.Load(v.PerLane(func(lane int) uint32 { return uint32(15 - lane) }))
			reversed := v.Permute(x, reverse)
			reversedFull := v.Greater(v.ShrBy(reversed, headroom), v.Permute(largest, reverse))
			out = v.Permute(v.Do(func(ops ...v.Op) { VPCOMPRESSD_Z(ops[0], ops[1], ops[2]) }, reversed, reversedFull.Register), reverse)
		} else {
			out = v.Permute(x, v.LoadBytes(v.At(orders, count, 8)))
		}
		v.StoreNarrow(v.At(words, free, 2).Offset(-2*v.Lanes), out, 2)
		POPCNTQ(count, count)
		SUBQ(count, free)
		x = v.Select(full, v.Shr(x, 16), x)
		// The quotient is below 2^23, so in float32 it is off by one at most.
		quotient := v.Do(VCVTTPS2DQ, v.Do(VDIVPS, v.Float(frequency), v.Float(x)))
		rest := v.Sub(x, v.Mul(quotient, frequency))
		quotient = v.Sub(v.Add(quotient, v.Sar(rest, 31)), v.Sar(v.Sub(largest, rest), 31))
		gap := v.Sub(v.ShlBy(v.Load(v.Const(1)), precision), frequency)
		v.Store(states.Idx(lane, 4), v.Add(v.Add(x, v.Shr(entry, 16)), v.Mul(quotient, gap)))
	})
	MOVQ(free, v.Ptr(v.Int("free"), 0))
}

func selectTables() {
	s, cells, skips, above, history := v.Int("s"), v.Base("cells"), v.Base("skips"), v.Base("above"), v.Base("history")
	field := func(i int) v.V { return v.Splat(v.Ptr(s, 4*i)) }
	lowest, highest, skip, shift, precision := field(0), field(1), field(2), field(3), field(4)
	v.Each("cells", func(i reg.Register) {
		around := level(above, i)
		v.Store(v.At(history, i, 4), around)
		bits := v.Sub(v.Select(isSkipped(skips, i), skip, v.Max(v.Min(v.Float(around), highest), lowest)), lowest)
		v.Store(v.At(cells, i, 4), v.ShlBy(v.ShrBy(bits, shift), precision))
	})
}

func rememberBins() {
	cells, skips, history := v.Base("cells"), v.Base("skips"), v.Base("history")
	v.Each("cells", func(i reg.Register) {
		bin := v.Load(v.At(cells, i, 4))
		remember(v.At(history, i, 4), isSkipped(skips, i), v.Load(v.At(history, i, 4)), v.And(bin, v.Const(0xe0)), v.And(bin, v.Const(31)))
	})
}

// decodeSymbols adds a state's slot to its next cell as soon as it has the state, so that the loads for that cell wait
// for nothing when their turn comes. That writes to one round of cells past the end.
func decodeSymbols() {
	s, cells, table := v.Int("s"), v.Base("cells"), v.NewGatherer(v.Base("slots"))
	states, lanes, words, precision := v.Copy(v.Ptr(s, 0)), v.Copy(v.Ptr(s, 8)), GP64(), v.Splat(v.Ptr(s, 32))
	LEAQ(v.At(v.Base("words"), v.Copy(v.Ptr(s, 24)), 2), words)
	slots, floor := v.LowBits(v.Const(^uint32(0)), precision), v.Load(v.Const(stateFloor))
	addSlot := func(cell operand.Mem, x v.V) { v.Store(cell, v.Merge(slots, x, v.Load(cell))) }
	v.Repeat(lanes, v.Lanes, func(i reg.Register) { addSlot(v.At(cells, i, 4), v.Load(v.At(states, i, 4))) })
	var orders reg.Register
	if !v.Wide() {
		orders = laneOrders(rank)
	}
	nextRound := GP64()
	LEAQ(v.At(cells, lanes, 4), nextRound)
	DECQ(lanes)
	v.Each("cells", func(i reg.Register) {
		lane := v.Copy(i)
		ANDQ(lanes, lane)
		entry, quotient := table.At(v.At(cells, i, 4), 4), v.ShrBy(v.Load(v.At(states, lane, 4)), precision)
		v.Store(v.At(cells, i, 4), v.And(entry, v.Const(0xff)))
		x := v.Add(v.Mul(quotient, v.Shr(entry, 20)), v.Add(quotient, v.And(v.Shr(entry, 8), v.Const(0xfff))))
		low := v.Greater(floor, x)
		taken, fresh := low.Bits(), v.Do(VPMOVZXWD, v.Ptr(words, 0))
		if v.Wide() {
			VPEXPANDD_Z(fresh, low.Register, fresh)
			VPSLLD(operand.U8(16), x, low.Register, x)
			x = v.Or(x, fresh)
		} else {
			x = v.Select(low, v.Or(v.Shl(x, 16), v.Permute(fresh, v.LoadBytes(v.At(orders, taken, 8)))), x)
		}
		v.Store(v.At(states, lane, 4), x)
		addSlot(v.At(nextRound, i, 4), x)
		POPCNTQ(taken, taken)
		LEAQ(v.At(words, taken, 2), words)
	})
	SUBQ(v.Base("words"), words)
	SHRQ(operand.U8(1), words)
	MOVQ(words, v.Ptr(s, 24))
}
