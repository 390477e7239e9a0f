package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	v "github.com/gridpress/gridpress/internal/asmgen/vec"
)

// stackKernels are part of package predict. Their lanes are eight planes, so they have no AVX-512 form.
func stackKernels() {
	v.Assert("stackLanes", 8)
	v.NarrowKernel("stackCellsVector", "steps []stackStep, cells []uint32, pitch int", stackCells)
	v.NarrowKernel("stackStepsVector",
		"ring []stackStep, now int, before []uint32, stride int, weights *stackWeights", stackSteps)
	v.NarrowKernel("stackValuesVector", "values []uint32, steps []stackStep, pitch int", stackValues)
}

// stepField addresses a field of the step that many after the one that base points to.
func stepField(base reg.Register, steps int, field string) operand.Mem {
	return v.Ptr(base, steps*v.Size("stackStep")+v.Offset("stackStep", field))
}

// eachStackTile runs body for each tile of steps, with the rows that start at the slice parameter and lie pitch apart.
func eachStackTile(slice string, body func(steps reg.Register, rows v.Rows)) {
	steps, first, pitch := v.Base("steps"), v.Base(slice), v.Int("pitch")
	SHLQ(operand.U8(2), pitch)
	v.Repeat(v.Len("steps"), tileSteps, func(reg.Register) {
		row := v.Copy(first)
		body(steps, func(i int) func(int) operand.Mem {
			if i > 0 {
				ADDQ(pitch, row)
			}
			return func(fours int) operand.Mem {
				return [...]operand.Mem{v.Ptr(row, 0), v.At(row, pitch, 4)}[fours]
			}
		})
		ADDQ(operand.I32(tileSteps*v.Size("stackStep")), steps)
		ADDQ(operand.I8(4*tileSteps), first)
	})
}

func stackCells() {
	eachStackTile("cells", func(steps reg.Register, rows v.Rows) {
		v.LoadColumns(rows, func(t int, cell v.V) { v.Store(stepField(steps, t, "value"), cell) })
	})
}

func stackValues() {
	eachStackTile("values", func(steps reg.Register, rows v.Rows) {
		v.StoreColumns(rows, func(t int) v.Op { return v.Shr(v.Load(stepField(steps, t, "value")), fractionBits) })
	})
}

// stackRing moves pointers around the ring of steps.
type stackRing struct{ first, end, bytes reg.Register }

func loadStackRing() stackRing {
	r := stackRing{first: v.Base("ring"), bytes: stepBytes(v.Len("ring"))}
	r.end = v.Address(v.At(r.first, r.bytes, 1))
	return r
}

func stepBytes(steps reg.Register) reg.Register {
	IMUL3Q(operand.I32(v.Size("stackStep")), steps, steps)
	return steps
}

// behind returns the place that many bytes before a step.
func (r stackRing) behind(step, bytes reg.Register) reg.Register {
	place := v.Copy(step)
	SUBQ(bytes, place)
	wrapped := v.Address(v.At(place, r.bytes, 1))
	CMPQ(place, r.first)
	CMOVQLT(wrapped, place)
	return place
}

func (r stackRing) advance(step reg.Register) {
	ADDQ(operand.I32(v.Size("stackStep")), step)
	CMPQ(step, r.end)
	CMOVQEQ(r.first, step)
}

// stackSteps decodes one cell of each plane at each step. It takes a step for each gradient of the plane before.
func stackSteps() {
	ring := loadStackRing()
	before, table, rowBytes := v.Base("before"), v.Int("weights"), stepBytes(v.Int("stride"))
	now := v.Address(v.At(ring.first, stepBytes(v.Int("now")), 1))
	// Only the steps before a pointer's own are sure to be next to it, so this is the step above and to the right.
	upRight := ring.behind(now, v.Address(v.Ptr(rowBytes, -v.Size("stackStep"))))
	twoUpRight := ring.behind(upRight, rowBytes)
	near := func(right int) operand.Mem { return stepField(upRight, right-1, "gradient") }
	lead := v.Constant("stackLead")
	far := func(up, right int) operand.Mem {
		return stepField([...]reg.Register{now, upRight, twoUpRight}[up], right-min(up, 1)-lead, "shifted")
	}
	// These are the taps after the one to the left, in order. The lane before is a row and lead cells ahead.
	taps := []operand.Mem{
		near(-1), near(0), near(1),
		far(1, 0), far(1, -1), far(2, 0), far(1, 1), far(0, 0), far(2, 1),
	}
	const weightsInRegisters = 8
	weights := make([]v.Op, len(taps))
	for k := range weights {
		weights[k] = v.Ptr(table, 4*v.Lanes*(k+1))
		if k < weightsInRegisters {
			weights[k] = v.Load(weights[k])
		}
	}
	value, gradient := v.Load(stepField(now, -1, "value")), v.Load(stepField(now, -1, "gradient"))
	laneBefore := v.PerLane(func(lane int) uint32 { return uint32(max(lane-1, 0)) })
	v.Loop(v.Len("before"), 1, func(i reg.Register) {
		cell := v.Load(stepField(now, 0, "value"))
		known := v.Add(cell, v.Const(1<<(fractionBits-1)))
		// Two sums are half as long a wait as one.
		other := v.Dot(v.Load(taps[0]), weights[0])
		for k, tap := range taps[1:] {
			v.DotAdd([]v.V{known, other}[k%2], v.Load(tap), weights[k+1])
		}
		known = v.Add(known, other)
		// Each step waits for the term of the gradient to the left, so all else is added before it. That term is 0
		// where the left neighbour is a hole, and it does no harm to a hole, whose gradient is cut.
		cuts := cutsOf(cell)
		up := stepField(upRight, -1, "value")
		knownFromAbove := v.Select(cuts.noLeft(), cell, v.Add(v.Sub(known, up), value))
		leftTerm := v.Dot(gradient, v.Ptr(table, 0))
		fromLeft := v.Add(known, leftTerm)
		fromAbove := v.Add(knownFromAbove, leftTerm)
		v.Store(gradient, cuts.gradient(fromLeft, fromAbove))
		sum := v.Select(cuts.noLeft(), v.Add(cell, up), v.Add(fromLeft, value))
		v.Store(value, v.And(sum, v.Const(1<<32-1<<fractionBits)))
		v.Store(stepField(now, 0, "value"), value)
		v.Store(stepField(now, 0, "gradient"), gradient)
		shifted := v.Permute(gradient, v.Load(laneBefore))
		VPBLENDD(operand.U8(1), v.Splat(v.At(before, i, 4)), shifted, shifted)
		v.Store(stepField(now, 0, "shifted"), shifted)
		ADDQ(operand.I32(v.Size("stackStep")), now)
		ring.advance(upRight)
		ring.advance(twoUpRight)
	})
}
