package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	v "github.com/gridpress/gridpress/internal/asmgen/vec"
)

func shuffleKernels() {
	const parameters = "elements, p0, p1, p2, p3 []byte"
	v.NarrowKernel("splitVector", parameters, splitPlanes)
	v.NarrowKernel("joinVector", parameters, joinPlanes)
}

func planeBases() [4]reg.Register {
	return [...]reg.Register{v.Base("p0"), v.Base("p1"), v.Base("p2"), v.Base("p3")}
}

func splitPlanes() {
	elements, planes := v.Base("elements"), planeBases()
	v.Each("p0", func(i reg.Register) {
		sorted := v.TransposeBytes(v.Load(v.At(elements, i, 4)))
		upper := XMM()
		VEXTRACTI128(U8(1), sorted, upper)
		for half, pair := range []Op{sorted.AsX(), upper} {
			VMOVQ(pair, v.At(planes[2*half], i, 1))
			second := XMM()
			VPSRLDQ(U8(8), pair, second)
			VMOVQ(second, v.At(planes[2*half+1], i, 1))
		}
	})
}

func joinPlanes() {
	elements, planes := v.Base("elements"), planeBases()
	v.Each("p0", func(i reg.Register) {
		joined := v.LoadBytes(v.At(planes[0], i, 1))
		for b := 1; b < len(planes); b++ {
			joined = v.Or(joined, v.Shl(v.LoadBytes(v.At(planes[b], i, 1)), uint8(8*b)))
		}
		v.Store(v.At(elements, i, 4), joined)
	})
}
