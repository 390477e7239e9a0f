package gridpress

import (
	"bytes"
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/simd"
	"github.com/gridpress/gridpress/internal/synthetic"
)

var rounds = flag.Int("rounds", 1, "multiplies the number of random cases")

var allCoders = []Coder{"rice", "rans", "packed", "zstd", "zlib", "huff", "lzma2", "rc0", "rc1"}

func randomOptions(random *rand.Rand) (o Options) {
	o.Level = []Level{Default, Default, Default, Default, Fast, Fast, Max}[random.IntN(7)]
	if random.IntN(4) == 0 {
		o.Model = []Model{"none", "spatial", "dt", "lag2", "fitted", "fitted"}[random.IntN(6)]
	}
	if random.IntN(4) == 0 {
		o.Coder = allCoders[random.IntN(len(allCoders))]
	}
	o.Checksum = Checksum(random.IntN(8) / 7)
	return o
}

// roundTrip checks that every instruction set writes the same bytes, and reads every bit back. It returns the stream.
func roundTrip(t *testing.T, data []byte, layout Layout, options Options) (blob []byte) {
	t.Helper()
	original := bytes.Clone(data)
	decoded := make([]byte, len(data))
	simd.Each(func() {
		encoded, err := AppendEncodeBytes(nil, data, layout, options)
		if blob == nil {
			blob = encoded
		}
		if err != nil || !bytes.Equal(encoded, blob) || !bytes.Equal(data, original) {
			t.Fatalf("%+v, %+v, set %d: other bytes, or a changed input (error: %v)", layout, options, simd.Active, err)
		}
		for i := range decoded {
			decoded[i] = 0xa5
		}
		if err := DecodeBytes(decoded, blob, 1); err != nil || !bytes.Equal(decoded, original) {
			info, _ := Inspect(blob)
			t.Fatalf("%+v, %+v, set %d: other values (error: %v) from %+v",
				layout, options, simd.Active, err, info.Blocks)
		}
	})
	if _, err := Inspect(blob); err != nil || len(blob) > MaxEncodedSize(layout, options) {
		t.Fatalf("%+v, %+v: %d bytes (error: %v)", layout, options, len(blob), err)
	}
	return blob
}

func TestEveryBitComesBack(t *testing.T) {
	for seed := range uint64(1500 * *rounds) {
		random := rand.New(rand.NewPCG(seed, 1))
		options := randomOptions(random)
		limit := 20000
		if options.Level == Max {
			limit /= 10
		}
		recipe := synthetic.Random(random, limit)
		roundTrip(t, recipe.Make(seed), Layout{recipe.Type, seed%16 == 0, recipe.Shape}, options)
	}
}

func TestArraysWithoutValuesOrAxes(t *testing.T) {
	for _, shape := range [][]int{{}, {0}, {3, 0, 5}, {1, 1, 1}, {0, 1 << 30}} {
		for elementType := Bytes; elementType.Valid(); elementType++ {
			layout := Layout{Type: elementType, Shape: shape}
			got, err := ReadLayout(roundTrip(t, bytes.Repeat([]byte{0xfe}, layout.Size()), layout, Options{}))
			if err != nil || !slices.Equal(got.Shape, shape) || got.Type != elementType {
				t.Errorf("%+v came back as %+v (error: %v)", layout, got, err)
			}
		}
	}
}

func TestNoiseGrowsByTheFramingAlone(t *testing.T) {
	for _, elementType := range []Type{Bytes, Int16, Uint32, Int64, Float32, Float64} {
		recipe := synthetic.Recipe{Kind: synthetic.Named("noise"), Type: elementType, Shape: []int{3, 50, 70}}
		data := recipe.Make(1)
		for _, level := range []Level{Fast, Default, Max} {
			blob := roundTrip(t, data, Layout{Type: elementType, Shape: recipe.Shape}, Options{Level: level})
			if len(blob) > len(data)+24 {
				t.Errorf("%v at %v: %d bytes became %d", elementType, level, len(data), len(blob))
			}
		}
	}
}

// Each kind of data must be recognised, also with holes and outliers, which shows in the method and in the size.
func TestEachKindGetsItsMethod(t *testing.T) {
	for _, c := range []struct {
		kind, method string
		types        []Type
		bits         float64 // a value, at most
	}{
		{"binary", "lattice", []Type{Float32, Float64}, 6},
		{"binary-by-plane", "lattice", []Type{Float32, Float64}, 5},
		{"decimal", "lattice", []Type{Float32, Float64}, 4.6},
		{"rounded", "lattice", []Type{Float32, Float64}, 3},
		{"unpacked", "lattice", []Type{Float32, Float64}, 2.7},
		{"unpacked-twice", "lattice", []Type{Float32, Float64}, 2.5},
		{"multiples", "integers", []Type{Uint8, Int16, Int32, Uint64}, 1.6},
		{"wide", "integers", []Type{Int32, Int64}, 15.6},
		{"signed", "floats", []Type{Float32}, 19},
		{"single", "floats", []Type{Float64}, 19},
		{"kept-bits", "floats", []Type{Float32}, 6.5},
	} {
		for _, elementType := range c.types {
			for _, awkward := range []bool{false, true} {
				recipe := synthetic.Recipe{Kind: synthetic.Named(c.kind), Type: elementType, Shape: []int{4, 90, 130}}
				recipe.Holes = awkward
				recipe.Outliers = awkward && c.method == "lattice" && c.kind != "unpacked-twice"
				extra := 0.0
				if recipe.Outliers {
					extra = 0.5
				}
				layout := Layout{Type: elementType, Shape: recipe.Shape}
				blob := roundTrip(t, recipe.Make(7), layout, Options{})
				info, _ := Inspect(blob)
				bits := 8 * float64(len(blob)) / float64(layout.Len())
				if info.Blocks[0].Method != c.method || bits > c.bits+extra {
					t.Errorf("%s as %v, awkward %v: %.2f bits a value by %+v",
						c.kind, elementType, awkward, bits, info.Blocks[0].Description)
				}
			}
		}
	}
}

// Lattices that change with time must be found wherever the time axis is.
func TestTimeMayBeRowsOrTheLastAxis(t *testing.T) {
	const times, rows, cols = 40, 30, 36
	sizeAs := func(values []float32, shape ...int) int {
		return len(roundTrip(t, element.AsBytes(values), Layout{Type: Float32, Shape: shape}, Options{}))
	}
	recipe := synthetic.Recipe{Kind: synthetic.Named("binary-by-plane"), Type: Float32, Shape: []int{times, rows, cols}}
	values := element.View[float32](recipe.Make(1))
	usual := sizeAs(values, times, rows, cols)
	asRows := sizeAs(values, times, rows*cols)
	if asRows > 2*usual {
		t.Errorf("%d bytes with times as rows, and %d as planes", asRows, usual)
	}
	transposed := make([]float32, len(values))
	for i, value := range values {
		transposed[i%(rows*cols)*times+i/(rows*cols)] = value
	}
	timeLast := sizeAs(transposed, rows, cols, times)
	if timeLast > usual+1 {
		t.Errorf("%d bytes with time last, and %d with time first", timeLast, usual)
	}
}

func TestForcedModelsAndCodersAreUsed(t *testing.T) {
	recipe := synthetic.Recipe{Kind: synthetic.Named("binary"), Type: Float32, Shape: []int{6, 20, 30}}
	for _, model := range []Model{"none", "spatial", "dt", "lag3", "fitted"} {
		for _, coder := range allCoders {
			layout := Layout{Type: Float32, Shape: recipe.Shape}
			info, _ := Inspect(roundTrip(t, recipe.Make(1), layout, Options{Model: model, Coder: coder}))
			got := info.Blocks[0]
			if got.Model != string(model) || got.Coder != string(coder) {
				t.Errorf("asked for %s and %s, got %s and %s", model, coder, got.Model, got.Coder)
			}
		}
	}
}

func TestDetectLattice(t *testing.T) {
	values := func(name string) []float32 {
		recipe := synthetic.Recipe{Kind: synthetic.Named(name), Type: Float32, Shape: []int{60, 70}, Holes: true}
		return element.View[float32](recipe.Make(3))
	}
	steps := map[string]float64{
		"binary": 1.0 / 512, "decimal": 0.02, "rounded": 0.1, "unpacked": 0.0731987, "multiples": 3,
	}
	for name, step := range steps {
		found, ok := DetectLattice(values(name))
		k := (float64(values(name)[0]) - found.Offset) / step
		if !ok || math.Abs(found.Step/step-1) > 1e-6 || math.Abs(k-math.Round(k)) > 0.01 {
			t.Errorf("%s: found %+v, %v; want a step of %v through the values", name, found, ok, step)
		}
	}
	for _, name := range []string{"precise", "signed", "noise", "constant"} {
		if found, ok := DetectLattice(values(name)); ok {
			t.Errorf("%s has no lattice, but %+v was found", name, found)
		}
	}
}
