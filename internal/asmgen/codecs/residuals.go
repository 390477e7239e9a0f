package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"

	v "github.com/gridpress/gridpress/internal/asmgen/vec"
)

// residualKernels are part of package ints.
func residualKernels() {
	v.NarrowKernel("addBytesVector", "values []uint32, bytes []byte, shift uint32", func() {
		values, bytes, shift := v.Base("values"), v.Base("bytes"), v.SplatArg("shift")
		v.Each("values", func(i reg.Register) {
			v.Store(v.At(values, i, 4), v.Add(v.ShlBy(v.LoadBytes(v.At(bytes, i, 1)), shift), v.At(values, i, 4)))
		})
	})
	v.NarrowKernel("unzigzagVector", "values []uint32", func() {
		values := v.Base("values")
		v.Each("values", func(i reg.Register) { v.Store(v.At(values, i, 4), v.Unzigzag(v.Load(v.At(values, i, 4)))) })
	})
	v.NarrowKernel("foldVector", "folded, values []uint32, centre uint32", func() {
		folded, values, centre := v.Base("folded"), v.Base("values"), v.SplatArg("centre")
		twice := v.Add(centre, centre)
		v.Each("values", func(i reg.Register) {
			value := v.Load(v.At(values, i, 4))
			isFar := v.Equal(v.Do(VPMINUD, twice, value), twice)
			v.Store(v.At(folded, i, 4), v.Select(isFar, value, v.Zigzag(v.Sub(value, centre))))
		})
	})
	v.NarrowKernel("unfoldVector", "values, residuals []uint32, centre uint32", func() {
		values, residuals, centre := v.Base("values"), v.Base("residuals"), v.SplatArg("centre")
		twice := v.Add(centre, centre)
		v.Each("values", func(i reg.Register) {
			residual := v.Load(v.At(residuals, i, 4))
			folded := v.Zigzag(residual)
			isFar := v.Equal(v.Do(VPMINUD, twice, folded), twice)
			v.Store(v.At(values, i, 4), v.Select(isFar, folded, v.Add(centre, residual)))
		})
	})
}
