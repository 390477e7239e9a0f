package vec

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// Permute returns a[index] for each lane. Only a may be in memory.
func Permute(a, index Op) V { return Do(build.VPERMD, a, index) }

// Last returns a's last lane in every lane.
func Last(a V) V { return Permute(a, Load(Const(uint32(Lanes-1)))) }

// PrefixSum returns the sum of each lane and all before it.
func PrefixSum(a V) V {
	if Wide() {
		zero := Zero()
		for shift := 1; shift < 16; shift *= 2 {
			a = Add(a, Do(build.VALIGND, operand.U8(16-shift), zero, a))
		}
		return a
	}
	for size := 4; size < 16; size *= 2 {
		moved := New()
		build.VPSLLDQ(operand.U8(size), a, moved)
		a = Add(a, moved)
	}
	carry := Do(build.VPSHUFD, operand.U8(0xff), a)
	build.VPERM2I128(operand.U8(0x08), carry, carry, carry)
	return Add(a, carry)
}

// ShiftIn moves each lane of a up by one, and puts the word in memory in lane 0.
func ShiftIn(a V, first operand.Mem) V {
	if Wide() {
		return Do(build.VALIGND, operand.U8(15), Splat(first), a)
	}
	below := Splat(first)
	build.VINSERTI128(operand.U8(1), a.AsX(), below, below)
	return Do(build.VPALIGNR, operand.U8(12), below, a)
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

// LoadQuarters reads 128 bits from each of the addresses that at gives, into one vector.
func LoadQuarters(at func(quarter int) operand.Mem) V {
	if !Wide() {
		v := New()
		build.VBROADCASTI128(at(0), v)
		build.VINSERTI128(operand.U8(1), at(1), v, v)
		return v
	}
	v := Do(build.VBROADCASTI32X4, at(0))
	for quarter := 1; quarter < 4; quarter++ {
		build.VINSERTI32X4(operand.U8(quarter), at(quarter), v, v)
	}
	return v
}

// StoreQuarters undoes LoadQuarters.
func StoreQuarters(at func(quarter int) operand.Mem, v V) {
	build.VMOVUPS(v.AsX(), at(0))
	for quarter := 1; quarter < Lanes/4; quarter++ {
		if Wide() {
			build.VEXTRACTI32X4(operand.U8(quarter), v, at(quarter))
		} else {
			build.VEXTRACTI128(operand.U8(1), v, at(1))
		}
	}
}

// Transpose4 transposes the 4 x 4 words in each 128-bit quarter of four vectors.
func Transpose4(v [4]V) [4]V {
	low01, high01 := Do(build.VPUNPCKLDQ, v[1], v[0]), Do(build.VPUNPCKHDQ, v[1], v[0])
	low23, high23 := Do(build.VPUNPCKLDQ, v[3], v[2]), Do(build.VPUNPCKHDQ, v[3], v[2])
	return [4]V{
		Do(build.VPUNPCKLQDQ, low23, low01), Do(build.VPUNPCKHQDQ, low23, low01),
		Do(build.VPUNPCKLQDQ, high23, high01), Do(build.VPUNPCKHQDQ, high23, high01),
	}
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
