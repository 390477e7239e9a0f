package vec

import (
	"math/bits"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gridpress/gridpress/internal/asmgen/neon"
)

// laneOrders returns a table with a byte for each of 8 lanes, for each mask of those lanes. AVX-512 needs none.
func laneOrders(source func(mask uint8, lane int) int) reg.Register {
	if Wide() {
		return nil
	}
	order := func(index int) byte { return byte(source(uint8(index/narrowLanes), index%narrowLanes)) }
	return Address(Table(256*narrowLanes/4, func(word int) uint32 { return packBytes(4*word, order) }))
}

// rank returns how many lanes below this one a mask has.
func rank(mask uint8, lane int) int { return bits.OnesCount8(mask & (1<<lane - 1)) }

// Packer writes some lanes of vectors to a stream that grows downwards.
type Packer struct{ orders reg.Register }

// NewPacker must be called outside the loop.
func NewPacker() Packer {
	return Packer{laneOrders(func(mask uint8, lane int) int {
		for source := range 8 {
			if mask>>source&1 == 1 && 8-bits.OnesCount8(mask)+rank(mask, source) == lane {
				return source
			}
		}
		return 0
	})}
}

// Prepend writes the low size bytes of the chosen lanes of a before element free of words, and lowers free. It spoils
// up to a vector of elements before them.
func (p Packer) Prepend(words, free reg.Register, size int, chosen Mask, a V) {
	count := chosen.Bits()
	if Wide() {
		build.POPCNTQ(count, count)
		rotation := build.ZMM()
		build.VPBROADCASTD(count.As32(), rotation)
		a = Permute(Masked(build.VPCOMPRESSD_Z, a, chosen), Add(rotation, LaneNumbers()))
	} else {
		a = Permute(a, LoadBytes(At(p.orders, count, 8)))
		build.POPCNTQ(count, count)
	}
	StoreNarrow(At(words, free, uint8(size)).Offset(-size*Lanes), a, size)
	build.SUBQ(count, free)
}

// Unpacker reads what a Packer wrote.
type Unpacker struct{ orders reg.Register }

// NewUnpacker must be called outside the loop.
func NewUnpacker() Unpacker {
	if onNEON {
		return Unpacker{}
	}
	return Unpacker{laneOrders(rank)}
}

// Take gives each chosen lane the next element of size bytes, which is 2 or 4, and moves next past those elements. The
// other lanes keep those of others. Where others is nil, they are 0 with AVX-512 and undefined without.
func (u Unpacker) Take(next reg.Register, size int, chosen Mask, others V) V {
	taken, count := u.Spread(Ptr(next, 0), size, chosen, others)
	build.LEAQ(At(next, count, uint8(size)), next)
	return taken
}

// Spread is Take from any address. It returns how many elements it took.
func (u Unpacker) Spread(next operand.Mem, size int, chosen Mask, others V) (taken V, count reg.GPVirtual) {
	count = chosen.Bits()
	from := Op(next)
	if size == 2 && !onNEON {
		from = Do(build.VPMOVZXWD, from)
	}
	switch {
	case !Wide():
		if onNEON {
			taken = spreadBytes(next, size, count)
		} else {
			taken = Permute(from, LoadBytes(At(u.orders, count, 8)))
		}
		if others != nil {
			taken = Select(chosen, taken, others)
		}
	case others == nil:
		taken = Masked(build.VPEXPANDD_Z, from, chosen)
	default:
		taken = Load(others)
		build.VPEXPANDD(from, chosen.Register, taken)
	}
	build.POPCNTQ(count, count)
	return taken, count
}

// spreadBytes gives the lanes of a mask the elements from next on. NEON moves bytes, not lanes, so it has a table with
// the source of every byte for each mask.
func spreadBytes(next operand.Mem, size int, mask reg.Register) V {
	const vectorBytes, noByte = 4 * narrowLanes, 0xff
	source := func(index int) byte {
		lane, b := index%vectorBytes/4, index%4
		if b >= size {
			return noByte
		}
		return byte(rank(uint8(index/vectorBytes), lane)*size + b)
	}
	orders := Address(Table(256*narrowLanes, func(word int) uint32 { return packBytes(4*word, source) }))
	elements, taken := New(), New()
	if size == 2 {
		elements = NewHalf()
	}
	Store(elements, next)
	neon.LookUp(elements, At(orders, mask, vectorBytes), taken)
	return taken
}

// Masked emits an AVX-512 instruction that zeroes the lanes outside a mask, and returns its result.
func Masked(instruction func(from, mask, to Op), from Op, m Mask) V {
	result := New()
	instruction(from, m.Register, result)
	return result
}
