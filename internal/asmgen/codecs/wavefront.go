package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	v "github.com/gridpress/gridpress/internal/asmgen/vec"
)

// wave is the state of one of the two vectors of a wavefront. The first has the even rows of the band and the second the
// odd ones, so that only the first needs its neighbours above moved by a lane. Each row is two cells behind the last.
type wave struct {
	value, gradient v.V         // of the cell to the left; the value is shifted up by fractionBits
	column          operand.Mem // of the present cell, at the start of four steps
	tile            operand.Mem // the cells of four steps, a vector each
	upValue         operand.Mem // two vectors, by the step's parity: the value above, kept from when it was above right
	upGradient      operand.Mem // likewise the gradients above and above left
	weights         operand.Mem
}

// wavefront works four steps at a time, which it turns from rows into lanes and back. A lane that is outside its row
// writes back what it read, long before or after the lane that owns those cells.
func wavefront() {
	size := 4 * v.Lanes
	cells, stride, rows := GP64(), v.Int("stride"), v.Int("rows")
	LEAQ(v.At(v.Base("cells"), v.Int("first"), 4).Offset(-16), cells) // four steps of run-up fill the history
	aboveGradients, aboveValues, skew, steps := v.Base("aboveGradients"), v.Copy(stride), GP64(), GP64()
	NEGQ(aboveValues)
	LEAQ(v.At(cells, aboveValues, 4), aboveValues)
	LEAQ(operand.Mem{Index: stride, Scale: 4, Disp: -8, Base: v.Zeroed()}, skew)
	LEAQ(v.At(stride, rows, 2).Offset(1), steps)
	// A signed comparison of columns that are offset by 2^31 tests both ends of the row at once.
	end, waves := AllocLocal(size), [2]wave{}
	v.Store(end, v.Add(splatRegister(stride), v.Const(1<<31-1)))
	weights := v.Int("weights")
	for k := range waves {
		waves[k] = wave{v.Zero(), v.Zero(), AllocLocal(size), AllocLocal(4 * size), AllocLocal(2 * size), AllocLocal(2 * size), v.Ptr(weights, 256*k)}
		row := v.Load(v.PerLane(func(lane int) uint32 { return uint32(2*lane + k) }))
		start := v.Sub(v.Load(v.Const(1<<31-4)), v.Add(row, row))
		v.Store(waves[k].column, v.Select(v.Greater(splatRegister(rows), row), start, v.Zero()))
	}
	v.Loop(steps, 4, func(step reg.Register) {
		for k, w := range waves {
			var rows [4]v.V
			eachRow(cells, step, skew, k, func(lane int, at func(int) operand.Mem) { rows[lane] = v.LoadQuarters(at) })
			for t, cell := range v.Transpose4(rows) {
				v.Store(w.tile.Offset(size*t), cell)
			}
		}
		for t := range 4 {
			even, odd := &waves[0], &waves[1]
			upRight := v.At(aboveGradients, step, 4).Offset(4*t + 4)
			valueIn := v.ShiftIn(v.Shr(odd.value, fractionBits), v.At(aboveValues, step, 4).Offset(4*t+4))
			evenValue, evenGradient := even.step(t, v.Shl(valueIn, fractionBits), v.ShiftIn(odd.gradient, upRight), end)
			oddValue, oddGradient := odd.step(t, even.value, even.gradient, end)
			v.Store(even.value, evenValue)
			v.Store(even.gradient, evenGradient)
			v.Store(odd.value, oddValue)
			v.Store(odd.gradient, oddGradient)
		}
		for k, w := range waves {
			v.Store(w.column, v.Add(v.Load(w.column), v.Const(4)))
			var steps [4]v.V
			for t := range steps {
				steps[t] = v.Load(w.tile.Offset(size * t))
			}
			rows := v.Transpose4(steps)
			eachRow(cells, step, skew, k, func(lane int, at func(int) operand.Mem) { v.StoreQuarters(at, rows[lane]) })
		}
	})
}

func splatRegister(r reg.Register) v.V {
	word := XMM()
	VMOVQ(r, word)
	return v.Splat(word)
}

// eachRow runs body for the four lanes of a quarter, with the address of that lane's cells in each quarter.
func eachRow(cells, step, skew reg.Register, parity int, body func(lane int, at func(quarter int) operand.Mem)) {
	row, far := GP64(), GP64()
	LEAQ(v.At(cells, step, 4), row)
	if parity == 1 {
		ADDQ(skew, row)
	}
	for lane := range 4 {
		body(lane, func(quarter int) operand.Mem {
			switch quarter {
			case 0:
				return v.Ptr(row, 0)
			case 1:
				return v.At(row, skew, 8)
			case 2:
				LEAQ(v.At(row, skew, 8), far)
			default:
				LEAQ(v.At(far, skew, 8), far)
			}
			return v.At(far, skew, 8)
		})
		LEAQ(v.At(row, skew, 2), row)
	}
}

// step decodes step t of the tile, given the value and gradient above and to the right.
func (w *wave) step(t int, upRightValue, upRightGradient v.V, end operand.Mem) (value, gradient v.V) {
	size := 4 * v.Lanes
	older, newer := size*(t%2), size*(1-t%2)
	cell, up := v.Load(w.tile.Offset(size*t)), v.Load(w.upValue.Offset(newer))
	weight := func(tap int) operand.Mem { return w.weights.Offset(64 * tap) }
	sum := v.Add(v.Dot(v.Load(w.upGradient.Offset(older)), weight(1)), v.Dot(v.Load(w.upGradient.Offset(newer)), weight(2)))
	v.Store(w.upValue.Offset(older), upRightValue)
	v.Store(w.upGradient.Offset(older), upRightGradient)
	sum = v.Add(v.Add(v.Add(v.Add(sum, cell), w.value), v.Dot(w.gradient, weight(0))), v.Dot(upRightGradient, weight(3)))
	sum = v.Select(v.HasBit(cell, noLeftBit), v.Add(cell, up), sum)
	gradient = keepLinked(v.Halves(v.Shr(v.Sub(sum, w.value), fractionBits), v.Shl(v.Sub(sum, up), 16-fractionBits)), cell)
	inside := v.Greater(v.Load(end), v.Add(v.Load(w.column), v.Const(uint32(t))))
	v.Store(w.tile.Offset(size*t), v.Select(inside, v.Shr(sum, fractionBits), cell))
	return v.And(sum, v.Const(1<<32-1<<fractionBits)), gradient
}
