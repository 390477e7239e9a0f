package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gridpress/gridpress/internal/asmgen/vec"
)

func ccsdsEncoderKernels() {
	vec.NarrowKernel("mapVector", "dst, samples []uint32, top uint32", mapDifferences)
	vec.NarrowKernel("sumsVector", "block []uint32, shift int, sums *[4]uint32", shiftedSums)
}

// mapDifferences maps the difference of each sample but the first from the one before.
func mapDifferences() {
	dst, samples, top := vec.Base("dst"), vec.Base("samples"), vec.SplatArg("top")
	vec.Each("dst", func(i reg.Register) {
		last := vec.Load(vec.At(samples, i, 4))
		difference := vec.Sub(vec.Load(vec.At(samples, i, 4).Offset(4)), last)
		oneSided := vec.Add(vec.Do(VPABSD, difference), vec.Min(last, vec.Sub(top, last)))
		vec.Store(vec.At(dst, i, 4), vec.Min(vec.Zigzag(difference), oneSided))
	})
}

// shiftedSums adds up a block as it is, and shifted by three counts in a row.
func shiftedSums() {
	block, shift := vec.Base("block"), vec.SplatRegister(vec.Int("shift"))
	sums := [4]vec.V{vec.Zero(), vec.Zero(), vec.Zero(), vec.Zero()}
	vec.Each("block", func(i reg.Register) {
		x := vec.Load(vec.At(block, i, 4))
		shifted := vec.ShrBy(x, shift)
		for j, term := range []vec.V{x, shifted, vec.Shr(shifted, 1), vec.Shr(shifted, 2)} {
			VPADDD(term, sums[j], sums[j])
		}
	})
	halves := YMM()
	VPHADDD(sums[1], sums[0], sums[0])
	VPHADDD(sums[3], sums[2], sums[2])
	VPHADDD(sums[2], sums[0], halves)
	upper := XMM()
	VEXTRACTI128(U8(1), halves, upper)
	VPADDD(halves.AsX(), upper, upper)
	VMOVDQU(upper, vec.Ptr(vec.Int("sums"), 0))
}
