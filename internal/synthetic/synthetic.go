// Package synthetic makes seeded arrays for tests, of every kind that the encoder tells apart. They are the same on
// every platform.
package synthetic

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/wire"
)

// Kind is how values are made from a smooth field, which lies between -1 and 1.
type Kind struct {
	Name  string
	value func(smooth float64, plane int, random *rand.Rand) float64
}

func round(x float64) float64 { return math.RoundToEven(x) }

func affine(x, scale, offset float64) float64 { return float64(x*scale) + offset }

// Kinds has every kind.
var Kinds = []Kind{
	{"constant", func(float64, int, *rand.Rand) float64 { return 42.5 }},
	{"binary", func(s float64, _ int, _ *rand.Rand) float64 {
		return affine(round(s*9000), 1.0/512, 250.0001220703125)
	}},
	{"binary-by-plane", func(s float64, p int, _ *rand.Rand) float64 {
		return affine(round(s*3000), 1/float64(int(4)<<(p%3)), float64(float32(affine(float64(p), 7.3, 0.1))))
	}},
	{"decimal", func(s float64, p int, _ *rand.Rand) float64 {
		return affine(round(s*2000), 2, 27315.25+float64(p)/8) * 0.01
	}},
	{"rounded", func(s float64, _ int, _ *rand.Rand) float64 { return round(s*700) / 10 }},
	{"unpacked", func(s float64, _ int, _ *rand.Rand) float64 { return affine(round(s*300), 0.0731987, 3.456789) }},
	{"unpacked-twice", func(s float64, _ int, _ *rand.Rand) float64 {
		return float64(float32(float32(round(s*200))*0.0731987) + 11.456789)
	}},
	{"twice-packed", func(s float64, _ int, _ *rand.Rand) float64 { return round(affine(round(s*400), 2.7, 0.3)) }},
	{"levels-by-plane", func(s float64, p int, _ *rand.Rand) float64 {
		return round(round(s*60) * affine(float64(p), 4.1, 3.3))
	}},
	{"rounded-by-plane", func(s float64, p int, _ *rand.Rand) float64 {
		return round(s*900) / [...]float64{10, 1e4, 100}[p%3]
	}},
	{"huge", func(s float64, _ int, _ *rand.Rand) float64 { return round(s * 1e17) }},
	{"billions", func(s float64, _ int, _ *rand.Rand) float64 { return round(s * 1e9) }},
	{"scattered", func(s float64, _ int, _ *rand.Rand) float64 {
		return [...]float64{-7e12, -0.3, 1e15 + 1, 3e10, 1, 77}[int(affine(s, 2.9, 3))]
	}},
	{"multiples", func(s float64, _ int, _ *rand.Rand) float64 { return affine(round(s*20), 3, 61) }},
	{"wide", func(s float64, _ int, _ *rand.Rand) float64 { return round(s * 7e6) }},
	{"categories", func(s float64, _ int, _ *rand.Rand) float64 {
		return [...]float64{3, 0.1, 97, 12, 11, 55.5}[int(affine(s, 2.9, 3))]
	}},
	{"precise", func(s float64, _ int, _ *rand.Rand) float64 { return affine(s, 40, 270) }},
	{"signed", func(s float64, _ int, _ *rand.Rand) float64 { return s * 30 }},
	{"single", func(s float64, _ int, _ *rand.Rand) float64 { return float64(float32(s * 30)) }},
	{"scaled-single", func(s float64, _ int, _ *rand.Rand) float64 { return float64(float32(s*30)) * 1000 }},
	{"kept-bits", func(s float64, _ int, _ *rand.Rand) float64 {
		return float64(math.Float32frombits(math.Float32bits(float32(s*30)) &^ 0x3fff))
	}},
	{"rain", func(s float64, _ int, _ *rand.Rand) float64 { return max(s, 0) * s * s * s * s * s * s * 90 }},
	{"subnormal", func(s float64, _ int, _ *rand.Rand) float64 { return s * 1e-38 }},
	{"noise", nil},
}

// Named returns the kind of that name.
func Named(name string) Kind {
	return Kinds[slices.IndexFunc(Kinds, func(k Kind) bool { return k.Name == name })]
}

// Recipe says what to make.
type Recipe struct {
	Kind     Kind
	Type     element.Type
	Shape    []int
	Holes    bool // a region has a fill value
	Outliers bool // a few values have awkward bits
	Repeats  bool // most planes are the one before
}

// awkward has -0, NaNs with payloads, infinities, subnormals and extremes, as the top bits of float32 and float64.
var awkward = [...]uint64{
	1 << 63, 1<<63 - 1, 1<<64 - 1, 1, 1 << 32, 0x7f80 << 48, 0xff80 << 48, 0x7fa0_0001 << 32, 0x7f7f_ffff << 32,
	0x7ff << 52, 0xfff << 52, 0x7ff4_0000_0000_0123,
}

// Make returns the array's bytes, little-endian.
func (r Recipe) Make(seed uint64) []byte {
	random := rand.New(rand.NewPCG(seed, 0))
	size := r.Type.Size()
	n, cols, rows := 1, 1, 1
	for _, length := range r.Shape {
		n = n * length
		rows = cols
		cols = length
	}
	fill := r.word([...]float64{math.NaN(), 1e20, -32767, -9999}[random.IntN(4)])
	data := make([]byte, 0, n*size)
	for i := range n {
		x := float64(i % cols)
		y := float64(i / cols % rows)
		plane := i / cols / rows
		if r.Repeats && plane%3 > 0 {
			data = append(data, data[(i-rows*cols)*size:][:size]...)
			continue
		}
		t := float64(plane) / 4
		ripples := affine(random.Float64(), 0.002, float64(0.09*wave((x+y)/7)))
		smooth := affine(wave((x+t)/23)*wave((y-t)/17+0.3), 0.9, ripples)
		word := random.Uint64()
		switch {
		case r.Outliers && word%300 == 0:
			word = awkward[random.IntN(len(awkward))] >> (64 - 8*size)
		case r.Holes && wave(x/31)+wave((y+x/3)/13) > 0.7:
			word = fill
		case r.Kind.value != nil:
			word = r.word(r.Kind.value(smooth, plane, random))
		}
		data = wire.AppendWord(data, word, size)
	}
	return data
}

// wave is like a sine with a period of 2, in arithmetic that every platform agrees on.
func wave(x float64) float64 {
	x = x - float64(2*math.Floor(x/2)) - 1
	return 4 * x * (1 - math.Abs(x))
}

func (r Recipe) word(value float64) uint64 {
	switch {
	case r.Type == element.Float32 && math.IsNaN(value):
		return 0x7fc00000
	case r.Type == element.Float32:
		return uint64(math.Float32bits(float32(value)))
	case r.Type == element.Float64:
		return math.Float64bits(value)
	case math.Abs(value) < 1e18:
		return uint64(int64(value))
	}
	return 1<<(8*r.Type.Size()-1) + 1
}

// Random returns a recipe for an array of fewer than about limit values.
func Random(random *rand.Rand, limit int) Recipe {
	r := Recipe{
		Kind: Kinds[random.IntN(len(Kinds))], Type: element.Type(random.IntN(int(element.Float64) + 1)),
		Holes: random.IntN(3) == 0, Outliers: random.IntN(3) == 0, Repeats: random.IntN(6) == 0,
	}
	if random.IntN(3) > 0 {
		r.Type = element.Float32 + element.Type(random.IntN(2))
	}
	for range random.IntN(6) {
		length := min(1+random.IntN(1<<random.IntN(9)), limit)
		r.Shape = append([]int{length}, r.Shape...)
		limit = limit / length
	}
	if len(r.Shape) > 0 && random.IntN(2) == 0 {
		r.Shape[len(r.Shape)-1] *= 1 + random.IntN(min(limit, 60))
	}
	return r
}
