package main

import (
	"math/bits"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	v "github.com/gridpress/gridpress/internal/asmgen/vec"
)

// The Rice kernels work on as many points at a time as a vector has bytes.
func riceKernels() {
	v.Assert("lanes", riceLanes)
	v.Kernel("classifyVector", "magnitudes, quotients []byte, residuals []uint32, t *tile", classifyRice)
	v.Kernel("prependVector",
		"queues *writeQueues, free *int, words []uint16, residuals []uint32, magnitudes, quotients []byte, c *code",
		prependLowBits)
	v.Kernel("joinVector", "joined []uint64, quotients []byte, c *code", joinTokens)
	v.Kernel("scanVector", "r *tokenReader, wanted int, read *int", scanTokens)
	v.Kernel("decodeVector", "s *decoderState, cells []uint32, t *tile, places []byte, words []uint16",
		decodeRice)
}

const riceLanes = 32

func vectorBytes() int { return 4 * v.Lanes }

// sizeByLength is explained in package rice.
var sizeByLength = [...]byte{0, 9, 19, 31, 42, 52, 60, 66, 70}

func everyByte(value int) v.Op { return v.Const(uint32(value) * 0x01010101) }

// lookUpBytes returns the entry of a 16-byte table for each index, and 0 where the index has its top bit set.
func lookUpBytes(table operand.Mem, indices v.V) v.V {
	return v.Do(VPSHUFB, indices, loadRepeated(table))
}

// loadRepeated returns 16 bytes in every part of a vector that has that size.
func loadRepeated(table operand.Mem) v.V {
	if v.Wide() {
		return v.Do(VBROADCASTI32X4, table)
	}
	result := v.New()
	VBROADCASTI128(table, result)
	return result
}

// riceTile holds the slices of a tile.
type riceTile struct {
	flags, above, earlier, own reg.Register
	usesEarlier                operand.Mem
}

func loadRiceTile() riceTile {
	t := v.Struct("t")
	tile := riceTile{t.Base("flags"), t.Base("above"), t.Base("earlier"), t.Base("own"), AllocLocal(8)}
	MOVQ(t.Len("earlier"), tile.usesEarlier)
	return tile
}

// magnitudes returns those of the points from i on.
func (t riceTile) magnitudes(i reg.Register) v.V {
	result := magnitudes(v.At(t.above, i, 1))
	done := v.NewLabel("blended")
	CMPQ(t.usesEarlier, operand.I8(0))
	JEQ(done)
	VPAVGB(v.At(t.earlier, i, 1), result, result)
	v.Place(done)
	return result
}

// ifSkipped returns the bytes of yes for the points from i on that are skipped, and those of no for the others.
func (t riceTile) ifSkipped(i reg.Register, yes v.Op, no v.V) v.V {
	return v.SelectBytes(v.At(t.flags, i, 1), skipBit, yes, no)
}

// remember stores the history of the points from i on.
func (t riceTile) remember(i reg.Register, magnitudes, sizes v.V) {
	v.Store(v.At(t.own, i, 1), t.ifSkipped(i, magnitudes, v.MeanBytes(magnitudes, sizes)))
}

// shiftsTimesEight returns eight times each magnitude's shift.
func shiftsTimesEight(magnitudes v.V) v.V {
	most := 8 * v.Constant("maxShift")
	unbiased := v.Do(VPSUBUSB, everyByte(v.Constant("bias")), magnitudes)
	return v.And(v.Do(VPMINUB, everyByte(most), unbiased), everyByte(most))
}

// byQuotient looks up quotients below 16 in one table, and the top four bits of the others in another.
func byQuotient(small, large operand.Mem, quotients v.V) v.V {
	smallIndices := v.Do(VPADDUSB, everyByte(0x70), quotients)
	largeIndices := v.And(v.Shr(quotients, 4), everyByte(0x0f))
	return v.Or(lookUpBytes(small, smallIndices), lookUpBytes(large, largeIndices))
}

func classifyRice() {
	magnitudesOut, quotientsOut, residuals := v.Base("magnitudes"), v.Base("quotients"), v.Base("residuals")
	t := loadRiceTile()
	shifts := v.Local(vectorBytes())
	smallSizes := v.PerByte(func(index int) byte { return sizeByLength[bits.Len(uint(index%16))] })
	largeSizes := v.PerByte(func(index int) byte {
		if index%16 == 0 {
			return 0
		}
		return sizeByLength[bits.Len(uint(index%16<<4))]
	})
	v.Repeat(v.Len("residuals"), vectorBytes(), func(i reg.Register) {
		expected := t.magnitudes(i)
		v.Store(v.At(magnitudesOut, i, 1), expected)
		eightShifts := shiftsTimesEight(expected)
		v.Store(shifts, v.Shr(eightShifts, 3))
		var quotients v.V
		for k := range 4 {
			z := v.Load(v.At(residuals, i, 4).Offset(4 * v.Lanes * k))
			tooWide := v.And(z, v.Const(0xffff0000))
			quotient := v.Or(v.ShrBy(z, v.LoadBytes(shifts.Offset(v.Lanes*k))), tooWide)
			quotients = addBins(quotients, v.Do(VPMINUD, v.Const(uint32(v.Constant("escaped"))), quotient), k)
		}
		quotients = v.TransposeBytes(quotients)
		t.remember(i, expected, v.Do(VPADDB, eightShifts, byQuotient(smallSizes, largeSizes, quotients)))
		v.Store(v.At(quotientsOut, i, 1), t.ifSkipped(i, everyByte(v.Constant("skipped")), quotients))
	})
}

// joinTokens makes a word of each eight tokens, as package rice describes it.
func joinTokens() {
	const tokens = 8
	v.Assert("joinedTokens", tokens)
	v.Assert("lengthShift", 8*(tokens-1))
	joined, quotients, c := v.Base("joined"), v.Base("quotients"), v.Struct("c")
	one := v.Load(v.PerLane(func(lane int) uint32 { return uint32(1 - lane%2) }))
	topByte := v.PerLane(func(lane int) uint32 { return uint32(lane%2) * 0xff000000 })
	v.Repeat(v.Len("quotients"), vectorBytes(), func(i reg.Register) {
		ends := byQuotient(c.Field("smallLength"), c.Field("largeLength"), v.Load(v.At(quotients, i, 1)))
		for bytes := 1; bytes < tokens; bytes *= 2 {
			ends = v.Do(VPADDB, ends, v.Do(VPSLLQ, operand.U8(8*bytes), ends))
		}
		words := v.And(ends, topByte)
		for token := range tokens {
			const zero = 0x80
			alone := v.PerByte(func(index int) byte {
				if index%tokens > 0 {
					return zero
				}
				return byte(index%16 + token)
			})
			words = v.Or(words, v.Do(VPSLLVQ, v.Do(VPSHUFB, alone, ends), one))
		}
		v.Store(v.At(joined, i, 1), words)
	})
}

func prependLowBits() {
	queues, c := v.Struct("queues"), v.Struct("c")
	words, residuals := v.Base("words"), v.Base("residuals")
	magnitudesIn, quotientsIn := v.Base("magnitudes"), v.Base("quotients")
	free := v.Copy(v.Ptr(v.Int("free"), 0))
	packer := v.NewPacker()
	widths := v.Local(vectorBytes())
	pending, counts := make([]v.V, riceLanes/v.Lanes), make([]v.V, riceLanes/v.Lanes)
	for k := range pending {
		pending[k] = v.Load(queues.Field("bits").Offset(4 * v.Lanes * k))
		counts[k] = v.Load(queues.Field("counts").Offset(4 * v.Lanes * k))
	}
	i := v.Len("quotients")
	v.Loop(v.Len("quotients"), vectorBytes(), func(reg.Register) {
		SUBQ(operand.I8(vectorBytes()), i)
		quotients := v.Load(v.At(quotientsIn, i, 1))
		shifts := v.Shr(shiftsTimesEight(v.Load(v.At(magnitudesIn, i, 1))), 3)
		all := v.Do(VPADDB, shifts, byQuotient(c.Field("smallExtra"), c.Field("largeExtra"), quotients))
		// Escaped and skipped points, whose quotients have the top bit set, have no low bits.
		v.Store(widths, v.SelectBytes(v.At(quotientsIn, i, 1), 7, v.Const(0), all))
		for vector := 3; vector >= 0; vector-- {
			k := vector % len(pending)
			width := v.LoadBytes(widths.Offset(v.Lanes * vector))
			low := v.LowBits(v.At(residuals, i, 4).Offset(4*v.Lanes*vector), width)
			joined := v.Or(v.ShlBy(low, counts[k]), pending[k])
			count := v.Add(counts[k], width)
			packer.Prepend(words, free, 2, v.HasBit(count, 4), joined)
			v.Store(pending[k], v.ShrBy(joined, v.And(count, v.Const(16))))
			v.Store(counts[k], v.And(count, v.Const(15)))
		}
	})
	for k := range pending {
		v.Store(queues.Field("bits").Offset(4*v.Lanes*k), pending[k])
		v.Store(queues.Field("counts").Offset(4*v.Lanes*k), counts[k])
	}
	MOVQ(free, v.Ptr(v.Int("free"), 0))
}
