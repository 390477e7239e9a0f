package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	v "github.com/gridpress/gridpress/internal/asmgen/vec"
)

func latticeKernels() {
	v.Kernel("rebuildSingleVector", "done *int, data []byte, integers []int32, first uint32, step, offset float32",
		rebuildSingle)
	for _, size := range []uint8{4, 8} {
		v.Kernel(fmt.Sprint("quantiseVector", size), "out []int32, data []byte, a, b float64",
			func() { quantise(size) })
		v.Kernel(fmt.Sprint("rebuildVector", size), "data []byte, integers []int32, l *Lattice",
			func() { rebuild(size) })
	}
}

func quantise(size uint8) {
	out, data := v.Base("out"), v.Base("data")
	a, b := v.SplatDouble(v.Arg("a")), v.SplatDouble(v.Arg("b"))
	load := map[uint8]func(...v.Op){4: VCVTPS2PD, 8: VMOVUPD}[size]
	v.Loop(v.Len("out"), v.Lanes/2, func(i reg.Register) {
		sum := v.Do(VADDPD, b, v.Do(VMULPD, a, v.Do(load, v.At(data, i, size))))
		v.Store(v.At(out, i, 4), v.DoublesToInts(sum))
	})
}

func rebuild(size uint8) {
	data, integers, l := v.Base("data"), v.Base("integers"), v.Struct("l")
	step := v.SplatDouble(l.Field("Step"))
	offset := v.SplatDouble(l.Field("Offset"))
	scale := v.SplatDouble(l.Field("Scale"))
	first := v.NewHalf()
	VPBROADCASTD(l.Field("First"), first)
	loop := func(scaling func(...v.Op)) {
		v.Loop(v.Len("integers"), v.Lanes/2, func(i reg.Register) {
			k := v.NewHalf()
			VPADDD(v.At(integers, i, 4), first, k)
			value := v.Do(scaling, scale, v.Do(VADDPD, offset, v.Do(VMULPD, step, v.Do(VCVTDQ2PD, k))))
			if size == 4 {
				value = v.DoublesToFloats(value)
			}
			v.Store(v.At(data, i, size), value)
		})
	}
	divide, done := v.NewLabel("divide"), v.NewLabel("done")
	CMPB(l.Field("Divide"), operand.U8(0))
	JNE(divide)
	loop(VMULPD)
	JMP(done)
	v.Place(divide)
	loop(VDIVPD)
	v.Place(done)
}

// rebuildSingle stops at the first round with an integer that a float32 cannot hold.
func rebuildSingle() {
	done, data, integers, first := v.Int("done"), v.Base("data"), v.Base("integers"), v.SplatArg("first")
	step, offset := v.SplatFloat(v.Arg("step")), v.SplatFloat(v.Arg("offset"))
	stop := v.NewLabel("stop")
	count := v.Zeroed()
	const round = 16
	v.Loop(v.Len("integers"), round, func(i reg.Register) {
		var ks []v.V
		for lane := 0; lane < round; lane += v.Lanes {
			ks = append(ks, v.Add(first, v.At(integers, i, 4).Offset(4*lane)))
		}
		magnitudes := v.Do(VPABSD, ks[0])
		for _, k := range ks[1:] {
			magnitudes = v.Or(magnitudes, v.Do(VPABSD, k))
		}
		v.JumpIfAnyBits(magnitudes, 1<<32-1<<24, stop)
		for n, k := range ks {
			v.Store(v.At(data, i, 4).Offset(4*v.Lanes*n), v.Do(VADDPS, offset, v.Do(VMULPS, step, v.Float(k))))
		}
		ADDQ(operand.I8(round), count)
	})
	v.Place(stop)
	MOVQ(count, v.Ptr(done, 0))
}
