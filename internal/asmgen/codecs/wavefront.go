package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	v "github.com/gridpress/gridpress/internal/asmgen/vec"
)

const (
	tileSteps = 8
	runUp     = 2 // steps before the first cell, which fill the history
)

// wave is the state of one of the two vectors of a wavefront. The first has the even rows of the band and the second the
// odd ones, so that only the first needs its neighbours above moved by a lane. Each row is two cells behind the last.
type wave struct {
	value, gradient v.V         // of the cell to the left; values are shifted up by fractionBits
	upValue         v.Op        // of the cell above
	upGradients     [2]v.Op     // above and above left, which trade places at each step
	column          v.Op        // plus 2^31, so that one signed comparison tests both ends of the row
	tile            operand.Mem // the cells of some steps, a vector each
	weights         [4]v.Op
}

// wavefront works a tile of steps at a time, which it turns from rows into lanes and back. A lane that is outside its row
// writes back what it read, long before or after the lane that owns those cells.
func wavefront() {
	size := 4 * v.Lanes
	cells, stride, rows := GP64(), v.Int("stride"), v.Int("rows")
	LEAQ(v.At(v.Base("cells"), v.Int("first"), 4).Offset(-4*runUp), cells)
	aboveGradients, aboveValues, skew, steps := v.Base("aboveGradients"), v.Copy(stride), v.Zeroed(), GP64()
	NEGQ(aboveValues)
	LEAQ(v.At(cells, aboveValues, 4), aboveValues)
	LEAQ(v.At(skew, stride, 4).Offset(-8), skew)
	LEAQ(v.At(stride, rows, 2).Offset(runUp-3), steps)
	end, weights, waves := v.Hold(v.Add(splatRegister(stride), v.Const(1<<31-1))), v.Int("weights"), [2]wave{}
	for k := range waves {
		row := v.Load(v.PerLane(func(lane int) uint32 { return uint32(2*lane + k) }))
		start := v.Select(v.Greater(splatRegister(rows), row), v.Sub(v.Load(v.Const(1<<31-runUp)), v.Add(row, row)), v.Zero())
		zero := func() v.Op { return v.Hold(v.Const(0)) }
		waves[k] = wave{v.Zero(), v.Zero(), zero(), [2]v.Op{zero(), zero()}, v.Hold(start), v.Local(tileSteps * size), [4]v.Op{}}
		for tap := range waves[k].weights {
			waves[k].weights[tap] = v.Ptr(weights, 256*k+64*tap)
		}
	}
	v.Repeat(steps, tileSteps, func(step reg.Register) {
		for k, w := range waves {
			v.LoadColumns(rowsOf(cells, step, skew, k), func(t int, cell v.V) { v.Store(w.tile.Offset(size*t), cell) })
		}
		for t := range tileSteps {
			even, odd := &waves[0], &waves[1]
			upRight := func(row reg.Register) v.V { return v.Splat(v.At(row, step, 4).Offset(4*t + 4)) }
			valueIn, gradientIn := v.ShiftIn(odd.value, v.Shl(upRight(aboveValues), fractionBits)), v.ShiftIn(odd.gradient, upRight(aboveGradients))
			odd.step(t, even.value, even.gradient, end)
			even.step(t, valueIn, gradientIn, end)
		}
		for k, w := range waves {
			v.StoreColumns(rowsOf(cells, step, skew, k), func(t int) v.Op { return w.tile.Offset(size * t) })
		}
	})
}

func splatRegister(r reg.Register) v.V {
	word := XMM()
	VMOVQ(r, word)
	return v.Splat(word)
}

// rowsOf addresses the present cells of the even or the odd rows.
func rowsOf(cells, step, skew reg.Register, parity int) func(int) func(int) operand.Mem {
	row, far := GP64(), GP64()
	LEAQ(v.At(cells, step, 4), row)
	if parity == 1 {
		ADDQ(skew, row)
	}
	return func(i int) func(int) operand.Mem {
		if i > 0 {
			LEAQ(v.At(row, skew, 2), row)
		}
		if v.Wide() {
			LEAQ(v.At(row, skew, 8), far)
			LEAQ(v.At(far, skew, 8), far)
		}
		return func(fours int) operand.Mem {
			return [...]operand.Mem{v.Ptr(row, 0), v.At(row, skew, 8), v.Ptr(far, 0), v.At(far, skew, 8)}[fours]
		}
	}
}

// step decodes step t of the tile, given the value and gradient above and to the right.
func (w *wave) step(t int, upRightValue, upRightGradient v.V, end v.Op) {
	place := w.tile.Offset(4 * v.Lanes * t)
	cell, upLeft, up := v.Load(place), w.upGradients[t%2], w.upGradients[1-t%2]
	fromLeft := v.Load(cell)
	for tap, gradient := range []v.Op{v.Load(upLeft), v.Load(up), w.gradient, upRightGradient} {
		v.DotAdd(fromLeft, gradient, w.weights[[]int{1, 2, 0, 3}[tap]])
	}
	fromAbove, rise := v.Load(cell), v.Sub(w.value, w.upValue)
	if v.Wide() {
		hasLeft, hasUp := v.Compare(VPTESTNMD, cell, v.Const(1<<noLeftBit)), v.Compare(VPTESTNMD, cell, v.Const(1<<noUpBit))
		VPADDD(rise, fromLeft, hasLeft.Register, fromAbove)
		low, high := v.New(), v.New()
		VPSRLD_Z(operand.U8(fractionBits), fromLeft, hasLeft.Register, low)
		VPSLLD_Z(operand.U8(16-fractionBits), fromAbove, hasUp.Register, high)
		v.Store(w.gradient, v.Halves(low, high))
	} else {
		fromAbove = v.Select(v.HasBit(cell, noLeftBit), cell, v.Add(fromLeft, rise))
		v.Store(w.gradient, keepLinked(v.Halves(v.Shr(fromLeft, fractionBits), v.Shl(fromAbove, 16-fractionBits)), cell))
	}
	sum, column := v.Add(fromAbove, w.upValue), v.Load(w.column)
	v.Store(w.value, v.And(sum, v.Const(1<<32-1<<fractionBits)))
	v.Store(w.upValue, upRightValue)
	v.Store(upLeft, upRightGradient)
	v.Store(place, v.Select(v.Greater(v.Load(end), column), v.Shr(sum, fractionBits), cell))
	v.Store(w.column, v.Add(column, v.Const(1)))
}
