package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gridpress/gridpress/internal/asmgen/vec"
)

func meshKernels() {
	const parameters = "dst []float32, a, b, c, d []float64, weights *[stencil]float64, terms *[5]float64"
	vec.NarrowKernel("blendVector", parameters, blend)
}

func blend() {
	dst, weightsAt, terms := vec.Base("dst"), vec.Int("weights"), vec.Int("terms")
	term := func(i int) vec.V { return vec.SplatDouble(vec.Ptr(terms, 8*i)) }
	period, middle, perTurn, toInteger, toStep := term(0), term(1), term(2), term(3), term(4)
	round := func(x, shifter vec.V) vec.V { return vec.Do(VSUBPD, shifter, vec.Do(VADDPD, shifter, x)) }
	near := func(x, other vec.V) vec.V {
		turns := round(vec.Do(VMULPD, perTurn, vec.Do(VSUBPD, other, x)), toInteger)
		return vec.Do(VSUBPD, vec.Do(VMULPD, period, turns), x)
	}
	var lines [4]reg.Register
	var weights [4]vec.V
	for i, name := range []string{"a", "b", "c", "d"} {
		lines[i], weights[i] = vec.Base(name), vec.SplatDouble(vec.Ptr(weightsAt, 8*i))
	}
	vec.Loop(vec.Len("dst"), 4, func(at reg.Register) {
		second := vec.Load(vec.At(lines[1], at, 8))
		product := func(i int) vec.V {
			return vec.Do(VMULPD, weights[i], near(vec.Load(vec.At(lines[i], at, 8)), second))
		}
		sum := vec.Do(VADDPD, vec.Do(VMULPD, weights[1], second), product(0))
		VADDPD(product(2), sum, sum)
		VADDPD(product(3), sum, sum)
		vec.Store(vec.At(dst, at, 4), vec.DoublesToFloats(round(near(sum, middle), toStep)))
	})
}
