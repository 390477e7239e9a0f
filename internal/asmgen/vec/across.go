package vec

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Permute returns a[index] for each lane. Only a may be in memory.
func Permute(a, index Op) V { return Do(build.VPERMD, a, index) }

// Summer carries a prefix sum from one vector to the next.
type Summer struct {
	carry V // the sum of all lanes so far; with AVX2, of those before each half of the last vector
	// totals has, with AVX2, the sum of each half of the last vector. That saves moving lanes across the halves twice.
	totals V
	// lastLane has, with AVX-512, that lane's number in every lane.
	lastLane V
}

// NewSummer starts from the sum that is in every lane of start. It must be called outside the loop.
func NewSummer(start V) Summer {
	return Summer{carry: start, totals: Zero(), lastLane: Load(InMemory(uint32(Lanes - 1)))}
}

// Next returns the sum of each lane of a and all before it.
func (s Summer) Next(a V) V {
	if Wide() {
		return s.nextWide(a)
	}
	for size := 4; size < 16; size *= 2 {
		moved := New()
		build.VPSLLDQ(operand.U8(size), a, moved)
		a = Add(a, moved)
	}
	totals := Do(build.VPSHUFD, operand.U8(0xff), a)
	between := New()
	build.VPERM2I128(operand.U8(0x21), totals, s.totals, between)
	build.VPADDD(Add(between, s.totals), s.carry, s.carry)
	Store(s.totals, totals)
	return Add(a, s.carry)
}

func (s Summer) nextWide(a V) V {
	zero := Zero()
	for shift := 1; shift < Lanes; shift *= 2 {
		a = Add(a, Do(build.VALIGND, operand.U8(Lanes-shift), zero, a))
	}
	result := Add(a, s.carry)
	build.VPADDD(Permute(a, s.lastLane), s.carry, s.carry)
	return result
}

// ShiftIn moves each lane of a up by one, and puts in lane 0 what below has in every lane. It overwrites below.
func ShiftIn(a, below V) V {
	if Wide() {
		return Do(build.VALIGND, operand.U8(15), below, a)
	}
	build.VINSERTI128(operand.U8(1), a.AsX(), below, below)
	return Do(build.VPALIGNR, operand.U8(12), below, a)
}

// Slider reads a row of words along with their right neighbours. With AVX-512 it loads each word once, since nearly
// every load there crosses a cache line.
type Slider struct {
	row   reg.Register
	ahead V
}

// NewSlider must be called just before the loop.
func NewSlider(row reg.Register) Slider {
	if !Wide() {
		return Slider{row: row}
	}
	return Slider{row, Load(Ptr(row, 0))}
}

// Next returns the vectors at i, i + 1 and so on. It reads a vector past them.
func (s Slider) Next(i reg.Register, count int) (vectors []Op) {
	if !Wide() {
		for k := range count {
			vectors = append(vectors, At(s.row, i, 4).Offset(4*k))
		}
		return vectors
	}
	vectors = append(vectors, Load(s.ahead))
	Store(s.ahead, At(s.row, i, 4).Offset(4*Lanes))
	for k := 1; k < count; k++ {
		vectors = append(vectors, Do(build.VALIGND, operand.U8(k), vectors[0], s.ahead))
	}
	return vectors
}

// Reduce combines all lanes of a, half against half, and returns a 128-bit register with the result in lane 0.
func Reduce(instruction func(...Op), a V) V {
	eight := Op(a)
	if Wide() {
		eight = build.YMM()
		build.VEXTRACTI64X4(operand.U8(1), a, eight)
		instruction(eight, a.AsY(), eight)
	}
	four, other := build.XMM(), build.XMM()
	build.VEXTRACTI128(operand.U8(1), eight, four)
	instruction(four, eight.(V).AsX(), four)
	for _, order := range []uint8{0x4e, 0xb1} {
		build.VPSHUFD(operand.U8(order), four, other)
		instruction(other, four, four)
	}
	return four
}

// StoreNarrow writes the low size bytes of each lane, which is 1, 2 or 4.
func StoreNarrow(to operand.Mem, v V, size int) {
	switch {
	case size == 4:
		Store(to, v)
	case Wide() && size == 2:
		build.VPMOVDW(v, to)
	case Wide():
		build.VPMOVDB(v, to)
	case size == 2:
		v = Do(build.VPSHUFB, PerLane(func(lane int) uint32 { return 0x05040100 + 0x08080808*uint32(lane%2) }), v)
		build.VMOVDQU(Do(build.VPERMQ, operand.U8(0x08), v).AsX(), to)
	default:
		v = Do(build.VPSHUFB, Const(0x0c080400), v)
		build.VMOVQ(Permute(v, Load(PerLane(func(lane int) uint32 { return 4 * uint32(lane) }))).AsX(), to)
	}
}
