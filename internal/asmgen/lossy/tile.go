package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	v "github.com/gridpress/gridpress/internal/asmgen/vec"
)

// sumLanes is how many partial results each sum has. They fill one vector with AVX-512, and two with AVX2.
const sumLanes = 8

// These kernels work on float64. Their minima and maxima pass over a NaN that is the second operand in Go's order.
func tileKernels() {
	v.Assert("len(lanes{})", sumLanes)
	v.Kernel("widenVector", "dst []float64, src []float32", widen)
	v.Kernel("narrowVector", "dst []float32, src []float64, m *Map", func() { narrow(8, VMOVUPD) })
	v.Kernel("convertVector", "dst, src []float32, m *Map", func() { narrow(4, VCVTPS2PD) })
	v.Kernel("roundVector", "dst, src []float64, origin, step float64", round)
	v.Kernel("blankVector", "src []float64, value float64", blank)
	v.Kernel("measureVector", "sums *momentLanes, src []float64, zero, pivot float64", measure)
	v.Kernel("compareVector", "sums *differenceLanes, x, src []float64, zero float64", compare)
}

// eachDouble runs body for every vector of float64 that the parameter src makes.
func eachDouble(body func(i reg.Register)) { v.Loop(v.Len("src"), v.Lanes/2, body) }

func doubleArg(name string) v.V { return v.SplatDouble(v.Arg(name)) }

// splatBits returns a vector with those 64 bits in every pair of lanes.
func splatBits(bits uint64) v.V {
	word := XMM()
	VMOVQ(v.Copy(operand.U64(bits)), word)
	return v.SplatDouble(word)
}

func widen() {
	dst, src := v.Base("dst"), v.Base("src")
	eachDouble(func(i reg.Register) { v.Store(v.At(dst, i, 8), v.Do(VCVTPS2PD, v.At(src, i, 4))) })
}

// narrow takes a source whose elements have that size, and which load reads as float64.
func narrow(size uint8, load func(...v.Op)) {
	dst, src, m := v.Base("dst"), v.Base("src"), v.Struct("m")
	scale, offset := v.SplatDouble(m.Field("Scale")), v.SplatDouble(m.Field("Offset"))
	low, high := v.SplatDouble(m.Field("Low")), v.SplatDouble(m.Field("High"))
	eachDouble(func(i reg.Register) {
		x := v.Do(load, v.At(src, i, size))
		x = v.Do(VADDPD, offset, v.Do(VMULPD, x, scale))
		x = v.Do(VMINPD, v.Do(VMAXPD, x, low), high)
		v.Store(v.At(dst, i, 4), v.DoublesToFloats(x))
	})
}

func round() {
	dst, src, origin, step := v.Base("dst"), v.Base("src"), doubleArg("origin"), doubleArg("step")
	eachDouble(func(i reg.Register) {
		distance := v.Do(VSUBPD, origin, v.Load(v.At(src, i, 8)))
		steps := v.RoundDoubles(v.Do(VDIVPD, step, distance))
		v.Store(v.At(dst, i, 8), v.Do(VADDPD, origin, v.Do(VMULPD, step, steps)))
	})
}

// blank relies on a float64 with all bits set being a NaN.
func blank() {
	src, value := v.Base("src"), doubleArg("value")
	eachDouble(func(i reg.Register) {
		x := v.At(src, i, 8)
		v.Store(x, v.Or(v.WhereDoubles(v.IsEqual, value, x), x))
	})
}

// accumulate runs body for every vector of the parameter src, with the matching lanes of the named fields of the
// parameter sums in registers. at addresses the vector in a slice of float64.
func accumulate(fields []string, body func(sums map[string]v.V, at func(slice reg.Register) operand.Mem)) {
	record, count := v.Struct("sums"), v.Len("src")
	for first := 0; first < sumLanes; first += v.Lanes / 2 {
		sums := map[string]v.V{}
		for _, name := range fields {
			sums[name] = v.Load(record.Field(name).Offset(8 * first))
		}
		v.Loop(count, sumLanes, func(i reg.Register) {
			body(sums, func(slice reg.Register) operand.Mem { return v.At(slice, i, 8).Offset(8 * first) })
		})
		for _, name := range fields {
			v.Store(record.Field(name).Offset(8*first), sums[name])
		}
	}
}

// loadPresent returns a vector whose absent lanes are NaN, and the mask of the others. A value less itself is 0 if it
// is finite, and NaN otherwise.
func loadPresent(from operand.Mem) (values, present v.V) {
	values = v.Load(from)
	zeroOrNaN := v.Do(VSUBPD, values, values)
	return v.Do(VSUBPD, zeroOrNaN, values), v.WhereDoubles(v.IsEqual, zeroOrNaN, zeroOrNaN)
}

func addTo(sum, x v.V) { VADDPD(x, sum, sum) }

func lowerTo(least, x v.V) { VMINPD(least, x, least) }

func raiseTo(most, x v.V) { VMAXPD(most, x, most) }

func measure() {
	src, zero, pivot := v.Base("src"), doubleArg("zero"), doubleArg("pivot")
	one, magnitudeBits, nothing := splatBits(math.Float64bits(1)), splatBits(math.MaxInt64), splatBits(0)
	fields := []string{"count", "nonzero", "min", "max", "least", "sumAbs", "sum", "squares"}
	accumulate(fields, func(sums map[string]v.V, at func(reg.Register) operand.Mem) {
		x, present := loadPresent(at(src))
		addTo(sums["count"], v.And(one, present))
		lowerTo(sums["min"], x)
		raiseTo(sums["max"], x)

		shifted := v.And(v.Do(VSUBPD, pivot, x), present)
		addTo(sums["sum"], shifted)
		addTo(sums["squares"], v.Do(VMULPD, shifted, shifted))

		magnitude := v.And(v.Do(VSUBPD, zero, x), magnitudeBits)
		addTo(sums["sumAbs"], v.And(magnitude, present))
		zeroOrAbsent := v.WhereDoubles(v.NotGreater, magnitude, nothing)
		addTo(sums["nonzero"], v.Without(one, zeroOrAbsent))
		lowerTo(sums["least"], v.Or(magnitude, zeroOrAbsent))
	})
}

func compare() {
	original, decoded, zero := v.Base("x"), v.Base("src"), doubleArg("zero")
	one, magnitudeBits, allBits := splatBits(math.Float64bits(1)), splatBits(math.MaxInt64), splatBits(math.MaxUint64)
	fields := []string{"count", "sum", "sumAbs", "squares", "max", "maxRelative", "low", "high"}
	accumulate(fields, func(sums map[string]v.V, at func(reg.Register) operand.Mem) {
		x, present := loadPresent(at(original))
		addTo(sums["count"], v.And(one, present))
		y := v.Or(v.Without(allBits, present), at(decoded))
		lowerTo(sums["low"], y)
		raiseTo(sums["high"], y)

		difference := v.And(v.Do(VSUBPD, x, y), present)
		addTo(sums["sum"], difference)
		distance := v.Do(VANDPD, magnitudeBits, difference)
		addTo(sums["sumAbs"], distance)
		raiseTo(sums["max"], distance)
		addTo(sums["squares"], v.Do(VMULPD, distance, distance))
		magnitude := v.And(v.Do(VSUBPD, zero, x), magnitudeBits)
		raiseTo(sums["maxRelative"], v.Do(VDIVPD, magnitude, distance))
	})
}
