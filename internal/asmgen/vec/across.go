package vec

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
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

// ShiftIn moves each lane of a up by one, and puts in lane 0 what below has in every lane. It overwrites below.
func ShiftIn(a, below V) V {
	if Wide() {
		return Do(build.VALIGND, operand.U8(15), below, a)
	}
	build.VINSERTI128(operand.U8(1), a.AsX(), below, below)
	return Do(build.VPALIGNR, operand.U8(12), below, a)
}

// Slider reads a row of words along with their right neighbours. With AVX-512 it loads each word once, since nearly every
// load there crosses a cache line.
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

// LoadColumns reads eight words from a row for each lane, and gives the vector of each column to use. row is called for
// rows 0 to 3 in turn, and returns a function that addresses that row plus a multiple of four.
func LoadColumns(row func(i int) func(fours int) operand.Mem, use func(column int, v V)) {
	var halves [2][4]V
	for i := range 4 {
		at := row(i)
		for half := range halves {
			if Wide() {
				halves[half][i] = Do(build.VINSERTI64X4, operand.U8(1), at(2*half+1), Do(build.VBROADCASTI64X4, at(2*half)))
			} else {
				halves[half][i] = Load(at(half))
			}
		}
	}
	lower, upper := transpose4(halves[0]), transpose4(halves[1])
	for column := range 4 {
		for quarter := range 2 {
			v := New()
			if Wide() {
				build.VSHUFI64X2(operand.U8(0x88+0x55*quarter), upper[column], lower[column], v)
			} else {
				build.VPERM2I128(operand.U8(0x20+0x11*quarter), upper[column], lower[column], v)
			}
			use(column+4*quarter, v)
		}
	}
}

// StoreColumns undoes LoadColumns.
func StoreColumns(row func(i int) func(fours int) operand.Mem, column func(int) Op) {
	var halves [2][4]V
	for i := range 4 {
		early := Load(column(i))
		for half := range halves {
			if Wide() {
				halves[half][i] = Load(PerLane(func(lane int) uint32 { return uint32(lane%4 + lane/4%2*16 + lane/8*4 + half*8) }))
				build.VPERMI2D(column(i+4), early, halves[half][i])
			} else {
				halves[half][i] = New()
				build.VPERM2I128(operand.U8(0x20+0x11*half), column(i+4), early, halves[half][i])
			}
		}
	}
	halves = [2][4]V{transpose4(halves[0]), transpose4(halves[1])}
	for i := range 4 {
		at := row(i)
		for half, rows := range halves {
			if Wide() {
				Store(at(2*half), rows[i].AsY())
				build.VEXTRACTI64X4(operand.U8(1), rows[i], at(2*half+1))
			} else {
				Store(at(half), rows[i])
			}
		}
	}
}

// transpose4 transposes the 4 x 4 words in each 128-bit quarter of four vectors.
func transpose4(v [4]V) [4]V {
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
