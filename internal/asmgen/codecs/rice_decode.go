package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	v "github.com/gridpress/gridpress/internal/asmgen/vec"
)

// scanTokens appends the places of the set bits of whole runs of input, until there are as many as are wanted.
func scanTokens() {
	run := v.Constant("scanBytes")
	r := v.Struct("r")
	input, last, count := r.Base("input"), r.Len("input"), r.Int("count")
	wanted := v.Int("wanted")
	SUBQ(operand.I8(run), last)
	scanRun := newScanner(r.Field("places").Offset(1).Idx(count, 1), count)
	read := v.Zeroed()
	again, done := v.NewLabel("again"), v.NewLabel("done")
	v.Place(again)
	CMPQ(count, wanted)
	JGE(done)
	CMPQ(read, last)
	JGT(done)
	scanRun(v.At(input, read, 1))
	ADDQ(operand.I8(run), read)
	JMP(again)
	v.Place(done)
	MOVQ(count, r.Field("count"))
	MOVQ(read, v.Ptr(v.Int("read"), 0))
}

// newScanner returns what stores the places of a run's set bits at out, and adds their number to count.
func newScanner(out operand.Mem, count reg.Register) func(run operand.Mem) {
	if v.Wide() {
		return newWideScanner(out, count)
	}
	table, eight := v.Global("setBits"), v.Load(everyByte(8))
	return func(run operand.Mem) {
		for k := range v.Constant("scanBytes") {
			value := GP64()
			MOVBLZX(run.Offset(k), value.As32())
			// Places count modulo 16, so only those of the odd bytes need moving.
			if k%2 == 0 {
				MOVQ(v.Copy(v.At(table, value, 8)), out)
			} else {
				places := XMM()
				VPADDB(v.At(table, value, 8), eight.AsX(), places)
				VMOVQ(places, out)
			}
			POPCNTQ(value, value)
			ADDQ(value, count)
		}
	}
}

// loadHalves returns a vector of 16 bytes from each of two places.
func loadHalves(low, high operand.Mem) v.V {
	result := loadRepeated(low)
	VINSERTI128(operand.U8(1), high, result, result)
	return result
}

// riceDecoder decodes a tile in stages: the tokens, and then the low bits. As one, each turn's chain of instructions
// would be too long for the processor to overlap with the next.
type riceDecoder struct {
	riceTile
	state                v.Record
	cells, places, words reg.Register
	code                 map[string]v.Op // its tables, by the gap between places that gives a token
	bases, widths        operand.Mem     // of each point of the tile
}

const tilePoints = "len(decoderState{}.escapes) * lanes"

func decodeRice() {
	s := v.Struct("s")
	d := riceDecoder{
		riceTile: loadRiceTile(),
		state:    s,
		cells:    v.Base("cells"), places: v.Base("places"), words: v.Base("words"),
	}
	d.loadSettings(s)
	MOVQ(operand.U32(0), s.Field("anyEscapes"))
	if v.Wide() {
		v.Repeat(v.Len("cells"), vectorBytes(), d.readTokensWide)
		d.addLowBitsWide(s)
	} else {
		d.runStages()
	}
	SUBQ(v.Base("places"), d.places)
	MOVQ(d.places, s.Field("tokensUsed"))
	SUBQ(v.Base("words"), d.words)
	SHRQ(operand.U8(1), d.words)
	MOVQ(d.words, s.Field("wordsUsed"))
}

func (d *riceDecoder) loadSettings(s v.Record) {
	code := s.Int("code")
	gapToToken := v.Load(v.PerByte(func(gap int) byte { return byte((gap + 15) % 16) }))
	byGap := func(name string) v.V {
		return v.Do(VPSHUFB, gapToToken, loadRepeated(v.Ptr(code, v.Offset("code", name))))
	}
	d.code = map[string]v.Op{"base": v.Hold(byGap("base")), "size": v.Hold(byGap("size"))}
	// A token that escapes has -128 extra bits, which no shift makes up for.
	d.code["extra"] = v.Hold(v.Or(byGap("extra"), v.Without(everyByte(0x80), byGap("regular"))))

	d.bases = v.Local(v.Constant(tilePoints))
	d.widths = v.Local(v.Constant(tilePoints))
}

// readTokens finds the bases and widths of the points from i on, and which of them escaped.
func (d *riceDecoder) readTokens(i reg.Register) {
	expected := d.magnitudes(i)
	skipped := v.Shl(v.Load(v.At(d.flags, i, 1)), 7-skipBit)
	skippedBits := signsOfBytes(skipped)
	someSkipped, done := v.NewLabel("mixed"), v.NewLabel("done")
	TESTQ(skippedBits, skippedBits)
	JNE(someSkipped)
	gaps := gapsBetween(v.Ptr(d.places, 0), v.Load(v.Ptr(d.places, 1)))
	ADDQ(operand.I8(riceLanes), d.places)
	d.useGaps(i, gaps, expected, false)
	JMP(done)
	v.Place(someSkipped)
	d.useGaps(i, d.spreadGaps(skipped, skippedBits), expected, true)
	v.Place(done)
}

// useGaps stores all that the tokens say of the points from i on. The gap of a skipped point is negative.
func (d *riceDecoder) useGaps(i reg.Register, gaps, expected v.V, maySkip bool) {
	lookUp := func(name string) v.V { return v.Do(VPSHUFB, gaps, v.Load(d.code[name])) }
	eightShifts := shiftsTimesEight(expected)
	sizes := v.Do(VPADDB, eightShifts, lookUp("size"))
	extra := lookUp("extra")
	widths := v.Do(VPADDB, v.Shr(eightShifts, 3), extra)
	if maySkip {
		d.remember(i, expected, sizes)
		widths = v.Or(widths, v.And(gaps, everyByte(0x80)))
	} else {
		v.Store(v.At(d.own, i, 1), v.MeanBytes(expected, sizes))
	}
	v.Store(d.widths.Idx(i, 1), v.Do(VPMAXSB, v.Const(0), widths))
	v.Store(d.bases.Idx(i, 1), lookUp("base"))

	escapes := signsOfBytes(extra)
	group := v.Copy(i)
	SHRQ(operand.U8(5), group)
	if v.Wide() {
		MOVQ(escapes, d.state.Field("escapes").Idx(group, 4))
	} else {
		MOVL(escapes.As32(), d.state.Field("escapes").Idx(group, 4))
	}
	ORQ(escapes, d.state.Field("anyEscapes"))
}

// signsOfBytes returns the top bit of each byte.
func signsOfBytes(a v.V) reg.GPVirtual {
	signs := GP64()
	if v.Wide() {
		mask := K()
		VPMOVB2M(a, mask)
		KMOVQ(mask, signs)
	} else {
		VPMOVMSKB(a, signs.As32())
	}
	return signs
}

// gapsBetween returns how far each place is after the one before it. That is one more than its token.
func gapsBetween(before v.Op, places v.V) v.V {
	return v.And(v.Do(VPSUBB, before, places), everyByte(v.Constant("maxTokens")-1))
}

// spreadGaps returns the next gap for each point, or a negative byte where the point's byte in skipped is negative.
// Each half of the vector takes its gaps from its own place. A running count says which one a point gets.
func (d *riceDecoder) spreadGaps(skipped v.V, skippedBits reg.GPVirtual) v.V {
	presentBits, firstHalf := v.Copy(skippedBits), GP64()
	XORL(operand.U32(1<<riceLanes-1), presentBits.As32())
	MOVWLZX(presentBits.As16(), firstHalf.As32())
	POPCNTQ(firstHalf, firstHalf)
	placesFrom := func(offset int) v.V {
		return loadHalves(v.Ptr(d.places, offset), v.At(d.places, firstHalf, 1).Offset(offset))
	}
	packed := gapsBetween(placesFrom(0), placesFrom(1))
	POPCNTQ(presentBits, presentBits)
	ADDQ(presentBits, d.places)

	isSkipped := v.Do(VPCMPGTB, skipped, v.Zero())
	negatedSkips := isSkipped
	for bytes := 1; bytes < 16; bytes *= 2 {
		moved := v.New()
		VPSLLDQ(operand.U8(bytes), negatedSkips, moved)
		negatedSkips = v.Do(VPADDB, negatedSkips, moved)
	}
	ranks := v.Do(VPADDB, v.PerByte(func(index int) byte { return byte(index % 16) }), negatedSkips)
	return v.Or(v.Do(VPSHUFB, ranks, packed), isSkipped)
}
