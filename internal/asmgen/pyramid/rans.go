package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/gridpress/gridpress/internal/asmgen/vec"
)

const (
	contextBits  = 5
	quietContext = 1<<contextBits - 1
	slotBits     = 12
	slotMask     = 1<<slotBits - 1
	escape       = 128
	mostBatch    = 64
)

// contextFinder returns what works out the contexts of a vector. It must be called outside the loop.
func contextFinder(s, st structure, sizes Register) func(index Register) vec.V {
	zero, one, highest := vec.Load(number(0)), vec.Load(number(1)), vec.Load(constant(quietContext-1))
	return func(index Register) vec.V {
		near := stencilSums(st, sizes, index, 1, []int{1, 2, 5, 1, 4}, 3)[0]
		sum := vec.Do(VADDPS, element(s.slice("activity"), index), near)
		level := vec.Sub(vec.Do(VADDPS, one, vec.Do(VMAXPS, zero, sum)), one)
		return vec.Min(vec.Shr(vec.Add(vec.Add(level, level), level), 23), highest)
	}
}

func classify() {
	define("classify", "func(s "+stripType+", st "+stencilType+", t "+tokensType+")")
	s, st, t := structureParam("s"), structureParam("st"), structureParam("t")
	sizes, activity, residuals := s.sliceAt("sizes"), s.slice("activity"), s.slice("residuals")
	contextsAt := contextFinder(s, st, sizes)
	eachVector(s.field("n"), 1, func(i Register) { vec.Store(element(activity, i), contextsAt(i)) })
	narrowly(func() { collect(t, residuals, activity, s.field("n")) })
	finish()
}

// collect adds the tokens of n residuals with those contexts to t.
func collect(t structure, residuals, allContexts Register, n Op) {
	values, count, skip := t.slice("values"), t.load("count"), t.load("skip")
	eachVector(n, 1, func(i Register) {
		tokens, contexts := vec.Do(VCVTPS2DQ, element(residuals, i)), vec.Load(element(allContexts, i))
		VPTEST(contexts, contexts)
		JNZ(LabelRef("code"))
		INCQ(skip)
		VPTEST(tokens, tokens)
		JZ(LabelRef("next"))
		DECQ(skip)
		MOVL(skip.(GPVirtual).As32(), element(t.slice("runs"), t.load("ran")))
		INCQ(t.field("ran"))
		XORQ(skip, skip)
		VMOVDQU(constant(quietContext), contexts)
		Label("code")
		VPSLLD(Imm(contextBits), tokens, tokens)
		VPOR(contexts, tokens, tokens)
		VMOVDQU(tokens, element(values, count))
		ADDQ(Imm(width), count)
		Label("next")
	})
	MOVQ(count, t.field("count"))
	MOVQ(skip, t.field("skip"))
}

// coder holds the parameter l in registers.
type coder struct {
	structure
	words, next, turn     Register
	lowTables, highTables VecVirtual
}

func openCoder() coder {
	l := structureParam("l")
	load := func(operands ...Op) { VBROADCASTI128(operands[0], operands[1]) }
	if vec.Wide() {
		load = VPMOVZXBD
	}
	return coder{l, l.slice("words"), l.load("next"), l.load("turn"), vec.Do(load, l.array("tables")), vec.Do(load, l.array("tables").Offset(16))}
}

func (c coder) close(result Register) {
	MOVQ(c.next, c.field("next"))
	MOVQ(c.turn, c.field("turn"))
	Store(result, ReturnIndex(0))
	finish()
}

func (c coder) states() Mem { return c.array("states").Idx(c.turn, 4) }

func (c coder) word() Mem { return Mem{Base: c.words, Index: c.next, Scale: 2} }

// pass moves the turn on by that many states.
func (c coder) pass(states int8) {
	mask := c.load("turns")
	DECQ(mask)
	ADDQ(I8(states), c.turn)
	ANDQ(mask, c.turn)
}

// tablesOf returns the table of each context, shifted left.
func (c coder) tablesOf(contexts VecVirtual, shift uint64) VecVirtual {
	if vec.Wide() {
		tables := vec.Load(contexts)
		VPERMI2D(c.highTables, c.lowTables, tables)
		return vec.Shl(tables, uint8(shift))
	}
	low, high, upper := YMM(), YMM(), YMM()
	VPOR(constant(0x80808000), contexts, high)
	VPSHUFB(high, c.lowTables, low)
	VPSHUFB(high, c.highTables, high)
	VPSLLD(Imm(32-contextBits), contexts, upper)
	VBLENDVPS(upper, high, low, low)
	VPSLLD(Imm(shift), low, low)
	return low
}

// alignedLocal returns room on the stack that starts a cache line, so that loads are forwarded from stores to it.
func alignedLocal(size int) Mem {
	start := GP64()
	LEAQ(AllocLocal(size+64).Offset(63), start)
	ANDQ(I8(-64), start)
	return Mem{Base: start}
}

// gather reads a table's entries through the stack, which is quicker than the gather instruction.
func gather(table string, indices VecVirtual, room Mem) VecVirtual {
	VMOVDQU(indices, room)
	return vec.NewGatherer(global(table)).At(room, 4)
}

// fields returns the two lowest fields of table entries.
func fields(entries VecVirtual) (place, count VecVirtual) {
	place, count = YMM(), YMM()
	VPAND(constant(slotMask), entries, place)
	VPSRLD(Imm(slotBits), entries, count)
	VPAND(constant(slotMask), count, count)
	return place, count
}

// selection returns the lanes that mask selects as bits, and how many they are.
func selection(mask VecVirtual) (bits, count GPVirtual) {
	bits, count = GP64(), GP64()
	VMOVMSKPS(mask, bits.As32())
	POPCNTL(bits.As32(), count.As32())
	return bits, count
}

func encode() {
	define("encode", "func(l "+lanesType+", values []int32) int")
	c, values, left := openCoder(), Load(Param("values").Base(), GP64()), Load(Param("values").Len(), GP64())
	room := alignedLocal(4 * width)
	Label("vector")
	SUBQ(Imm(width), left)
	c.pass(-width)
	symbols, contexts, x := YMM(), YMM(), YMM()
	VMOVDQU(element(values, left), symbols)
	VPAND(constant(quietContext), symbols, contexts)
	VPSRAD(Imm(contextBits), symbols, symbols)
	VPMINSD(constant(escape), symbols, symbols)
	VPMAXSD(constant(1<<32-escape), symbols, symbols)
	VPAND(constant(math.MaxUint8), symbols, symbols)
	VPOR(c.tablesOf(contexts, 8), symbols, symbols)
	entries := gather("encodingTables", symbols, room)
	start, count := fields(entries)
	VMOVDQU(c.states(), x)
	c.writeWords(x, count)
	quotient, remainder := divide(x, count)
	VPSLLD(Imm(slotBits), quotient, x)
	VPADDD(start, remainder, remainder)
	VPADDD(remainder, x, x)
	VMOVDQU(x, c.states())
	VTESTPS(entries, entries)
	JNZ(LabelRef("stop"))
	TESTQ(left, left)
	JNZ(LabelRef("vector"))
	Label("stop")
	c.close(left)
}

// writeWords moves the low half of each state that has no room for its symbol to the words before the last written.
func (c coder) writeWords(x, count VecVirtual) {
	roomy, packed, upper := YMM(), YMM(), YMM()
	VPSRLD(Imm(32-slotBits), x, roomy)
	VPCMPGTD(roomy, count, roomy)
	bits, kept := selection(roomy)
	VPMOVZXBD(Mem{Base: global("packings"), Index: bits, Scale: 8}, packed)
	VPERMD(x, packed, packed)
	VPAND(constant(math.MaxUint16), packed, packed)
	VEXTRACTI128(Imm(1), packed, upper.AsX())
	VPACKUSDW(upper.AsX(), packed.AsX(), packed.AsX())
	SUBQ(Imm(width), c.next)
	VMOVDQU(packed.AsX(), c.word())
	ADDQ(kept, c.next)
	VPSRLD(Imm(16), x, upper)
	VBLENDVPS(roomy, x, upper, x)
}

// divide divides where the quotient is below 2^20, so that one in float32 is off by at most 1.
func divide(x, divisor VecVirtual) (quotient, remainder VecVirtual) {
	quotient, remainder = YMM(), YMM()
	wrong := YMM()
	VCVTDQ2PS(divisor, remainder)
	VMOVUPS(number(2), wrong)
	VDIVPS(remainder, wrong, remainder)
	VPSRLD(Imm(1), x, quotient)
	VCVTDQ2PS(quotient, quotient)
	VMULPS(remainder, quotient, quotient)
	VCVTTPS2DQ(quotient, quotient)
	VPMULLD(quotient, divisor, remainder)
	VPSUBD(remainder, x, remainder)
	// One more than the estimate, less one for each of two comparisons that shows it too high.
	VPCMPGTD(remainder, divisor, wrong)
	negative := YMM()
	VPSRAD(Imm(31), remainder, negative)
	VPADDD(constant(1), quotient, quotient)
	VPADDD(wrong, quotient, quotient)
	VPADDD(negative, quotient, quotient)
	VPANDN(divisor, wrong, wrong)
	VPAND(divisor, negative, negative)
	VPSUBD(wrong, remainder, remainder)
	VPADDD(negative, remainder, remainder)
	return quotient, remainder
}

func decode() {
	define("decode", "func(s "+stripType+", st "+stencilType+", l "+lanesType+", i int) int")
	s, st, c, i := structureParam("s"), structureParam("st"), openCoder(), Load(Param("i"), GP64())
	sizes, residuals, gain := s.sliceAt("sizes"), s.slice("residuals"), broadcast(s.field("gain")).AsY()
	// The contexts of a batch are worked out first, which keeps the chains of dependent instructions short.
	batch, place, end, contextsAt := alignedLocal(2*4*mostBatch+4*width), GP64(), GP64(), contextFinder(s, st, sizes)
	contexts, tables := batch.Idx(place, 4), batch.Offset(4*mostBatch).Idx(place, 4)
	Label("batch")
	MOVQ(s.field("n"), end)
	SUBQ(i, end)
	CMPQ(end, s.field("batch"))
	CMOVQGT(s.field("batch"), end)
	XORQ(place, place)
	Label("context")
	level := contextsAt(i)
	vec.Store(contexts, level)
	vec.Store(tables, c.tablesOf(level, slotBits))
	ADDQ(Imm(uint64(vec.Lanes)), i)
	ADDQ(Imm(uint64(vec.Lanes)), place)
	CMPQ(place, end)
	JL(LabelRef("context"))
	SUBQ(place, i)
	XORQ(place, place)
	defer func(lanes int) { vec.Lanes = lanes }(vec.Lanes)
	vec.Lanes = width

	Label("vector")
	symbols := YMM()
	VMOVDQU(contexts, symbols)
	VPTEST(symbols, symbols)
	JNZ(LabelRef("read"))
	DECQ(c.field("skip"))
	JS(LabelRef("runEnds"))
	VMOVDQU(symbols, element(residuals, i))
	VMOVDQU(symbols, element(sizes, i))
	ADDQ(Imm(width), i)
	JMP(LabelRef("next"))

	Label("runEnds")
	VPBROADCASTB(c.array("tables").Offset(quietContext), symbols)
	VMOVDQU(vec.Shl(vec.Shr(symbols, 24), slotBits), tables)
	Label("read")
	x, values := YMM(), YMM()
	VMOVDQU(c.states(), x)
	VPAND(constant(slotMask), x, symbols)
	VPOR(tables, symbols, symbols)
	entries := gather("decodingTables", symbols, batch.Offset(2*4*mostBatch))
	VPSRAD(Imm(2*slotBits), entries, symbols)
	VCVTDQ2PS(symbols, values)
	storeResiduals(values, element(residuals, i), element(sizes, i), gain)
	offset, count := fields(entries)
	VPSRLD(Imm(slotBits), x, x)
	VPMULLD(count, x, x)
	VPADDD(offset, x, x)
	c.readWords(x)
	VMOVDQU(x, c.states())
	c.pass(width)
	ADDQ(Imm(width), i)
	VPCMPEQD(constant(1<<32-escape), symbols, symbols)
	VPTEST(symbols, symbols)
	JNZ(LabelRef("stop"))
	CMPQ(c.field("skip"), Imm(0))
	JL(LabelRef("stop"))

	Label("next")
	ADDQ(Imm(width), place)
	CMPQ(place, end)
	JL(LabelRef("vector"))
	CMPQ(i, s.field("n"))
	JL(LabelRef("batch"))
	Label("stop")
	c.close(i)
}

// readWords gives a word to each state that has run low. A damaged stream stays on its last vector of words.
func (c coder) readWords(x VecVirtual) {
	low, words, places := YMM(), YMM(), YMM()
	VPSRLD(Imm(16), x, low)
	VPCMPEQD(constant(0), low, low)
	bits, count := selection(low)
	VPMOVZXWD(c.word(), words)
	VPMOVZXBD(Mem{Base: global("spreadings"), Index: bits, Scale: 8}, places)
	VPERMD(words, places, words)
	VPSLLD(Imm(16), x, places)
	VPOR(places, words, words)
	VBLENDVPS(low, words, x, x)
	ADDQ(count, c.next)
	last := Load(c.Field("words").Len(), GP64())
	SUBQ(Imm(width), last)
	CMPQ(c.next, last)
	CMOVQGT(last, c.next)
}
