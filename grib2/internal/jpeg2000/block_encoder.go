package jpeg2000

import (
	"encoding/binary"
	"math/bits"
)

// blockEncoder encodes one code block after another (annex D), with the decoder's tiles and tables. Since it knows
// every decision beforehand, it lists those of a pass without a branch, and then codes the list.
type blockEncoder struct {
	*blockDecoder
	coder mqEncoder

	// magnitudes has each byte of each tile's samples, in scanning order.
	magnitudes [4][tileCount][4 * tileColumns]byte
	negatives  [tileCount]uint64 // the signs of all samples, significant yet or not

	// decisions holds a context times two plus a decision. A sample takes three at most, and then a spare is written.
	decisions [4 * maxBlockSide * maxBlockSide]byte
}

// decisionMask keeps an index within blockEncoder.decisions, so that it needs no check.
const decisionMask = 4*maxBlockSide*maxBlockSide - 1

// encode returns the bytes of a block's passes, which are valid until the next call.
func (e *blockEncoder) encode(block *codeBlock, image []int32, stride int) []byte {
	e.layOut(block)
	e.load(block, image, stride)
	e.coder.start(&e.arithmetic)
	for pass := passCleanup; pass < passCleanup+block.passes; pass++ {
		plane := block.planes - 1 - pass/passesInPlane
		count := 0
		for i := firstTile; i < e.end; i++ {
			t := &e.tiles[i]
			before := t.significant
			switch pass % passesInPlane {
			case passSignificance:
				count = e.propagate(i, plane, count)
			case passRefinement:
				count = e.refine(i, plane, count)
			case passCleanup:
				count = e.cleanUp(i, plane, count)
			}
			if t.significant != before {
				e.shareBorders(i)
			}
		}
		e.coder.encode(&e.arithmetic, e.decisions[:count])
	}
	return e.coder.finish()
}

func (e *blockEncoder) load(block *codeBlock, image []int32, stride int) {
	for b := range shrink(block.planes, 3) {
		clear(e.magnitudes[b][firstTile:e.end])
	}
	clear(e.negatives[firstTile:e.end])
	for y := range block.height {
		for x, coefficient := range image[(block.y+y)*stride+block.x:][:block.width] {
			i, column := firstTile+y>>2*tileStride+x>>3, x&(tileColumns-1)
			sign := coefficient >> 31
			magnitude := uint32(coefficient ^ sign - sign)
			e.negatives[i] |= uint64(sign&1) << ((centre + column*columnBits + y&3) & 63)
			for b := range e.magnitudes {
				e.magnitudes[b][i][4*column+y&3] = byte(magnitude >> (8 * b))
			}
		}
	}
}

// ones returns the samples of a tile that have a one in a bit plane.
func (e *blockEncoder) ones(i, plane int) (ones uint64) {
	// The product gathers the low bits of eight bytes, which are two columns, in its top byte.
	const lowBits, gather = 0x0101010101010101, 0x0102040810204080
	magnitudes := &e.magnitudes[plane>>3&3][i]
	for pair := range tileColumns / 2 {
		eight := binary.LittleEndian.Uint64(magnitudes[8*pair:]) >> (plane & 7) & lowBits * gather >> 56
		ones |= (eight&15 | eight>>4<<columnBits) << (2 * columnBits * pair)
	}
	return ones << centre
}

// propagate, refine and cleanUp list the decisions of a tile from count on, and return the new count.
func (e *blockEncoder) propagate(i, plane, count int) int {
	t := &e.tiles[i]
	open := t.inside &^ t.significant
	todo := beside(t.significant) & open
	if todo == 0 {
		return count
	}
	// A sample that turns significant brings the neighbours that come after it into the pass.
	ones := e.ones(i, plane)
	for done := uint64(0); done != todo; {
		done = todo
		turning := todo & ones
		todo |= (turning<<1 | (turning>>1|turning|turning<<1)<<columnBits) & open
	}
	t.visited = todo
	return e.listSignificance(i, todo, ones, count)
}

// listSignificance lists whether each of some samples turns significant, and the sign of each that does.
func (e *blockEncoder) listSignificance(i int, todo, ones uint64, count int) int {
	t := &e.tiles[i]
	significant, negative := t.significant, t.negative|e.negatives[i]
	significance, signs := e.significance, e.sign
	for ; todo != 0; todo &= todo - 1 {
		corner := (bits.TrailingZeros64(todo) - centre) & 63
		around, signsAround := significant>>corner, negative>>corner
		turns := ones >> corner >> centre & 1
		e.decisions[count&decisionMask] = significance[around&neighbours]<<1 | byte(turns)
		sign := signs[around&cross|around&signsAround&cross<<1]
		e.decisions[(count+1)&decisionMask] = sign ^ byte(signsAround>>centre&1)
		count += 1 + int(turns)
		significant |= todo & -todo & ones
	}
	t.significant, t.negative = significant, negative&significant
	return count
}

func (e *blockEncoder) refine(i, plane, count int) int {
	t := &e.tiles[i]
	todo := t.significant & t.inside &^ t.visited
	if todo == 0 {
		return count
	}
	ones, refined := e.ones(i, plane), t.refined
	crowded := beside(t.significant) &^ refined
	t.refined |= todo
	for ; todo != 0; todo &= todo - 1 {
		at := bits.TrailingZeros64(todo) & 63
		context := contextRefinement + crowded>>at&1 + refined>>at&1*2
		e.decisions[count&decisionMask] = byte(context<<1 | ones>>at&1)
		count++
	}
	return count
}

func (e *blockEncoder) cleanUp(i, plane, count int) int {
	const wholeColumn, aroundColumn = 0b1111, 1<<(3*columnBits) - 1
	t := &e.tiles[i]
	todo := t.inside &^ t.significant &^ t.visited
	t.visited = 0
	if todo == 0 {
		return count
	}
	ones := e.ones(i, plane)
	for todo != 0 {
		at := bits.TrailingZeros64(todo) & 63
		// Only a column's top sample starts four bits in a row.
		column := todo & (wholeColumn << at)
		if column>>at != wholeColumn || t.significant>>((at-centre)&63)&aroundColumn != 0 {
			column = todo & (wholeColumn << (centre + (at-centre)/columnBits*columnBits))
			count = e.listSignificance(i, column, ones, count)
			todo &^= column
			continue
		}
		if column&ones == 0 {
			e.decisions[count&decisionMask] = contextRun << 1
			count++
			todo &^= column
			continue
		}
		// The run tells which sample turns significant, so of its two decisions only the sign stays.
		first := column & ones & -(column & ones)
		run := byte(bits.TrailingZeros64(first) - at)
		e.listSignificance(i, first, ones, count+2)
		e.decisions[count&decisionMask] = contextRun<<1 | 1
		e.decisions[(count+1)&decisionMask] = contextUniform<<1 | run>>1
		e.decisions[(count+2)&decisionMask] = contextUniform<<1 | run&1
		count += 4
		todo &^= 2*first - 1
	}
	return count
}
