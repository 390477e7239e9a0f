package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"

	v "github.com/gridpress/gridpress/internal/asmgen/vec"
)

func elementKernels() {
	v.Kernel("swapVector", "dst, src []byte, last uint32", func() {
		dst, src := v.Base("dst"), v.Base("src")
		// Byte i comes from byte i ^ (size - 1).
		order := v.Xor(v.SplatArg("last"), v.PerByte(func(index int) byte { return byte(index % 16) }))
		v.Loop(v.Len("src"), 4*v.Lanes, func(i reg.Register) {
			v.Store(v.At(dst, i, 1), v.Do(build.VPSHUFB, order, v.Load(v.At(src, i, 1))))
		})
	})
}
