package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	v "github.com/gridpress/gridpress/internal/asmgen/vec"
)

func ransKernels() {
	v.Assert("skipContext", skipContext)
	v.Assert("largestSize", largestSize)
	v.Assert("baseBits", baseBits)
	v.Assert("stateFloor", stateFloor)
	v.Assert("len(batch{})", batch)
	v.Kernel("classifyVector",
		"symbols []uint16, widths []byte, residuals []uint32, flags, above, history []byte, mantissa uint32", classify)
	v.Kernel("encodeVector",
		"states []uint32, free *int, words, symbols []uint16, table *[symbolCount]uint32, precision uint32",
		encodeSymbols)
	for _, lanes := range []int{16, 32, 64} {
		v.Kernel(fmt.Sprint("decodeVector", lanes),
			"s *decoderState, cells []uint32, flags, above, history, words, raw []byte",
			func() { decodeResiduals(lanes) })
	}
}

// These constants are explained in package rans.
const (
	skipBit     = 2
	skipContext = 63
	largestSize = 254
	baseBits    = 3
	stateFloor  = 1 << 15
	batch       = 64
)

var sizeOfBase = [8]byte{0, 13, 18, 21, 23, 25, 27, 29}

// magnitudes returns the magnitudes of a vector of bytes. above is the history of the row above, from two points to the
// left.
func magnitudes(above operand.Mem) v.V {
	pair := func(reach int) v.V { return v.MeanBytes(v.Load(above.Offset(2-reach)), above.Offset(2+reach)) }
	return v.MeanBytes(pair(1), v.MeanBytes(pair(2), above.Offset(2)))
}

// remember stores the history of a vector of bytes.
func remember(history, flags operand.Mem, magnitudes, bins v.V) {
	corrections := v.Load(v.PerByte(func(index int) byte {
		base := index % len(sizeOfBase)
		return sizeOfBase[base] - byte(base)
	}))
	sizes := v.Do(VPADDUSB, bins, v.Do(VPSHUFB, v.And(bins, v.Const(0x07070707)), corrections))
	sizes = v.Do(VPMINUB, v.Const(largestSize*0x01010101), sizes)
	v.Store(history, v.SelectBytes(flags, skipBit, magnitudes, v.MeanBytes(magnitudes, sizes)))
}

// addBins collects the bins of four vectors in turn. v.TransposeBytes then puts them in order.
func addBins(collected, bins v.V, k int) v.V {
	if k%4 == 0 {
		return bins
	}
	return v.Or(collected, v.Shl(bins, uint8(8*(k%4))))
}

func classify() {
	symbols, residuals, flags := v.Base("symbols"), v.Base("residuals"), v.Base("flags")
	above, history, widths := v.Base("above"), v.Base("history"), v.Base("widths")
	exponentOfWidth0 := v.Add(v.SplatArg("mantissa"), v.Const(126))
	bins, contexts := v.Local(4*v.Lanes), v.Local(4*v.Lanes)
	v.Loop(v.Len("symbols"), 4*v.Lanes, func(i reg.Register) {
		var collected v.V
		for k := range 4 {
			z := v.Load(v.At(residuals, i, 4).Offset(4 * v.Lanes * k))
			// Clearing a bit below the leading one keeps the conversion from rounding up to the next power of two.
			exponent := v.Shr(v.Float(v.Shr(v.Without(z, v.Shr(z, 8)), 1)), 23)
			width := v.Max(v.Sub(exponent, exponentOfWidth0), v.Const(0))
			collected = addBins(collected, v.Or(v.Shl(width, baseBits), v.ShrBy(z, width)), k)
		}
		collected = v.TransposeBytes(collected)
		around := magnitudes(v.At(above, i, 1))
		remember(v.At(history, i, 1), v.At(flags, i, 1), around, collected)
		context := v.Do(VPMINUB, v.Const((skipContext-1)*0x01010101), v.And(v.Shr(around, 2), v.Const(0x3f3f3f3f)))
		v.Store(v.At(widths, i, 1), v.And(v.Shr(collected, baseBits), v.Const(0x1f1f1f1f)))
		v.Store(bins, collected)
		v.Store(contexts, v.SelectBytes(v.At(flags, i, 1), skipBit, v.Const(skipContext*0x01010101), context))
		for half := 0; half < 4*v.Lanes; half += 2 * v.Lanes {
			high := v.Shl(v.Do(VPMOVZXBW, contexts.Offset(half)), 8)
			v.Store(v.At(symbols, i, 2).Offset(2*half), v.Or(high, v.Do(VPMOVZXBW, bins.Offset(half))))
		}
	})
}

func encodeSymbols() {
	states, lastLane := v.Ptr(v.Base("states"), 0), v.Len("states")
	words, symbols, table := v.Base("words"), v.Base("symbols"), v.NewGatherer(v.Int("table"))
	DECQ(lastLane)
	free := v.Copy(v.Ptr(v.Int("free"), 0))
	precision := v.SplatArg("precision")
	headroom := v.Sub(v.Load(v.Const(31)), precision)
	packer := v.NewPacker()
	i := v.Len("symbols")
	v.Each("symbols", func(reg.Register) {
		SUBQ(operand.I8(v.Lanes), i)
		lane := v.Copy(i)
		ANDQ(lastLane, lane)
		entry := table.At(v.At(symbols, i, 2), 2)
		frequency, x := v.And(entry, v.Const(0xffff)), v.Load(states.Idx(lane, 4))
		largest := v.Sub(frequency, v.Const(1))
		full := v.Greater(v.ShrBy(x, headroom), largest)
		packer.Prepend(words, free, 2, full, x)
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
