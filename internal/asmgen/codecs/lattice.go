package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	v "github.com/gridpress/gridpress/internal/asmgen/vec"
)

func latticeKernels() {
	v.Kernel("rebuildSingleVector", "done *int, data []byte, integers []int32, first uint32, step, offset float32", rebuildSingle)
	for _, size := range []uint8{4, 8} {
		v.Kernel(fmt.Sprint("quantiseVector", size), "out []int32, data []byte, a, b float64", func() { quantise(size) })
		v.Kernel(fmt.Sprint("rebuildVector", size), "data []byte, integers []int32, l *Lattice", func() { rebuild(size) })
	}
}

func splatDouble(from operand.Mem) v.V { return v.Do(VBROADCASTSD, from) }

func quantise(size uint8) {
	out, data, a, b := v.Base("out"), v.Base("data"), splatDouble(v.Arg("a")), splatDouble(v.Arg("b"))
	load := map[uint8]func(...v.Op){4: VCVTPS2PD, 8: VMOVUPD}[size]
	v.Loop(v.Len("out"), v.Lanes/2, func(i reg.Register) {
		k, sum := v.NewHalf(), v.Do(VADDPD, b, v.Do(VMULPD, a, v.Do(load, v.At(data, i, size))))
		if v.Wide() {
			VCVTPD2DQ(sum, k)
		} else {
			VCVTPD2DQY(sum, k)
		}
		v.Store(v.At(out, i, 4), k)
	})
}

func rebuild(size uint8) {
	data, integers, l := v.Base("data"), v.Base("integers"), v.Int("l")
	step, offset, scale, first := splatDouble(v.Ptr(l, 0)), splatDouble(v.Ptr(l, 8)), splatDouble(v.Ptr(l, 16)), v.NewHalf()
	VPBROADCASTD(v.Ptr(l, 24), first)
	loop := func(scaling func(...v.Op)) {
		v.Loop(v.Len("integers"), v.Lanes/2, func(i reg.Register) {
			k := v.NewHalf()
			VPADDD(v.At(integers, i, 4), first, k)
			value := v.Do(scaling, scale, v.Do(VADDPD, offset, v.Do(VMULPD, step, v.Do(VCVTDQ2PD, k))))
			switch {
			case size == 8:
				k = value
			case v.Wide():
				VCVTPD2PS(value, k)
			default:
				VCVTPD2PSY(value, k)
			}
			v.Store(v.At(data, i, size), k)
		})
	}
	divide, done := v.NewLabel("divide"), v.NewLabel("done")
	CMPB(v.Ptr(l, 28), operand.U8(0))
	JNE(divide)
	loop(VMULPD)
	JMP(done)
	v.Place(divide)
	loop(VDIVPD)
	v.Place(done)
}

// rebuildSingle stops at the first vector with an integer that a float32 cannot hold.
func rebuildSingle() {
	done, data, integers, first := v.Int("done"), v.Base("data"), v.Base("integers"), v.SplatArg("first")
	step, offset, stop := v.Do(VBROADCASTSS, v.Arg("step")), v.Do(VBROADCASTSS, v.Arg("offset")), v.NewLabel("stop")
	limit, count := v.Load(v.Const(1<<24-1)), v.Zeroed()
	v.Each("integers", func(i reg.Register) {
		k := v.Add(first, v.At(integers, i, 4))
		large := v.Greater(v.Shr(v.Add(k, limit), 1), limit).Bits()
		TESTQ(large, large)
		JNE(stop)
		v.Store(v.At(data, i, 4), v.Do(VADDPS, offset, v.Do(VMULPS, step, v.Float(k))))
		ADDQ(operand.I8(v.Lanes), count)
	})
	v.Place(stop)
	MOVQ(count, v.Ptr(done, 0))
}
