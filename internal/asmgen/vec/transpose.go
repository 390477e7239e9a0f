package vec

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// Rows addresses a row of words for each lane. It is called for i = 0 to 3 in turn, and returns a function that
// addresses row i + 4 * fours.
type Rows = func(i int) func(fours int) operand.Mem

// LoadColumns reads eight words from a row for each lane, and gives the vector of each column to use.
func LoadColumns(row Rows, use func(column int, v V)) {
	var halves [2][4]V
	for i := range 4 {
		at := row(i)
		for half := range halves {
			if Wide() {
				first := Do(build.VBROADCASTI64X4, at(2*half))
				halves[half][i] = Do(build.VINSERTI64X4, operand.U8(1), at(2*half+1), first)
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
func StoreColumns(row Rows, column func(int) Op) {
	var halves [2][4]V
	for i := range 4 {
		early := Load(column(i))
		for half := range halves {
			if Wide() {
				order := PerLane(func(lane int) uint32 { return uint32(lane%4 + lane/4%2*16 + lane/8*4 + half*8) })
				halves[half][i] = Load(order)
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
