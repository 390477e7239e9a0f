package vec

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Gatherer reads words of a table by separate loads. They beat the gather instruction, which is microcode on AMD's
// processors and on Intel's patched ones.
type Gatherer struct {
	table reg.Register
	// With AVX-512, a load goes straight into its quarter of one of four vectors, which are then blended by place.
	quarters [3]reg.Register
	places   [2]reg.Register
}

// NewGatherer must be called outside the loop.
func NewGatherer(table reg.Register) Gatherer {
	g := Gatherer{table: table}
	if Wide() {
		g.quarters = [3]reg.Register{constantMask(0x00f0), constantMask(0x0f00), constantMask(0xf000)}
		g.places = [2]reg.Register{constantMask(0xaaaa), constantMask(0xcccc)}
	}
	return g
}

func constantMask(bits uint32) reg.Register {
	word, mask := build.GP32(), build.K()
	build.MOVL(operand.U32(bits), word)
	build.KMOVW(word, mask)
	return mask
}

// At returns the table's word for each index in memory. Indices have that size, which is 2 or 4.
func (g Gatherer) At(indices operand.Mem, size int) V {
	if Wide() {
		return g.blend(indices, size, 0, wideLanes/4)
	}
	if onNEON {
		lower, upper, both := g.join(indices, size, 0, 4), g.join(indices, size, 4, 4), New()
		build.VINSERTI128(operand.U8(1), upper, lower.AsY(), both)
		return both
	}
	return g.blend(indices, size, 0, narrowLanes)
}

// join returns a 128-bit vector that starts with count lanes from first on. NEON would broadcast and blend each lane in
// two instructions more.
func (g Gatherer) join(indices operand.Mem, size, first, count int) V {
	result := build.XMM()
	if count == 1 {
		build.VMOVD(g.word(indices.Offset(size*first), size), result)
		return result
	}
	lower, upper := g.join(indices, size, first, count/2), g.join(indices, size, first+count/2, count/2)
	if count == 2 {
		build.VPUNPCKLDQ(upper, lower, result)
	} else {
		build.VPUNPCKLQDQ(upper, lower, result)
	}
	return result
}

// blend returns a vector in which count lanes from first on are right, and with AVX-512 those in every quarter.
func (g Gatherer) blend(indices operand.Mem, size, first, count int) V {
	var lower, upper V
	if count > 2 {
		lower = g.blend(indices, size, first, count/2)
		upper = g.blend(indices, size, first+count/2, count/2)
	} else {
		even, odd := g.pair(indices, size, first)
		lower, upper = Splat(even), Splat(odd)
		for quarter := 1; Wide() && quarter < 4; quarter++ {
			even, odd = g.pair(indices, size, first+4*quarter)
			build.VPBROADCASTD(even, g.quarters[quarter-1], lower)
			build.VPBROADCASTD(odd, g.quarters[quarter-1], upper)
		}
	}
	if Wide() {
		return Select(Mask{g.places[count/4]}, upper, lower)
	}
	upperLanes := (1<<(count/2) - 1) << (first + count/2)
	build.VPBLENDD(operand.U8(upperLanes), upper, lower, lower)
	return lower
}

// pair addresses the table's words for an even lane and the next.
func (g Gatherer) pair(indices operand.Mem, size, lane int) (even, odd operand.Mem) {
	at := indices.Offset(size * lane)
	if size == 2 || !Wide() {
		return g.word(at, size), g.word(at.Offset(size), size)
	}
	// Only one load a cycle can take its value from a store that is still on its way, which holds back AVX-512.
	low, both := build.GP64(), build.GP64()
	build.MOVQ(at, both)
	build.MOVL(both.As32(), low.As32())
	build.SHRQ(operand.U8(32), both)
	return At(g.table, low, 4), At(g.table, both, 4)
}

// word addresses the table's word for one index in memory.
func (g Gatherer) word(at operand.Mem, size int) operand.Mem {
	index := build.GP64()
	if size == 2 {
		build.MOVWLZX(at, index.As32())
	} else {
		build.MOVL(at, index.As32())
	}
	return At(g.table, index, 4)
}
