package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	v "github.com/gridpress/gridpress/internal/asmgen/vec"
)

// tileSteps is how many steps the wavefront takes between transposes.
const tileSteps = 8

// wave is the state of one of the two vectors of a wavefront. The first has the even rows of the band and the second
// the odd ones, so that only the first needs its neighbours above moved by a lane. Each row is two cells behind the
// last.
type wave struct {
	value, gradient v.V  // of the cell to the left; values are shifted up by fractionBits
	upValue         v.Op // of the cell above
	sum, next       v.Op // of the terms from the row above that are known, for this step and the next
	in, out         int  // where a tile of steps starts, a vector each
	weights         [4]v.Op
}

// wavefront works a tile of steps at a time. A step waits on the last for most of its time, so between steps it
// transposes the next tile from rows into lanes, and the last tile back.
func wavefront() {
	size, tileSize := 4*v.Lanes, 4*v.Lanes*tileSteps
	cells, out := v.Base("cells"), v.Base("out")
	aboveValues, aboveGradients, weights := v.Base("aboveValues"), v.Base("aboveGradients"), v.Int("weights")
	skew, pitch, steps := v.Int("stride"), v.Int("steps"), AllocLocal(8)
	MOVQ(pitch, steps)
	SUBQ(operand.I8(2), skew)
	SHLQ(operand.U8(2), skew)
	SHLQ(operand.U8(2), pitch)
	present, other := v.Address(v.Local(4*tileSize)), v.Address(v.Local(4*tileSize))
	var waves [2]wave
	for k := range waves {
		waves[k] = wave{
			value:    v.Zero(),
			gradient: v.Zero(),
			upValue:  v.Hold(v.Const(0)),
			sum:      v.Zero(),
			next:     v.Hold(v.Const(0)),
			in:       2 * k * tileSize,
			out:      (2*k + 1) * tileSize,
		}
		// The weights are an array by wave and by tap.
		taps := len(waves[k].weights)
		tapSize := v.Size("laneWeights") / len(waves) / taps
		for tap := range taps {
			waves[k].weights[tap] = v.Local(size)
			v.Store(waves[k].weights[tap], v.Load(v.Ptr(weights, (k*taps+tap)*tapSize)))
		}
	}
	load := func(k int, tile reg.Register) {
		v.LoadColumns(rowsOf(cells, skew, k), func(t int, cell v.V) {
			v.Store(v.Ptr(tile, waves[k].in+size*t), cell)
		})
	}
	store := func(k int) {
		v.StoreColumns(rowsOf(out, pitch, k), func(t int) v.Op { return v.Ptr(other, waves[k].out+size*t) })
	}
	load(0, present)
	load(1, present)
	v.Repeat(steps, tileSteps, func(step reg.Register) {
		ADDQ(operand.I8(4*tileSteps), cells)
		for t := range tileSteps {
			even, odd := &waves[0], &waves[1]
			upRight := func(row reg.Register) v.V { return v.Splat(v.At(row, step, 4).Offset(4*t + 4)) }
			valueIn := v.ShiftIn(odd.value, v.Shl(upRight(aboveValues), fractionBits))
			gradientIn := v.ShiftIn(odd.gradient, upRight(aboveGradients))
			odd.step(present, t, even.value, even.gradient)
			even.step(present, t, valueIn, gradientIn)
			switch t {
			case 0, 2:
				store(t / 2)
			case 4, 6:
				load(t/2-2, other)
			}
		}
		ADDQ(operand.I8(4*tileSteps), out)
		XCHGQ(present, other)
	})
	store(0)
	store(1)
}

// rowsOf addresses the even or the odd rows, which are skew bytes apart.
func rowsOf(first, skew reg.Register, parity int) v.Rows {
	row, far := v.Copy(first), GP64()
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
func (w *wave) step(tile reg.Register, t int, upRightValue, upRightGradient v.V) {
	const left, upLeft, up, upRight = 0, 1, 2, 3
	cell := v.Load(v.Ptr(tile, w.in+4*v.Lanes*t))
	fromLeft := v.Add(cell, w.sum)
	v.DotAdd(fromLeft, w.gradient, w.weights[left])
	v.DotAdd(fromLeft, upRightGradient, w.weights[upRight])
	rise, fromAbove := v.Sub(w.value, w.upValue), cell
	if v.Wide() {
		hasLeft := v.Compare(VPTESTNMD, cell, v.Const(1<<noLeftBit))
		hasUp := v.Compare(VPTESTNMD, cell, v.Const(1<<noUpBit))
		VPADDD(rise, fromLeft, hasLeft.Register, fromAbove)
		low, high := v.New(), v.New()
		VPSRLD_Z(operand.U8(fractionBits), fromLeft, hasLeft.Register, low)
		VPSLLD_Z(operand.U8(16-fractionBits), fromAbove, hasUp.Register, high)
		v.Store(w.gradient, v.Halves(low, high))
	} else {
		v.Const(1 << noUpBit) // Asking for it here makes the AVX-512 form hold it in a register.
		cuts := cutsOf(cell)
		fromAbove = v.Select(cuts.noLeft(), cell, v.Add(fromLeft, rise))
		v.Store(w.gradient, cuts.gradient(fromLeft, fromAbove))
	}
	sum := v.Add(fromAbove, w.upValue)
	v.Store(w.value, v.And(sum, v.Const(1<<32-1<<fractionBits)))
	v.Store(w.upValue, upRightValue)
	v.Store(v.Ptr(tile, w.out+4*v.Lanes*t), v.Shr(sum, fractionBits))
	v.Store(w.sum, v.PlusDot(w.next, upRightGradient, w.weights[up]))
	v.Store(w.next, v.PlusDot(v.Const(1<<(fractionBits-1)), upRightGradient, w.weights[upLeft]))
}
