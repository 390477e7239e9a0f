package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	v "github.com/gridpress/gridpress/internal/asmgen/vec"
)

// halvesAsFloats converts the two signed 16-bit halves of each lane.
func halvesAsFloats(pair v.V) (low, high v.V) {
	return v.Float(v.Sar(v.Shl(pair, 16), 16)), v.Float(v.Sar(pair, 16))
}

// sample gathers the weighted gradients that a fit learns from, a run of 16 cells at a time.
func sample() {
	samples, flags, first, runs := v.Base("samples"), v.Base("flags"), cellAddress(), v.Base("runs")
	taps, count, scales, up := v.Base("taps"), v.Len("taps"), v.Base("scales"), v.Int("stride")
	NEGQ(up)
	runCount := AllocLocal(8)
	MOVQ(v.Len("runs"), runCount)
	floor := v.SplatFloat(v.Arg("floor"))
	v.Loop(runCount, 1, func(run reg.Register) {
		for lane := 0; lane < 16; lane += v.Lanes {
			cell := v.Copy(v.At(runs, run, 8))
			unlinked := v.Greater(v.LoadBytes(v.At(flags, cell, 1).Offset(lane)), v.Const(0))
			LEAQ(v.At(first, cell, 4).Offset(4*lane), cell)
			miss := v.Zero()
			eachTap(cell, taps, count, func(_ reg.Register, gradient, weights operand.Mem) {
				VPADDD(v.Dot(v.Splat(weights), gradient), miss, miss)
			})
			target := v.Sar(v.Shl(v.Load(v.Ptr(cell, 0)), 16), 16)
			miss = v.Do(VPABSD, v.Sub(target, v.Sar(miss, fractionBits)))
			above := v.Load(v.At(cell, up, 4))
			change := func(from operand.Mem) v.V {
				return v.Dot(v.Do(VPABSW, v.Do(VPSUBW, from, above)), v.Const(0x10001))
			}
			roughness := v.Shr(v.Add(change(v.Ptr(cell, -4)), change(v.At(cell, up, 4).Offset(4))), 2)
			spread := v.Do(VSQRTPS, v.Do(VADDPS, floor, v.Float(v.Add(miss, roughness))))
			weight := v.Select(unlinked, v.Const(0), v.Do(VDIVPS, spread, v.Load(v.Const(math.Float32bits(1)))))
			out := v.Copy(samples)
			eachTap(cell, taps, count, func(i reg.Register, gradient, _ operand.Mem) {
				scaled := v.Do(VMULPS, weight, v.Splat(v.At(scales, i, 4)))
				low, high := halvesAsFloats(v.Load(gradient))
				v.Store(v.Ptr(out, 0), v.Do(VMULPS, scaled, low))
				v.Store(v.Ptr(out, sampleRow), v.Do(VMULPS, scaled, high))
				ADDQ(operand.I32(2*sampleRow), out)
			})
			v.Store(v.Ptr(out, 0), v.Do(VMULPS, weight, v.Float(target)))
			ADDQ(operand.I8(4*v.Lanes), samples)
		}
	})
}

// gram sums in 16 lanes at either width, so that both round alike.
func gram() {
	sums, rows, columns, count := v.Int("sums"), v.Base("rows"), v.Base("columns"), v.Int("count")
	lower := v.Local(8 * 32)
	for lane := 0; lane < 16; lane += v.Lanes {
		var sum [8]v.V
		for k := range sum {
			sum[k] = v.Zero()
		}
		v.Loop(count, 16, func(i reg.Register) {
			first := v.At(rows, i, 4).Offset(4 * lane)
			row := [2]v.V{v.Load(first), v.Load(first.Offset(sampleRow))}
			for c := range 4 {
				column := v.Load(v.At(columns, i, 4).Offset(4*lane + c*sampleRow))
				for r := range row {
					VADDPS(v.Do(VMULPS, row[r], column), sum[4*r+c], sum[4*r+c])
				}
			}
		})
		for k, total := range sum {
			if lane+v.Lanes < 16 {
				v.Store(lower.Offset(32*k), total)
				continue
			}
			if lane > 0 {
				total = v.Do(VADDPS, lower.Offset(32*k), total)
			}
			VMOVSS(v.Reduce(VADDPS, total), v.Ptr(sums, 4*k))
		}
	}
}
