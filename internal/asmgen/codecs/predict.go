package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	v "github.com/gridpress/gridpress/internal/asmgen/vec"
)

func predictKernels() {
	stackKernels()
	v.Assert("noLeft", 1<<noLeftBit)
	v.Assert("noUp", 1<<noUpBit)
	v.Assert("hole", 1<<noLeftBit|1<<noUpBit|1<<skipBit)
	v.Assert("fractionBits", fractionBits)
	v.Assert("4 * sampleRow", sampleRow)
	v.Assert("tileSteps", tileSteps)
	v.NarrowKernel("linkVector", "flags, above, here []byte", link)
	v.Kernel("gradientsVector", "out, above, here []uint32, flags []byte", gradients)
	v.Kernel("filterVector", "sums, gradients []uint32, at int, taps []tap", filter)
	v.Kernel("residualsVector", "out, sums, above, here []uint32, flags []byte", residuals)
	v.Kernel("addTapsVector", "cells, gradients []uint32, at int, taps []tap", addTaps)
	v.Kernel("wavefrontVector",
		"out, cells, aboveValues, aboveGradients []uint32, stride, steps int, weights *laneWeights", wavefront)
	v.Kernel("sampleVector", "samples []float32, gradients []uint32, flags []byte, at, stride int, "+
		"runs []int, taps []tap, scales []float32, floor float32", sample)
	v.Kernel("gramVector", "sums *[8]float32, rows, columns []float32, count int", gram)
}

// These constants are explained in package predict.
const (
	noLeftBit, noUpBit = 0, 1
	fractionBits       = 12
	sampleRow          = 4 * (2048 + 16) // bytes from one tap's samples to the next
)

// tapField addresses a field of taps[i + k].
func tapField(taps, i reg.Register, k int, field string) operand.Mem {
	size := v.Size("tap")
	return v.At(taps, i, uint8(size)).Offset(k*size + v.Offset("tap", field))
}

// keepLinked zeroes the halves of a gradient that its flags cut.
func keepLinked(gradient, flags v.V, masks v.Op) v.V {
	return v.And(gradient, v.Do(VPERMILPS, flags, v.Load(masks)))
}

// linkMasks returns the halves of a gradient that stay, for each value of the two flags that cut them.
func linkMasks() v.Op {
	return v.PerLane(func(lane int) uint32 { return [4]uint32{0xffffffff, 0xffff0000, 0x0000ffff, 0}[lane%4] })
}

// cuts has the shifts that bring a cell's two steps into the halves of its gradient. Where a flag cuts a step, its
// shift is too long to leave any bit, which is quicker than masking the gradient afterwards.
type cuts struct{ down, up v.V }

func cutsOf(cell v.V) cuts {
	shifts := func(flagBit, shift int) v.V {
		const cut = 1<<31 | 32
		table := v.PerLane(func(lane int) uint32 { return [...]uint32{uint32(shift), cut}[lane>>flagBit&1] })
		return v.Do(VPERMILPS, cell, v.Load(table))
	}
	return cuts{shifts(noLeftBit, fractionBits), shifts(noUpBit, 16-fractionBits)}
}

// noLeft returns where the cell has no step from the left. It is for AVX2 alone, whose masks are signs.
func (c cuts) noLeft() v.Mask { return v.Mask{Register: c.down} }

// gradient takes the two steps with their fractions.
func (c cuts) gradient(fromLeft, fromAbove v.V) v.V {
	return v.Halves(v.ShrBy(fromLeft, c.down), v.ShlBy(fromAbove, c.up))
}

// link, gradients and residuals are given the row here from one cell to the left on.
func link() {
	flags, above, here := v.Base("flags"), v.Base("above"), v.Base("here")
	zero := v.Zero()
	v.Loop(v.Len("flags"), 32, func(i reg.Register) {
		ifHole := func(from operand.Mem, bits uint32) v.V {
			return v.Without(v.Const(bits*0x01010101), v.Do(VPCMPEQB, from, zero))
		}
		cut := v.Or(ifHole(v.At(here, i, 1), 1<<noLeftBit), ifHole(v.At(above, i, 1), 1<<noUpBit))
		v.Store(v.At(flags, i, 1), v.Or(cut, ifHole(v.At(here, i, 1).Offset(1), 1<<noLeftBit|1<<noUpBit|1<<skipBit)))
	})
}

func gradients() {
	out, above, here, flags := v.Base("out"), v.Base("above"), v.Base("here"), v.Base("flags")
	masks := v.Load(linkMasks())
	v.Each("out", func(i reg.Register) {
		x := v.Load(v.At(here, i, 4).Offset(4))
		pair := v.Halves(v.Sub(x, v.At(here, i, 4)), v.Shl(v.Sub(x, v.At(above, i, 4)), 16))
		v.Store(v.At(out, i, 4), keepLinked(pair, v.LoadBytes(v.At(flags, i, 1)), masks))
	})
}

func residuals() {
	sums, above, here, flags := v.Base("sums"), v.Base("above"), v.Base("here"), v.Base("flags")
	out := v.Base("out")
	v.Each("sums", func(i reg.Register) {
		fromLeft := v.Add(v.Shr(v.Load(v.At(sums, i, 4)), fractionBits), v.At(here, i, 4))
		flag := v.LoadBytes(v.At(flags, i, 1))
		guess := v.Select(v.HasBit(flag, noLeftBit), v.At(above, i, 4), fromLeft)
		miss := v.Sar(v.Shl(v.Sub(v.Load(v.At(here, i, 4).Offset(4)), guess), fractionBits), fractionBits)
		v.Store(v.At(out, i, 4), v.Select(v.HasBit(flag, skipBit), v.Const(0), v.Zigzag(miss)))
	})
}

// addTaps adds the terms of each earlier plane's far taps to the cells that have a step from the left. It leaves the
// cells behind the last alone.
func addTaps() {
	const here, left, up, right, down, upRight, farTaps = 0, 1, 2, 3, 4, 5, 6
	v.Assert("len(farTaps)", farTaps)
	cells, first, taps, count, n := v.Base("cells"), cellAddress(), v.Base("taps"), v.Len("taps"), v.Len("cells")
	all := v.Hold(v.Sub(v.SplatRegister(n), v.LaneNumbers()))
	v.Repeat(count, farTaps, func(tap reg.Register) {
		var weights [farTaps]v.V
		for k := range weights {
			weights[k] = v.Splat(tapField(taps, tap, k, "weights"))
		}
		rowOf := func(k int) reg.Register {
			row := GP64()
			MOVLQSX(tapField(taps, tap, k, "offset"), row)
			LEAQ(v.At(first, row, 4), row)
			return row
		}
		middle, upper, lower := v.NewSlider(rowOf(left)), v.NewSlider(rowOf(up)), rowOf(down)
		remaining, lanes := v.Load(all), v.Load(v.InMemory(uint32(v.Lanes)))
		v.Repeat(n, v.Lanes, func(i reg.Register) {
			cell, row, above := v.Load(v.At(cells, i, 4)), middle.Next(i, 3), upper.Next(i, 2)
			sum, rest := v.Load(cell), v.Dot(weights[down], v.At(lower, i, 4))
			v.DotAdd(sum, weights[left], row[0])
			v.DotAdd(sum, weights[here], row[1])
			v.DotAdd(sum, weights[right], row[2])
			v.DotAdd(rest, weights[up], above[0])
			v.DotAdd(rest, weights[upRight], above[1])
			// The flag, moved up, exceeds any count.
			takes := v.Greater(remaining, v.Shr(v.Shl(cell, 31-noLeftBit), 1))
			v.Store(v.At(cells, i, 4), v.Select(takes, v.Add(sum, rest), cell))
			VPSUBD(lanes, remaining, remaining)
		})
	})
}

// eachTap runs body with the address of each tap's gradient for the cell at cell, and the address of its weights.
func eachTap(cell, taps, count reg.Register, body func(i reg.Register, gradient, weights operand.Mem)) {
	v.Loop(count, 1, func(i reg.Register) {
		offset := GP64()
		MOVLQSX(tapField(taps, i, 0, "offset"), offset)
		body(i, v.At(cell, offset, 4), tapField(taps, i, 0, "weights"))
	})
}

// cellAddress returns where the parameter at points in the parameter gradients.
func cellAddress() reg.Register {
	return v.Address(v.At(v.Base("gradients"), v.Int("at"), 4))
}

// filter takes four vectors at a time, so that each tap's set-up is shared.
func filter() {
	sums, cell, taps, count := v.Base("sums"), cellAddress(), v.Base("taps"), v.Len("taps")
	v.Loop(v.Len("sums"), 4*v.Lanes, func(i reg.Register) {
		var sum [4]v.V
		for k := range sum {
			sum[k] = v.Load(v.Const(1 << (fractionBits - 1)))
		}
		eachTap(cell, taps, count, func(_ reg.Register, gradient, weights operand.Mem) {
			pair := v.Splat(weights)
			for k := range sum {
				v.DotAdd(sum[k], pair, gradient.Offset(4*v.Lanes*k))
			}
		})
		for k := range sum {
			v.Store(v.At(sums, i, 4).Offset(4*v.Lanes*k), sum[k])
		}
		ADDQ(operand.I32(16*v.Lanes), cell)
	})
}
