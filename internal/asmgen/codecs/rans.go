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
	v.Kernel("decodeVector", "s *decoderState, cells []uint32, skips []byte, above, history, table []uint32, words []uint16", decodeSymbols)
}

// The twins of these constants are in package rans.
const (
	skipBit    = 2
	skipSymbol = 63 << 7
	levelBias  = 2
	firstIndex = 2 * 128 // the context bits of levelBias as a float32
	stateFloor = 1 << 15
)

func level(above, i reg.Register) v.V {
	middle := v.Load(v.At(above, i, 4).Offset(4))
	return v.Shr(v.Add(v.Add(v.Add(middle, middle), v.At(above, i, 4)), v.At(above, i, 4).Offset(8)), 2)
}

// halfOctave returns the context of a level, plus firstIndex.
func halfOctave(level v.V) v.V { return v.Shr(v.Float(v.Add(level, v.Const(levelBias))), 22) }

func remember(to operand.Mem, skipped v.Mask, level, base, width v.V) {
	middle := v.Sub(v.ShlBy(v.Or(v.Shl(base, 4), v.Const(8)), v.Min(width, v.Const(22))), v.Const(8))
	v.Store(to, v.Select(skipped, level, v.Shr(v.Add(level, middle), 1)))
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
		around, skipped := level(above, i), v.HasBit(v.LoadBytes(v.At(skips, i, 1)), skipBit)
		remember(v.At(history, i, 4), skipped, around, base, width)
		symbol := v.Add(v.Shl(v.Sub(halfOctave(around), v.Const(firstIndex)), 7), v.Add(v.ShlBy(width, mantissa), base))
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
	states, lastLane, words, symbols, table := v.Base("states"), v.Len("states"), v.Base("words"), v.Base("symbols"), v.Int("table")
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
		entry := v.GatherFrom(table, func(lane int, into reg.GPVirtual) { MOVWLZX(v.At(symbols, i, 2).Offset(2*lane), into.As32()) })
		frequency, x := v.And(entry, v.Const(0xffff)), v.Load(v.At(states, lane, 4))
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
		v.Store(v.At(states, lane, 4), v.Add(v.Add(x, v.Shr(entry, 16)), v.Mul(quotient, gap)))
	})
	MOVQ(free, v.Ptr(v.Int("free"), 0))
}

func decodeSymbols() {
	s, cells, skips, above, history, words := v.Int("s"), v.Base("cells"), v.Base("skips"), v.Base("above"), v.Base("history"), v.Base("words")
	field := func(name string) operand.Mem {
		return v.Ptr(s, map[string]int{"lane": 256, "lastLane": 264, "read": 272, "precision": 280, "lowest": 284, "highest": 288, "coarse": 292}[name])
	}
	gather := v.Gatherer(v.Base("table"))
	lane, read, count := v.Copy(field("lane")), v.Copy(field("read")), AllocLocal(8)
	MOVQ(v.Len("cells"), count)
	precision, coarse := v.Splat(field("precision")), v.Splat(field("coarse"))
	lowest, highest := v.Add(v.Splat(field("lowest")), v.Const(firstIndex)), v.Add(v.Splat(field("highest")), v.Const(firstIndex))
	slots := v.LowBits(v.Const(^uint32(0)), precision)
	var orders reg.Register
	if !v.Wide() {
		orders = laneOrders(rank)
	}
	v.Loop(count, v.Lanes, func(i reg.Register) {
		around, x := level(above, i), v.Load(v.At(s, lane, 4))
		table := v.ShrBy(v.Sub(v.Max(v.Min(halfOctave(around), highest), lowest), lowest), coarse)
		entry := gather(v.Or(v.ShlBy(table, precision), v.And(x, slots)))
		skipped := v.HasBit(v.LoadBytes(v.At(skips, i, 1)), skipBit)
		quotient := v.ShrBy(x, precision)
		x = v.Select(skipped, x, v.Add(v.Mul(quotient, v.Shr(entry, 20)), v.Add(quotient, v.And(v.Shr(entry, 8), v.Const(0xfff)))))
		low := v.Greater(v.Load(v.Const(stateFloor)), x)
		taken, fresh := low.Bits(), v.Do(VPMOVZXWD, v.At(words, read, 2))
		if v.Wide() {
			VPEXPANDD_Z(fresh, low.Register, fresh)
		} else {
			fresh = v.Permute(fresh, v.LoadBytes(v.At(orders, taken, 8)))
		}
		v.Store(v.At(s, lane, 4), v.Select(low, v.Or(v.Shl(x, 16), fresh), x))
		POPCNTQ(taken, taken)
		ADDQ(taken, read)
		ADDQ(operand.I8(v.Lanes), lane)
		ANDQ(field("lastLane"), lane)
		bin := v.And(entry, v.Const(0xff))
		v.Store(v.At(cells, i, 4), v.Select(skipped, v.Const(0), bin))
		remember(v.At(history, i, 4), skipped, around, v.Shr(bin, 5), v.And(bin, v.Const(31)))
	})
	MOVQ(lane, field("lane"))
	MOVQ(read, field("read"))
}
