package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	v "github.com/gridpress/gridpress/internal/asmgen/vec"
)

// This file has the stages of the Rice decoder that add the low bits with AVX2.

// wordPair holds a 16-bit word for each of 32 points, in the order that unpacking bytes gives: the first vector has
// points 0 to 7 and 16 to 23, and the second the others.
type wordPair [2]v.V

// unpackBytes returns the words whose low and high bytes are given.
func unpackBytes(low v.V, high v.Op) wordPair {
	return wordPair{v.Do(VPUNPCKLBW, high, low), v.Do(VPUNPCKHBW, high, low)}
}

// swapMiddle exchanges the second and third quarter of two vectors, which turns words in order into a pair and back.
func swapMiddle(first, second v.V) wordPair {
	result := wordPair{v.New(), v.New()}
	VINSERTI128(operand.U8(1), second.AsX(), first, result[0])
	VPERM2I128(operand.U8(0x31), second, first, result[1])
	return result
}

// powersOfTwo returns 1 shifted up by the low four bits of each byte, or 0 where the byte is negative. Multiplying by
// it stands in for the shifts of words by their own counts that AVX2 lacks.
func powersOfTwo(exponents v.V) wordPair {
	low := v.PerByte(func(index int) byte { return 1 << (index % 16) })
	high := v.PerByte(func(index int) byte { return byte(uint16(1) << (index % 16) >> 8) })
	return unpackBytes(v.Do(VPSHUFB, exponents, v.Load(low)), v.Do(VPSHUFB, exponents, v.Load(high)))
}

// lowBitStages holds the lanes' state, and what each stage leaves for the next.
type lowBitStages struct {
	*riceDecoder
	refills reg.Register
	queues  wordPair
	counts  v.V
	unit    v.V // two to the power of the scale, in each word

	lacking   operand.Mem // for each point, how many of its bits its queue lacks; negative where it has some to spare
	isShort   operand.Mem // at each round of lanes, a bit for each lane that takes a word
	residuals operand.Mem // a word for each point, as pairs
}

// runStages decodes the tile.
func (d *riceDecoder) runStages() {
	s := d.state
	points := v.Constant(tilePoints)
	stages := lowBitStages{
		riceDecoder: d,
		refills:     v.Global("refills"),
		queues:      swapMiddle(v.Load(s.Field("queues")), v.Load(s.Field("queues").Offset(32))),
		counts:      v.Load(s.Field("counts")),
		unit:        v.ShlBy(v.Load(v.Const(0x00010001)), v.Splat(s.Field("scale"))),
		lacking:     v.Local(points),
		isShort:     v.Local(points),
		residuals:   v.Local(2 * points),
	}
	const lag = 2 * riceLanes
	v.Pipeline(v.Len("cells"), riceLanes, lag, d.readTokens, stages.countBits, stages.takeLowBits, stages.storeCells)
	for k, queues := range swapMiddle(stages.queues[0], stages.queues[1]) {
		v.Store(s.Field("queues").Offset(32*k), queues)
	}
	v.Store(s.Field("counts"), stages.counts)
}

// countBits finds the queues that are too short for the points from i on.
func (d *lowBitStages) countBits(i reg.Register) {
	widths := v.Load(d.widths.Idx(i, 1))
	spare := v.Do(VPSUBB, widths, d.counts)
	v.Store(d.lacking.Idx(i, 1), v.Do(VPSUBB, d.counts, widths))
	v.Store(d.counts, v.And(spare, everyByte(15)))
	MOVL(signsOfBytes(spare).As32(), d.isShort.Idx(i, 1))
}

// takeLowBits makes each residual of its base, followed by its width of bits from its lane's queue.
func (d *lowBitStages) takeLowBits(i reg.Register) {
	fresh := d.takeWords(d.isShort.Idx(i, 1))
	byWidth := powersOfTwo(v.Load(d.widths.Idx(i, 1)))
	byLacking := powersOfTwo(v.Load(d.lacking.Idx(i, 1)))
	for k, base := range unpackBytes(v.Load(d.bases.Idx(i, 1)), v.Const(0)) {
		// The high word of a product is the bits that leave a queue, and the low word is what stays.
		taken := v.Or(v.Do(VPMULHUW, byWidth[k], d.queues[k]), v.Do(VPMULHUW, byLacking[k], fresh[k]))
		left := v.Or(v.Do(VPMULLW, byWidth[k], d.queues[k]), v.Do(VPMULLW, byLacking[k], fresh[k]))
		v.Store(d.queues[k], left)
		v.Store(d.residuals.Idx(i, 2).Offset(32*k), v.Or(v.Do(VPMULLW, byWidth[k], base), taken))
	}
}

// takeWords returns the next word for each lane whose bit is set, and 0 for the others.
func (d *lowBitStages) takeWords(sets operand.Mem) (words wordPair) {
	var orders wordPair
	for quarter := range 4 {
		k := quarter % 2
		set := GP64()
		MOVBLZX(sets.Offset(quarter), set.As32())
		SHLL(operand.U8(4), set.As32())
		if quarter < 2 {
			words[k] = loadRepeated(v.Ptr(d.words, 0))
			orders[k] = loadRepeated(v.At(d.refills, set, 1))
		} else {
			VINSERTI128(operand.U8(1), v.Ptr(d.words, 0), words[k], words[k])
			VINSERTI128(operand.U8(1), v.At(d.refills, set, 1), orders[k], orders[k])
			words[k] = v.Do(VPSHUFB, orders[k], words[k])
		}
		POPCNTQ(set, set)
		LEAQ(v.At(d.words, set, 2), d.words)
	}
	return words
}

// storeCells undoes the residuals' zig-zag, widens them, and stores them with their flags.
func (d *lowBitStages) storeCells(i reg.Register) {
	for k, flags := range unpackBytes(v.Load(v.At(d.flags, i, 1)), v.Const(0)) {
		signed := v.UnzigzagWords(v.Load(d.residuals.Idx(i, 2).Offset(32 * k)))
		low := v.Or(v.Do(VPMULLW, d.unit, signed), flags)
		high := v.Do(VPMULHW, d.unit, signed)
		for half, cells := range swapMiddle(v.Do(VPUNPCKLWD, high, low), v.Do(VPUNPCKHWD, high, low)) {
			v.Store(v.At(d.cells, i, 4).Offset(4*v.Lanes*(k+2*half)), cells)
		}
	}
}
