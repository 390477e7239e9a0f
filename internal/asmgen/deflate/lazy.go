package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"github.com/gridpress/gridpress/internal/asmgen/vec"
)

// search emits chains.longerMatch.
type search struct {
	chains
	length          word // of the best match so far
	distance, tries Mem  // the distance is that of the best match, or 0
}

func matchLazily() {
	s := search{newChains(), GP64(), AllocLocal(8), AllocLocal(8)}
	start, held := AllocLocal(8), AllocLocal(8) // where the series of matches began, and its latest distance
	JMP(LabelRef("test"))

	Label("string")
	near := load16(s.ring("links", s.position))
	SUBL(U32(vec.Constant("tooFar")+1), near.As32())
	SHRL(U8(31), near.As32())
	ORL(load16(s.ring("ranks", sum(s.position, U8(1)))).As32(), near.As32())
	ANDL(load16(s.ring("ranks", s.position)).As32(), near.As32())
	TESTL(constant("seenFlag"), near.As32())
	JNZ(LabelRef("seen"))
	Label("literal")
	INCQ(s.position)
	Label("test")
	MOVQ(s.position, start)
	CMPQ(s.position, vec.Arg("stop"))
	JLT(LabelRef("string"))
	JMP(LabelRef("done"))

	Label("seen")
	MOVQ(vec.Arg("tooShort"), s.length)
	s.run(s.Int("effort.tries"))
	distance := vec.Copy(s.distance)
	TESTQ(distance, distance)
	JZ(LabelRef("literal"))
	// The match is dropped if neither of these is above zero.
	isNear := vec.Copy(U32(vec.Constant("tooFar") + 1))
	SUBQ(distance, isNear)
	CMPQ(s.length, constant("minMatch"))
	CMOVQGT(s.length, isNear)
	TESTQ(isNear, isNear)
	JLE(LabelRef("literal"))

	Label("found")
	MOVQ(vec.Copy(s.distance), held)
	CMPQ(s.length, s.Field("effort.lazy"))
	JGE(LabelRef("take"))
	tries, quarter := s.Int("effort.tries"), s.Int("effort.tries")
	SHRQ(U8(2), quarter)
	CMPQ(s.length, s.Field("effort.good"))
	CMOVQGE(quarter, tries)
	INCQ(s.position)
	s.run(tries)
	CMPQ(s.distance, U8(0))
	JNE(LabelRef("found"))
	DECQ(s.position)
	Label("take")
	s.record(s.length, vec.Copy(held))
	ADDQ(s.length, s.position)
	JMP(LabelRef("test"))

	Label("done")
	MOVQ(vec.Copy(start), s.Field("reached"))
}

// run looks for a match at the present position that is longer than s.length.
func (s search) run(tries word) {
	again, measure, end := vec.NewLabel("again"), vec.NewLabel("measure"), vec.NewLabel("end")
	longer, walk, next := vec.NewLabel("longer"), vec.NewLabel("walk"), vec.NewLabel("next")
	MOVQ(tries, s.tries)
	MOVQ(U32(0), s.distance)
	left, candidate, nearest := tries, vec.Copy(s.position), load16(s.ring("links", s.position))
	s.jumpIfFarthest(nearest, "done")
	SUBQ(nearest, candidate)
	horizon := s.horizon()

	vec.Place(again)
	tail := sum(s.position, s.length)
	SUBQ(U8(2), tail)
	TESTW(U16(vec.Constant("seenFlag")), s.ring("ranks", tail))
	JZ(end)
	CMPQ(s.length, constant("minMatch"))
	JGE(longer)
	s.firstWithTrigram(candidate, horizon, left, end)
	common := vec.Copy(s.commonLength(candidate))
	JMP(measure)

	// This is chains.firstLonger.
	vec.Place(longer)
	other := vec.Copy(s.position)
	JMP(next)
	vec.Place(walk)
	SUBQ(load16(s.ring("links", candidate)), candidate)
	vec.Place(next)
	DECQ(left)
	JS(end)
	shifted := vec.Address(vec.At(other, s.length, 1).Offset(-2))
	SUBQ(load16(s.ring("links", shifted)), other)
	found := vec.Copy(candidate)
	CMPQ(other, found)
	CMOVQLT(other, found)
	CMPQ(found, horizon)
	JLE(end)
	heads, tails := GP64(), GP64()
	MOVL(s.text(sum(found, s.length), -3), tails.As32())
	XORL(s.text(sum(s.position, s.length), -3), tails.As32())
	MOVL(s.text(found, 0), heads.As32())
	XORL(s.text(s.position, 0), heads.As32())
	ORL(heads.As32(), tails.As32())
	JNZ(walk)
	MOVQ(s.commonLength(found), common)
	CMPQ(common, s.length)
	JLE(walk)
	MOVQ(found, candidate)

	vec.Place(measure)
	steps, before := load16(s.ring("ranks", s.position)), load16(s.ring("ranks", candidate))
	ORL(constant("seenFlag"), steps.As32())
	ORL(constant("seenFlag"), before.As32())
	SUBL(before.As32(), steps.As32())
	MOVWLZX(steps.As16(), steps.As32())
	SHRL(U8(1), steps.As32())
	MOVQ(s.tries, left)
	SUBQ(steps, left)
	JLT(end)
	MOVQ(common, s.length)
	distance := vec.Copy(s.position)
	SUBQ(candidate, distance)
	MOVQ(distance, s.distance)
	SUBQ(load16(s.ring("links", candidate)), candidate)
	CMPQ(s.length, s.Field("effort.nice"))
	JLT(again)
	vec.Place(end)
}

// firstWithTrigram moves the candidate to the first that has the position's three bytes, or jumps if there is none.
func (s search) firstWithTrigram(candidate, horizon, left word, none LabelRef) {
	walk, test := vec.NewLabel("walk"), vec.NewLabel("test")
	JMP(test)
	vec.Place(walk)
	SUBQ(load16(s.ring("links", candidate)), candidate)
	vec.Place(test)
	DECQ(left)
	JS(none)
	CMPQ(candidate, horizon)
	JLE(none)
	difference := GP64()
	MOVL(s.text(candidate, 0), difference.As32())
	XORL(s.text(s.position, 0), difference.As32())
	SHLL(U8(8), difference.As32())
	JNZ(walk)
}
