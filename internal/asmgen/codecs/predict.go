package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	v "github.com/gridpress/gridpress/internal/asmgen/vec"
)

func predictKernels() {
	v.NarrowKernel("linkVector", "flags, above, here []byte", link)
	v.Kernel("gradientsVector", "out, above, here []uint32, flags []byte", gradients)
	v.Kernel("filterVector", "sums, gradients []uint32, at int, taps []tap", filter)
	v.Kernel("residualsVector", "sums, above, here []uint32, flags []byte", residuals)
	v.Kernel("prepareVector", "cells, sums, residuals []uint32, flags []byte", prepare)
	v.Kernel("wavefrontVector", "out, cells, aboveValues, aboveGradients []uint32, stride, steps int, weights *laneWeights", wavefront)
	v.Kernel("sampleVector", "samples []float32, gradients []uint32, flags []byte, at, stride int, runs []int, taps []tap, scales []float32, floor float32", sample)
	v.Kernel("gramVector", "sums *[8]float32, rows, columns []float32, count int", gram)
}

// The twins of these constants are in package predict.
const (
	noLeftBit, noUpBit = 0, 1
	fractionBits       = 12
	tapSize            = 8
	sampleRow          = 4 * (2048 + 16) // bytes from one tap's samples to the next
)

// keepLinked zeroes the halves of a gradient that its flags cut.
func keepLinked(gradient, flags v.V, masks v.Op) v.V {
	return v.And(gradient, v.Do(VPERMILPS, flags, v.Load(masks)))
}

func linkMasks() v.Op {
	return v.PerLane(func(lane int) uint32 { return [4]uint32{0xffffffff, 0xffff0000, 0x0000ffff, 0}[lane%4] })
}

// The kernels below are given here from one cell to the left on.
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
	v.Each("sums", func(i reg.Register) {
		fromLeft := v.Add(v.Shr(v.Load(v.At(sums, i, 4)), fractionBits), v.At(here, i, 4))
		flag := v.LoadBytes(v.At(flags, i, 1))
		guess := v.Select(v.HasBit(flag, noLeftBit), v.At(above, i, 4), fromLeft)
		miss := v.Sar(v.Shl(v.Sub(v.Load(v.At(here, i, 4).Offset(4)), guess), fractionBits), fractionBits)
		v.Store(v.At(sums, i, 4), v.Select(v.HasBit(flag, skipBit), v.Const(0), v.Zigzag(miss)))
	})
}

func prepare() {
	cells, sums, residuals, flags := v.Base("cells"), v.Base("sums"), v.Base("residuals"), v.Base("flags")
	v.Each("cells", func(i reg.Register) {
		flag := v.LoadBytes(v.At(flags, i, 1))
		sum := v.Select(v.HasBit(flag, noLeftBit), v.Const(0), v.Load(v.At(sums, i, 4)))
		v.Store(v.At(cells, i, 4), v.Add(v.Add(v.Shl(v.Unzigzag(v.Load(v.At(residuals, i, 4))), fractionBits), flag), sum))
	})
}

// eachTap runs body with the address of each tap's gradient for the cell at cell, and the address of its weights.
func eachTap(cell, taps, count reg.Register, body func(i reg.Register, gradient, weights operand.Mem)) {
	v.Loop(count, 1, func(i reg.Register) {
		offset := GP64()
		MOVLQSX(v.At(taps, i, tapSize), offset)
		body(i, v.At(cell, offset, 4), v.At(taps, i, tapSize).Offset(4))
	})
}

// cellAddress returns where the parameter at points in the parameter gradients.
func cellAddress() reg.Register {
	cell := GP64()
	LEAQ(v.At(v.Base("gradients"), v.Int("at"), 4), cell)
	return cell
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
