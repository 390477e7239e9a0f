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

// powersOfTwo returns 1 shifted up by each byte, which is below 16. Multiplying by it stands in for the shifts of
// words by their own counts that AVX2 lacks.
func powersOfTwo(exponents v.V) wordPair {
	low := v.PerByte(func(index int) byte { return 1 << (index % 16) })
	high := v.PerByte(func(index int) byte { return byte(uint16(1) << (index % 16) >> 8) })
	return unpackBytes(lookUpBytes(low, exponents), lookUpBytes(high, exponents))
}

// loadHalves returns a vector of 16 bytes from each of two places.
func loadHalves(low, high operand.Mem) v.V {
	result := loadRepeated(low)
	VINSERTI128(operand.U8(1), high, result, result)
	return result
}

// riceDecoder decodes a tile in two passes: the tokens, and then the low bits. In one pass, each turn's chain of
// instructions would be too long for the processor to overlap with the next.
type riceDecoder struct {
	riceTile
	cells, places, words reg.Register
	code                 map[string]v.Op // its tables by token
	bases, widths        operand.Mem     // of each point of the tile

	// These fields serve the second pass with AVX2.
	refills reg.Register
	queues  wordPair
	counts  v.V
	unit    v.Op // two to the power of the scale, in each word
}

func decodeRice() {
	s := v.Struct("s")
	d := riceDecoder{
		riceTile: loadRiceTile(),
		cells:    v.Base("cells"), places: v.Base("places"), words: v.Base("words"),
	}
	d.loadSettings(s)
	anyEscapes := s.Field("anyEscapes")
	MOVQ(operand.U32(0), anyEscapes)
	v.Repeat(v.Len("cells"), vectorBytes(), func(i reg.Register) {
		escapes := d.readTokens(i)
		group := v.Copy(i)
		SHRQ(operand.U8(5), group)
		if v.Wide() {
			MOVQ(escapes, s.Field("escapes").Idx(group, 4))
		} else {
			MOVL(escapes.As32(), s.Field("escapes").Idx(group, 4))
		}
		ORQ(escapes, anyEscapes)
	})
	if v.Wide() {
		d.addLowBitsWide(s)
	} else {
		d.addLowBits(s)
	}
	SUBQ(v.Base("places"), d.places)
	MOVQ(d.places, s.Field("tokensUsed"))
	SUBQ(v.Base("words"), d.words)
	SHRQ(operand.U8(1), d.words)
	MOVQ(d.words, s.Field("wordsUsed"))
}

// addLowBits is the second pass.
func (d *riceDecoder) addLowBits(s v.Record) {
	d.refills = v.Global("refills")
	d.queues = swapMiddle(v.Load(s.Field("queues")), v.Load(s.Field("queues").Offset(32)))
	d.counts = v.Load(s.Field("counts"))
	d.unit = v.Hold(v.ShlBy(v.Load(v.Const(0x00010001)), v.Splat(s.Field("scale"))))
	v.Repeat(v.Len("cells"), riceLanes, func(i reg.Register) {
		d.storeCells(i, d.takeLowBits(v.Load(d.bases.Idx(i, 1)), v.Load(d.widths.Idx(i, 1))))
	})
	for k, queues := range swapMiddle(d.queues[0], d.queues[1]) {
		v.Store(s.Field("queues").Offset(32*k), queues)
	}
	v.Store(s.Field("counts"), d.counts)
}

func (d *riceDecoder) loadSettings(s v.Record) {
	code := s.Int("code")
	d.code = map[string]v.Op{}
	for _, name := range []string{"base", "extra", "regular", "size"} {
		d.code[name] = v.Hold(loadRepeated(v.Ptr(code, v.Offset("code", name))))
	}

	tile := v.Constant("len(decoderState{}.escapes) * lanes")
	d.bases, d.widths = v.Local(tile), v.Local(tile)
}

// readTokens finds the bases and widths of the points from i on, and returns a bit for each whose residual escaped.
func (d *riceDecoder) readTokens(i reg.Register) (escapes reg.GPVirtual) {
	expected := d.magnitudes(i)
	takeTokens := d.takeTokens
	if v.Wide() {
		takeTokens = d.takeTokensWide
	}
	tokens := takeTokens(i)
	byToken := func(name string) v.V { return v.Do(VPSHUFB, tokens, v.Load(d.code[name])) }
	eightShifts := shiftsTimesEight(expected)
	d.remember(i, expected, v.Do(VPADDB, eightShifts, byToken("size")))
	regular := byToken("regular")
	v.Store(d.widths.Idx(i, 1), v.And(v.Do(VPADDB, v.Shr(eightShifts, 3), byToken("extra")), regular))
	v.Store(d.bases.Idx(i, 1), byToken("base"))
	// A point that neither has a regular token nor is skipped has escaped.
	return signsOfBytes(v.Without(everyByte(0xff), v.Or(tokens, regular)))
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

// gapsToTokens takes the differences of places.
func gapsToTokens(gaps v.V) v.V {
	return v.And(v.Do(VPADDB, everyByte(0xff), gaps), everyByte(v.Constant("maxTokens")-1))
}

// takeTokens returns the next token for each point from i on, or a byte with its top bit set where it is skipped.
func (d *riceDecoder) takeTokens(i reg.Register) v.V {
	present := v.Do(VPCMPEQB, v.Const(0), v.And(v.Load(v.At(d.flags, i, 1)), everyByte(1<<skipBit)))
	presentBits := signsOfBytes(present)
	tokens := v.New()
	someSkipped, done := v.NewLabel("mixed"), v.NewLabel("done")
	CMPL(presentBits.As32(), operand.I8(-1))
	JNE(someSkipped)
	v.Store(tokens, gapsToTokens(v.Do(VPSUBB, v.Ptr(d.places, 0), v.Load(v.Ptr(d.places, 1)))))
	ADDQ(operand.I8(riceLanes), d.places)
	JMP(done)

	// Each half of the vector takes its tokens from its own place. A running count says which one a point gets.
	v.Place(someSkipped)
	firstHalf := GP64()
	MOVWLZX(presentBits.As16(), firstHalf.As32())
	POPCNTQ(firstHalf, firstHalf)
	placesFrom := func(offset int) v.V {
		return loadHalves(v.Ptr(d.places, offset), v.At(d.places, firstHalf, 1).Offset(offset))
	}
	packed := gapsToTokens(v.Do(VPSUBB, placesFrom(0), placesFrom(1)))
	negatedCount := present
	for bytes := 1; bytes < 16; bytes *= 2 {
		moved := v.New()
		VPSLLDQ(operand.U8(bytes), negatedCount, moved)
		negatedCount = v.Do(VPADDB, negatedCount, moved)
	}
	spread := v.Do(VPSHUFB, v.Xor(negatedCount, everyByte(0xff)), packed)
	v.Store(tokens, v.Or(spread, v.Without(everyByte(0xff), present)))
	POPCNTQ(presentBits, presentBits)
	ADDQ(presentBits, d.places)
	v.Place(done)
	return tokens
}

// takeLowBits returns each base followed by that many bits from its lane's queue.
func (d *riceDecoder) takeLowBits(bases, widths v.V) (residuals wordPair) {
	fresh := d.takeWords(v.Do(VPCMPGTB, d.counts, widths))
	lacking := v.And(v.Do(VPSUBB, d.counts, widths), everyByte(15))
	v.Store(d.counts, v.And(v.Do(VPSUBB, widths, d.counts), everyByte(15)))
	byWidth, byLacking := powersOfTwo(widths), powersOfTwo(lacking)
	for k, base := range unpackBytes(bases, v.Const(0)) {
		// The high word of a product is the bits that leave a queue, and the low word is what stays.
		taken := v.Or(v.Do(VPMULHUW, byWidth[k], d.queues[k]), v.Do(VPMULHUW, byLacking[k], fresh[k]))
		left := v.Or(v.Do(VPMULLW, byWidth[k], d.queues[k]), v.Do(VPMULLW, byLacking[k], fresh[k]))
		v.Store(d.queues[k], left)
		residuals[k] = v.Or(v.Do(VPMULLW, byWidth[k], base), taken)
	}
	return residuals
}

// takeWords returns the next word for each lane whose byte is all ones, and 0 for the others.
func (d *riceDecoder) takeWords(needed v.V) (words wordPair) {
	sets := GP64()
	VPMOVMSKB(needed, sets.As32())
	var orders wordPair
	for quarter := range 4 {
		k := quarter % 2
		set := GP64()
		MOVBLZX(sets.As8(), set.As32())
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
		if quarter < 3 {
			SHRL(operand.U8(8), sets.As32())
		}
	}
	return words
}

// storeCells undoes the residuals' zig-zag, widens them, and stores them with their flags.
func (d *riceDecoder) storeCells(i reg.Register, residuals wordPair) {
	flags := unpackBytes(v.Load(v.At(d.flags, i, 1)), v.Const(0))
	for k, z := range residuals {
		sign := v.Do(VPCMPEQW, v.Const(0x00010001), v.And(z, v.Const(0x00010001)))
		signed := v.Xor(v.Do(VPSRLW, operand.U8(1), z), sign)
		low := v.Or(v.Do(VPMULLW, d.unit, signed), flags[k])
		high := v.Do(VPMULHW, d.unit, signed)
		for half, cells := range swapMiddle(v.Do(VPUNPCKLWD, high, low), v.Do(VPUNPCKHWD, high, low)) {
			v.Store(v.At(d.cells, i, 4).Offset(4*v.Lanes*(k+2*half)), cells)
		}
	}
}
