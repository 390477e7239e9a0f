package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	v "github.com/gridpress/gridpress/internal/asmgen/vec"
)

// These constants are explained in package pyramid.
const (
	contextBits    = 5
	quietContext   = 1<<contextBits - 1
	slotBits       = 12
	slotMask       = 1<<slotBits - 1
	escape         = 128
	negativeEscape = 1<<32 - escape
)

// contextFinder returns what works out the contexts of a vector. It must be called outside the loop.
func contextFinder(s, st v.Record, sizes reg.Register) func(index reg.Register) v.V {
	zero, one, highest := v.Load(v.Number(0)), v.Load(v.Number(1)), v.Load(v.InMemory(quietContext-1))
	return func(index reg.Register) v.V {
		near := stencilSums(st, sizes, index, 1, contextGroups, v.Constant("earlierInPlane"))[0]
		sum := v.Do(VADDPS, element(s.Base("activity"), index), near)
		logarithm := v.Sub(v.Do(VADDPS, one, v.Do(VMAXPS, zero, sum)), one)
		return v.Min(v.Shr(v.Add(v.Add(logarithm, logarithm), logarithm), 23), highest)
	}
}

// classify works out all contexts first, in the place of the activities, and then collects the tokens.
func classify() {
	s, st, t := v.Struct("s"), v.Struct("st"), v.Struct("t")
	sizes, activity, residuals := sliceAt(s, "sizes"), s.Base("activity"), s.Base("residuals")
	contextsAt := contextFinder(s, st, sizes)
	v.Repeat(s.Field("n"), v.Lanes, func(i reg.Register) { v.Store(element(activity, i), contextsAt(i)) })
	v.Narrowly(func() { collect(t, residuals, activity, s.Field("n")) })
}

// collect adds the tokens of n residuals with those contexts to t.
func collect(t v.Record, residuals, allContexts reg.Register, n operand.Op) {
	values, count, skipped := t.Base("values"), t.Int("count"), t.Int("skipped")
	v.Repeat(n, width, func(i reg.Register) {
		code, next := v.NewLabel("code"), v.NewLabel("next")
		tokens, contexts := v.Do(VCVTPS2DQ, element(residuals, i)), v.Load(element(allContexts, i))
		VPTEST(contexts, contexts)
		JNZ(code)
		INCQ(skipped)
		VPTEST(tokens, tokens)
		JZ(next)

		// A quiet vector that is not all zero ends the run.
		DECQ(skipped)
		MOVL(skipped.As32(), element(t.Base("runs"), t.Int("runCount")))
		INCQ(t.Field("runCount"))
		XORQ(skipped, skipped)
		v.Store(contexts, v.InMemory(quietContext))

		v.Place(code)
		v.Store(element(values, count), v.Or(v.Shl(tokens, contextBits), contexts))
		ADDQ(operand.U8(width), count)
		v.Place(next)
	})
	MOVQ(count, t.Field("count"))
	MOVQ(skipped, t.Field("skipped"))
}

// coder holds the parameter c in registers.
type coder struct {
	v.Record
	words, next, group    reg.Register
	lowTables, highTables v.V // of the first 16 contexts, and of the others
}

func openCoder() coder {
	v.Assert("contextBits", contextBits)
	v.Assert("slotBits", slotBits)
	v.Assert("escape", escape)
	r := v.Struct("c")
	load := func(operands ...v.Op) { VBROADCASTI128(operands[0], operands[1]) }
	if v.Wide() {
		load = VPMOVZXBD
	}
	return coder{
		Record:     r,
		words:      r.Base("words"),
		next:       r.Int("next"),
		group:      r.Int("group"),
		lowTables:  v.Do(load, r.Field("tables")),
		highTables: v.Do(load, r.Field("tables").Offset(16)),
	}
}

func (c coder) close() {
	MOVQ(c.next, c.Field("next"))
	MOVQ(c.group, c.Field("group"))
}

// states addresses the group of states that is next.
func (c coder) states() operand.Mem { return c.Field("states").Idx(c.group, 4) }

// moveGroup moves on by that many states, round and round.
func (c coder) moveGroup(states int8) {
	mask := c.Int("stateCount")
	DECQ(mask)
	ADDQ(operand.I8(states), c.group)
	ANDQ(mask, c.group)
}

// tablesOf returns the table of each context, shifted left.
func (c coder) tablesOf(contexts v.V, shift uint8) v.V {
	if v.Wide() {
		tables := v.Load(contexts)
		VPERMI2D(c.highTables, c.lowTables, tables)
		return v.Shl(tables, shift)
	}
	// A byte shuffle takes the low four bits of an index, and gives 0 where its top bit is set.
	indices := v.Or(contexts, v.InMemory(0x80808000))
	low, high := v.Do(VPSHUFB, indices, c.lowTables), v.Do(VPSHUFB, indices, c.highTables)
	isHigh := v.Mask{Register: v.Shl(contexts, 32-contextBits)}
	return v.Shl(v.Select(isHigh, high, low), shift)
}

// gather reads the entries of a table of the package. The indices pass through room on the stack.
func gather(table string, indices v.V, room operand.Mem) v.V {
	v.Store(room, indices)
	return v.NewGatherer(v.Global(table)).At(room, 4)
}

// fields returns the two lowest fields of table entries.
func fields(entries v.V) (place, frequency v.V) {
	return v.And(entries, v.InMemory(slotMask)), v.And(v.Shr(entries, slotBits), v.InMemory(slotMask))
}

func encode() {
	c, values, left := openCoder(), v.Base("values"), v.Len("values")
	packer, room := v.NewPacker(), v.Local(4*width)
	again, stop := v.NewLabel("vector"), v.NewLabel("stop")
	v.Place(again)
	SUBQ(operand.U8(width), left)
	c.moveGroup(-width)
	tokens := v.Load(element(values, left))
	contexts := v.And(tokens, v.Const(quietContext))
	symbols := v.Max(v.Min(v.Sar(tokens, contextBits), v.Const(escape)), v.Const(negativeEscape))
	indices := v.Or(v.And(symbols, v.Const(math.MaxUint8)), c.tablesOf(contexts, 8))
	entries := gather("encodingTables", indices, room)
	start, frequency := fields(entries)

	// A state that has no room for its symbol first gives up its low half.
	x := v.Load(c.states())
	full := v.Greater(v.Shr(x, 32-slotBits), v.Sub(frequency, v.Const(1)))
	packer.Prepend(c.words, c.next, 2, full, x)
	quotient, remainder := divide(v.Select(full, v.Shr(x, 16), x), frequency)
	v.Store(c.states(), v.Add(v.Shl(quotient, slotBits), v.Add(remainder, start)))

	// An entry's sign marks an escape.
	VTESTPS(entries, entries)
	JNZ(stop)
	TESTQ(left, left)
	JNZ(again)
	v.Place(stop)
	c.close()
	MOVQ(left, v.Ptr(v.Int("left"), 0))
}

// divide divides unsigned lanes where the quotient is below 2^20, so that one in float32 is off by at most 1.
func divide(x, divisor v.V) (quotient, remainder v.V) {
	twoOver := v.Do(VDIVPS, v.Float(divisor), v.Load(v.Number(2)))
	quotient = v.Do(VCVTTPS2DQ, v.Do(VMULPS, twoOver, v.Float(v.Shr(x, 1))))
	remainder = v.Sub(x, v.Mul(divisor, quotient))

	// The quotient is one more than the estimate, less one for each of two comparisons that shows it too high.
	belowDivisor := v.Greater(divisor, remainder).Register
	negative := v.Sar(remainder, 31)
	quotient = v.Add(v.Add(v.Add(quotient, v.Const(1)), belowDivisor), negative)
	remainder = v.Add(v.Sub(remainder, v.Without(divisor, belowDivisor)), v.And(negative, divisor))
	return quotient, remainder
}

// stripDecoder holds what the two halves of decode share.
type stripDecoder struct {
	coder
	point            reg.Register // the next to be decoded
	sizes, residuals reg.Register
	gain             v.Op
	contexts, tables operand.Mem // of the vector at hand, on the stack
	indices          operand.Mem // room for gather
	stop             operand.LabelRef
}

// decode works out the contexts of a batch first, which keeps the chains of dependent instructions short.
func decode() {
	s, st := v.Struct("s"), v.Struct("st")
	d := stripDecoder{coder: openCoder(), point: v.Copy(v.Ptr(v.Int("point"), 0)), stop: v.NewLabel("stop")}
	d.sizes, d.residuals = sliceAt(s, "sizes"), s.Base("residuals")
	d.gain = v.SplatFloat(s.Field("gain")).AsY()
	batchBytes := 4 * v.Constant("maxBatch")
	place, end := GP64(), GP64()
	d.contexts, d.tables = v.Local(batchBytes).Idx(place, 4), v.Local(batchBytes).Idx(place, 4)
	d.indices = v.Local(4 * width)
	contextsAt := contextFinder(s, st, d.sizes)
	batch, context, vector := v.NewLabel("batch"), v.NewLabel("context"), v.NewLabel("vector")

	v.Place(batch)
	MOVQ(s.Field("n"), end)
	SUBQ(d.point, end)
	CMPQ(end, s.Field("batch"))
	CMOVQGT(s.Field("batch"), end)
	XORQ(place, place)

	v.Place(context)
	contexts := contextsAt(d.point)
	v.Store(d.contexts, contexts)
	v.Store(d.tables, d.tablesOf(contexts, slotBits))
	ADDQ(operand.U8(v.Lanes), d.point)
	ADDQ(operand.U8(v.Lanes), place)
	CMPQ(place, end)
	JL(context)
	SUBQ(place, d.point)
	XORQ(place, place)

	v.Place(vector)
	v.Narrowly(d.decodeVector)
	ADDQ(operand.U8(width), place)
	CMPQ(place, end)
	JL(vector)
	CMPQ(d.point, s.Field("n"))
	JL(batch)

	v.Place(d.stop)
	d.close()
	MOVQ(d.point, v.Ptr(v.Int("point"), 0))
}

// decodeVector decodes or skips a vector. It jumps to d.stop after one that has an escape or that ends a run.
func (d stripDecoder) decodeVector() {
	runEnds, read, next := v.NewLabel("runEnds"), v.NewLabel("read"), v.NewLabel("next")
	residuals, sizes := element(d.residuals, d.point), element(d.sizes, d.point)
	contexts := v.Load(d.contexts)
	VPTEST(contexts, contexts)
	JNZ(read)
	DECQ(d.Field("skip"))
	JS(runEnds)
	// The contexts are all zero, as the residuals of a skipped vector are.
	v.Store(residuals, contexts)
	v.Store(sizes, contexts)
	ADDQ(operand.U8(width), d.point)
	JMP(next)

	v.Place(runEnds)
	quietTable := v.Shr(v.Do(VPBROADCASTB, d.Field("tables").Offset(quietContext)), 24)
	v.Store(d.tables, v.Shl(quietTable, slotBits))

	v.Place(read)
	x := v.Load(d.states())
	entries := gather("decodingTables", v.Or(v.And(x, v.InMemory(slotMask)), d.tables), d.indices)
	symbols := v.Sar(entries, 2*slotBits)
	storeResiduals(v.Float(symbols), residuals, sizes, d.gain)
	offset, frequency := fields(entries)
	x = v.Add(v.Mul(v.Shr(x, slotBits), frequency), offset)
	v.Store(d.states(), d.refill(x))
	d.moveGroup(width)
	ADDQ(operand.U8(width), d.point)

	escapes := v.Equal(symbols, v.InMemory(negativeEscape)).Register
	VPTEST(escapes, escapes)
	JNZ(d.stop)
	CMPQ(d.Field("skip"), operand.U8(0))
	JL(d.stop)
	v.Place(next)
}

// refill gives a word to each state that has run low. A damaged stream stays on its last vector of words.
func (c coder) refill(x v.V) v.V {
	low := v.Equal(v.Shr(x, 16), v.InMemory(0))
	// The table's address is loaded anew each time, because no general register is free to hold it.
	words, count := v.NewUnpacker().Spread(v.At(c.words, c.next, 2), 2, low, nil)
	x = v.Select(low, v.Or(v.Shl(x, 16), words), x)
	ADDQ(count, c.next)
	last := c.Len("words")
	SUBQ(operand.U8(width), last)
	CMPQ(c.next, last)
	CMOVQGT(last, c.next)
	return x
}
