package main

import (
	"log"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gridpress/gridpress/internal/asmgen/vec"
)

// The layout of tiles and the numbers of contexts, as in block.go and contexts.go, which explain them.
const (
	tileSize   = 64
	tileStride = 9
	firstTile  = 10

	columnBits      = 6
	centre          = 7
	cross           = 1<<1 | 1<<6 | 1<<8 | 1<<13
	neighbours      = 0b000111_000101_000111
	laterNeighbours = 0b000111_000100_000000
	aroundColumn    = 1<<(3*columnBits) - 1
	topRow          = 0x041041041041041 << 1 // with the borders' columns
	firstColumn     = 0b011110 << columnBits
	lastColumn      = 0b011110 << (8 * columnBits)

	contextRefinement = 14
	contextRun        = 17
	contextUniform    = 18
)

func assertTileLayout() {
	if vec.Size("tile") != tileSize {
		log.Fatalf("a tile takes %d bytes, but the kernels assume %d", vec.Size("tile"), tileSize)
	}
	vec.Assert("tileStride", tileStride)
	vec.Assert("firstTile", firstTile)
	vec.Assert("columnBits", columnBits)
	vec.Assert("centre", centre)
	vec.Assert("cross", cross)
	vec.Assert("neighbours", neighbours)
	vec.Assert("firstColumn", firstColumn)
	vec.Assert("lastColumn", lastColumn)
	vec.Assert("contextRefinement", contextRefinement)
	vec.Assert("contextRun", contextRun)
	vec.Assert("contextUniform", contextUniform)
}

// pass emits what the three passes share: the walk over tiles.
type pass struct {
	*coder
	tile, significant, todo reg.GPVirtual
	end, marks              Mem // marks: three halves, then one half
}

func startPass() pass {
	p := pass{coder: newCoder(), tile: GP64(), significant: GP64(), todo: GP64()}
	p.end, p.marks = AllocLocal(8), AllocLocal(8)
	half, end := GP64(), GP64()
	Load(Param("half"), half.As32())
	MOVL(half.As32(), p.marks.Offset(4))
	LEAQ(Mem{Base: half, Index: half, Scale: 2}, half)
	MOVL(half.As32(), p.marks)
	IMUL3Q(U8(tileSize), p.field("end"), end)
	LEAQ(p.field("tiles").Idx(end, 1), end)
	MOVQ(end, p.end)
	LEAQ(p.field("tiles").Offset(firstTile*tileSize), p.tile)
	Label("tile")
	MOVQ(p.at("significant"), p.significant)
	return p
}

// at addresses a field of the present tile.
func (p pass) at(field string) Mem { return vec.Ptr(p.tile, vec.Offset("tile", field)) }

func (p pass) nextTile() {
	Label("next")
	ADDQ(U8(tileSize), p.tile)
	CMPQ(p.tile, p.end)
	JB(LabelRef("tile"))
	p.finish()
}

// sample returns the address of the sample at a bit of the tile, plus an offset in bits.
func (p pass) sample(bit reg.GPVirtual, offset int) Mem {
	index := GP64()
	MOVBLZX(p.field("offsets").Offset(offset).Idx(bit, 1), index.As32())
	ADDQ(p.at("origin"), index)
	return p.field("samples").Idx(index, 4)
}

// beside returns the samples that have a significant neighbour.
func (p pass) beside() reg.GPVirtual {
	vertical, column := GP64(), GP64()
	RORXQ(U8(1), p.significant, vertical)
	RORXQ(U8(63), p.significant, column)
	ORQ(column, vertical)
	MOVQ(vertical, column)
	ORQ(p.significant, column)
	for _, rotation := range []uint8{columnBits, 64 - 2*columnBits} {
		RORXQ(U8(rotation), column, column)
		ORQ(column, vertical)
	}
	return vertical
}

// firstCorner returns where the neighbourhood of the first sample to do starts, and the tile shifted down to there.
func (p pass) firstCorner() (corner, around reg.GPVirtual) {
	corner, around = GP64(), GP64()
	TZCNTQ(p.todo, corner)
	SUBQ(U8(centre), corner)
	SHRXQ(corner, p.significant, around)
	return corner, around
}

// decideSignificance takes the first sample to do, and goes on only if it turns significant.
func (p pass) decideSignificance(around reg.GPVirtual) {
	BLSRQ(p.todo, p.todo)
	ANDL(U32(neighbours), around.As32())
	ADDQ(p.field("significance"), around)
	MOVBLZX(Mem{Base: around}, around.As32())
	TESTB(U8(1), p.decide(p.context(around)).As8())
	JZ(LabelRef("more"))
}

func (p pass) turnSignificant(corner reg.GPVirtual) {
	entry, context := GP64(), GP64()
	SHRXQ(corner, p.significant, entry)
	SHRXQ(corner, p.at("negative"), context)
	ANDL(U32(cross), entry.As32())
	ANDL(U32(cross), context.As32())
	ADDQ(p.field("sign"), entry)
	MOVBLZX(Mem{Base: entry, Index: context, Scale: 2}, context.As32())
	flip := AllocLocal(8)
	MOVL(context.As32(), flip)
	SHRL(U8(1), context.As32())
	ADDQ(U8(centre), corner)
	BTSQ(corner, p.significant)
	negative, bit := p.decide(p.context(context)), GP64()
	XORL(flip, negative.As32())
	ANDL(U8(1), negative.As32())
	SHLXQ(corner, negative, bit)
	ORQ(bit, p.at("negative"))
	SHLL(U8(31), negative.As32())
	ORL(p.marks, negative.As32())
	MOVL(negative.As32(), p.sample(corner, 0))
}

// moved returns the bits of a word under a mask, rotated to the left.
func moved(word reg.GPVirtual, mask uint64, by int) reg.GPVirtual {
	part := GP64()
	MOVQ(U64(mask), part)
	ANDQ(word, part)
	ROLQ(U8(uint8(by&63)), part)
	return part
}

// endTile loops while there is more to do, then shares the tile's borders if it changed.
func (p pass) endTile() {
	const across, down, stripe = 8 * columnBits, 4, tileStride * tileSize
	Label("more")
	TESTQ(p.todo, p.todo)
	JNZ(LabelRef("sample"))
	CMPQ(p.significant, p.at("significant"))
	JE(LabelRef("next"))
	upAndDown := func(edge reg.GPVirtual, to Mem) {
		ORQ(moved(edge, topRow, down), to.Offset(-stripe))
		ORQ(moved(edge, topRow<<3, -down), to.Offset(stripe))
	}
	left, right := moved(p.significant, firstColumn, across), moved(p.significant, lastColumn, -across)
	for i, edge := range []reg.GPVirtual{left, p.significant, right} {
		ORQ(edge, p.at("significant").Offset((i-1)*tileSize))
		upAndDown(edge, p.at("significant").Offset((i-1)*tileSize))
	}
	negative := GP64()
	MOVQ(p.at("negative"), negative)
	ORQ(moved(negative, firstColumn, across), p.at("negative").Offset(-tileSize))
	ORQ(moved(negative, lastColumn, -across), p.at("negative").Offset(tileSize))
	upAndDown(negative, p.at("negative"))
	p.nextTile()
}

func propagate() {
	p := startPass()
	open := GP64()
	ANDNQ(p.at("inside"), p.significant, p.todo)
	ANDQ(p.beside(), p.todo)
	JZ(LabelRef("next"))
	MOVQ(p.todo, p.at("visited"))
	Label("sample")
	corner, around := p.firstCorner()
	p.decideSignificance(around)
	later := GP64()
	MOVL(U32(laterNeighbours), later.As32())
	SHLXQ(corner, later, later)
	ANDNQ(p.at("inside"), p.significant, open)
	ANDQ(open, later)
	ORQ(later, p.todo)
	ORQ(later, p.at("visited"))
	p.turnSignificant(corner)
	p.endTile()
}

// refine keeps the context of later refinements, which most decisions use, in a register while a tile has no others.
func refine() {
	p := startPass()
	MOVQ(p.at("visited"), p.todo)
	ANDNQ(p.significant, p.todo, p.todo)
	ANDQ(p.at("inside"), p.todo)
	JZ(LabelRef("next"))
	apply := func(decision, bit reg.GPVirtual) {
		ANDL(U8(1), decision.As32())
		MOVL(p.marks.Idx(decision, 4), decision.As32())
		XORL(decision.As32(), p.sample(bit, 0))
		BLSRQ(p.todo, p.todo)
	}
	fresh, bit := GP64(), GP64()
	MOVQ(p.at("refined"), fresh)
	ANDNQ(p.todo, fresh, fresh)
	JZ(LabelRef("allLater"))
	ORQ(fresh, p.at("refined"))
	lone := p.significant
	ANDNQ(fresh, p.beside(), lone)
	Label("sample")
	context := GP64()
	TZCNTQ(p.todo, bit)
	MOVL(U32(contextRefinement+2), context.As32())
	for _, set := range []reg.GPVirtual{fresh, lone} {
		BTQ(bit, set)
		SBBL(U8(0), context.As32())
	}
	decision := p.decide(p.context(context))
	TZCNTQ(p.todo, bit)
	apply(decision, bit)
	JNZ(LabelRef("sample"))
	JMP(LabelRef("next"))

	Label("allLater")
	state := GP64()
	MOVQ(p.fixedContext(contextRefinement+2), state)
	Label("later")
	decision, next := p.step(state)
	MOVQ(next, state)
	TZCNTQ(p.todo, bit)
	apply(decision, bit)
	JNZ(LabelRef("later"))
	MOVQ(state, p.fixedContext(contextRefinement+2))
	p.nextTile()
}

func cleanUp() {
	p := startPass()
	MOVQ(p.at("visited"), p.todo)
	MOVQ(U32(0), p.at("visited"))
	ORQ(p.significant, p.todo)
	ANDNQ(p.at("inside"), p.todo, p.todo)
	JZ(LabelRef("next"))
	p.skipEmptyTile()

	Label("sample")
	corner, around := p.firstCorner()
	scratch := GP64()
	SHRXQ(corner, p.todo, scratch)
	NOTL(scratch.As32())
	ANDL(U32(0b1111<<centre), scratch.As32())
	ORL(around.As32(), scratch.As32())
	TESTL(U32(aroundColumn), scratch.As32())
	JZ(LabelRef("run"))
	p.decideSignificance(around)
	Label("significant")
	p.turnSignificant(corner)
	JMP(LabelRef("more"))

	dropBelow := func(offset int) {
		count := GP64()
		LEAQ(Mem{Base: corner, Disp: centre + offset}, count)
		SHRXQ(count, p.todo, p.todo)
		SHLXQ(count, p.todo, p.todo)
	}
	Label("run")
	TESTB(U8(1), p.decide(p.fixedContext(contextRun)).As8())
	JZ(LabelRef("emptyColumn"))
	for _, weight := range []uint8{2, 1} {
		decision := p.decide(p.fixedContext(contextUniform))
		ANDL(U8(1), decision.As32())
		LEAQ(Mem{Base: corner, Index: decision, Scale: weight}, corner)
	}
	dropBelow(1)
	JMP(LabelRef("significant"))
	Label("emptyColumn")
	dropBelow(4)
	p.endTile()
}

// skipEmptyTile takes a whole tile's eight runs at once, if each is empty as expected and none renormalizes.
func (p pass) skipEmptyTile() {
	estimate, rest := GP64(), GP64()
	POPCNTQ(p.todo, rest)
	XORQ(U8(32), rest)
	ORQ(p.significant, rest)
	JNZ(LabelRef("sample"))
	MOVQ(p.fixedContext(contextRun), estimate)
	MOVQ(U64(0xf<<60|1), rest)
	TESTQ(rest, estimate)
	JNZ(LabelRef("sample"))
	SHRQ(U8(48), estimate)
	SHLQ(U8(48+3), estimate)
	MOVQ(p.interval, rest)
	SUBQ(estimate, rest)
	JNS(LabelRef("sample"))
	CMPQ(p.code, estimate)
	JB(LabelRef("sample"))
	SUBQ(estimate, p.code)
	MOVQ(rest, p.interval)
	JMP(LabelRef("next"))
}
