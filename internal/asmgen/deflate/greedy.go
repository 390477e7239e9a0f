package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"github.com/gridpress/gridpress/internal/asmgen/vec"
)

// matchQuickly is level 1. Its four tries end at a match of one word, so all of them are made without a branch.
func matchQuickly() {
	const tries, nice, longestLinked = 4, 8, 4
	h := newChains().newHasher()
	JMP(LabelRef("test"))

	Label("string")
	p := h.probe()
	BTL(p.bit.As32(), p.filter.As32())
	JCS(LabelRef("seen"))
	h.add(p)
	Label("literal")
	INCQ(h.position)
	Label("test")
	CMPQ(h.position, vec.Arg("stop"))
	JLT(LabelRef("string"))
	JMP(LabelRef("done"))

	Label("seen")
	h.jumpIfFarthest(p.link, "done")
	h.add(p)
	// Candidates are counted from the horizon, where those that lie beyond it stay.
	horizon, candidate, best, step := h.horizon(), vec.Copy(h.position), vec.Zeroed(), p.link
	SUBQ(horizon, candidate)
	for try := range tries {
		SUBQ(step, candidate)
		CMOVQLT(h.zero, candidate)
		at := sum(candidate, horizon)
		if try < tries-1 {
			step = load16(h.ring("links", at))
		}
		// With the length in the high bits and the candidate in the low ones, the greatest is the best.
		score := vec.Copy(h.text(at, 0))
		XORQ(h.text(h.position, 0), score)
		TZCNTQ(score, score)
		SHRL(U8(3), score.As32())
		SHLL(U8(16), score.As32())
		ORQ(candidate, score)
		TESTQ(candidate, candidate)
		CMOVQEQ(candidate, score)
		CMPQ(score, best)
		CMOVQGT(score, best)
	}
	CMPQ(best, U32(vec.Constant("minMatch")<<16))
	JLT(LabelRef("literal"))
	MOVWLZX(best.As16(), candidate.As32())
	ADDQ(horizon, candidate)
	SHRQ(U8(16), best)
	CMPQ(best, U8(nice))
	JLT(LabelRef("measured"))
	MOVQ(h.commonLength(candidate), best)
	Label("measured")
	NEGQ(candidate)
	ADDQ(h.position, candidate)
	h.record(best, candidate)
	CMPQ(best, U8(longestLinked))
	JLE(LabelRef("short"))
	ADDQ(best, h.position)
	JMP(LabelRef("test"))

	Label("short")
	for offset := 1; offset < longestLinked; offset++ {
		if offset >= vec.Constant("minMatch") {
			CMPQ(best, U8(offset))
			JEQ(LabelRef("literal"))
		}
		INCQ(h.position)
		h.add(h.probe())
	}
	JMP(LabelRef("literal"))

	Label("done")
	MOVQ(h.position, h.Field("reached"))
}
