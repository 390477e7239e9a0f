package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gridpress/gridpress/internal/asmgen/vec"
)

// coder emits the MQ decoder, whose two registers stay in the processor's for a whole pass.
type coder struct {
	decoder        vec.Record
	interval, code reg.GPVirtual

	cold []func() // rare paths, emitted after the function's return
}

func newCoder() *coder {
	c := &coder{decoder: vec.Struct("decoder"), interval: GP64(), code: GP64()}
	MOVQ(c.field("interval"), c.interval)
	MOVQ(c.field("code"), c.code)
	return c
}

func (c *coder) field(name string) Mem { return c.decoder.Field(name) }

func (c *coder) context(index reg.GPVirtual) Mem { return c.field("contexts").Idx(index, 8) }

func (c *coder) fixedContext(index int) Mem { return c.field("contexts").Offset(8 * index) }

func (c *coder) finish() {
	MOVQ(c.interval, c.field("interval"))
	MOVQ(c.code, c.field("code"))
	RET()
	for _, emit := range c.cold {
		emit()
	}
}

// decide returns a register whose lowest bit is the next decision in the context at slot.
func (c *coder) decide(slot Mem) reg.GPVirtual {
	state := GP64()
	MOVQ(slot, state)
	decision, next := c.step(state)
	MOVQ(next, slot)
	return decision
}

// step decodes a decision without a branch, and returns it with the context's next state.
func (c *coder) step(state reg.GPVirtual) (decision, next reg.GPVirtual) {
	decision, next = GP64(), GP64()
	estimate, scratch := GP64(), GP64()
	MOVQ(U64(0xffff<<48), estimate)
	ANDQ(state, estimate)
	SUBQ(estimate, c.interval)
	CMPQ(c.interval, estimate)
	SBBL(decision.As32(), decision.As32())
	MOVQ(c.code, scratch)
	SUBQ(estimate, c.code)
	CMOVQCS(scratch, c.code)
	CMOVQCS(estimate, c.interval)
	Comment("The lowest bit becomes: in the lower part, or else exchanged. That is the less probable symbol.")
	ADCL(U8(0), decision.As32())
	MOVBLZX(state.As8(), scratch.As32())
	MOVQ(c.field("afterLikely").Idx(scratch, 8), next)
	CMOVQNE(c.field("afterUnlikely").Idx(scratch, 8), next)
	LZCNTQ(c.interval, scratch)
	CMOVQEQ(state, next)
	XORL(state.As32(), decision.As32())
	SHLXQ(scratch, c.interval, c.interval)
	SHLXQ(scratch, c.code, c.code)
	c.refill()
	return decision, next
}

func (c *coder) refill() {
	empty, full := vec.NewLabel("empty"), vec.NewLabel("full")
	TESTL(c.code.As32(), c.code.As32())
	JZ(empty)
	vec.Place(full)
	c.cold = append(c.cold, func() {
		vec.Place(empty)
		word, scratch := GP64(), GP64()
		MOVQ(c.field("next"), scratch)
		MOVQ(c.field("words"), word)
		MOVL(Mem{Base: word, Index: scratch, Scale: 4}, word.As32())
		CMPQ(scratch, c.field("last"))
		ADCQ(U8(0), scratch)
		MOVQ(scratch, c.field("next"))
		LEAQ(Mem{Base: word, Index: word, Scale: 1, Disp: 1}, word)
		TZCNTQ(c.code, scratch)
		BLSRQ(c.code, c.code)
		SUBQ(U8(32), scratch)
		SHLXQ(scratch, word, word)
		ORQ(word, c.code)
		JMP(full)
	})
}
