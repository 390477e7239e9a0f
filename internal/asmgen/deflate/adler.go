package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gridpress/gridpress/internal/asmgen/vec"
)

// adler gives the sum of the bytes, and the sum of its running values.
func adler() {
	const width = 32
	data := vec.Base("data")
	zero, ones := vec.Zero(), vec.Load(vec.Const(0x00010001))
	weights := vec.Load(vec.PerByte(func(index int) byte { return byte(width - index%width) }))
	sum, earlier, weighted := vec.Zero(), vec.Zero(), vec.Zero()
	vec.Loop(vec.Len("data"), width, func(i reg.Register) {
		bytes, plain := vec.Load(vec.At(data, i, 1)), YMM()
		VPADDD(sum, earlier, earlier)
		VPSADBW(zero, bytes, plain)
		VPADDD(plain, sum, sum)
		VPADDD(vec.Dot(vec.Do(VPMADDUBSW, weights, bytes), ones), weighted, weighted)
	})
	sums := vec.Int("sums")
	VMOVD(vec.Reduce(VPADDD, sum), Mem{Base: sums})
	VMOVD(vec.Reduce(VPADDD, vec.Add(vec.Shl(earlier, 5), weighted)), Mem{Base: sums, Disp: 4})
}
