//go:build unix

package gridpress

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridpress/gridpress/internal/guardpage"
	"github.com/gridpress/gridpress/internal/simd"
	"github.com/gridpress/gridpress/internal/synthetic"
)

// stayInside codes an array between guard pages, then decodes it whole and damaged. With -tags guardpages, every
// working buffer is guarded too.
func stayInside(t *testing.T, random *rand.Rand, recipe synthetic.Recipe, options Options) {
	t.Helper()
	array := synthetic.Array{Type: recipe.Type, Shape: recipe.Shape, Data: recipe.Make(random.Uint64())}
	arrayStaysInside(t, random, array, options)
}

func arrayStaysInside(t *testing.T, random *rand.Rand, array synthetic.Array, options Options) {
	t.Helper()
	place := []func(testing.TB, []byte) []byte{guardpage.AtEnd[byte], guardpage.AtStart[byte]}[random.IntN(2)]
	data := place(t, array.Data)
	layout := Layout{Type: array.Type, Shape: array.Shape}
	blob := place(t, roundTrip(t, data, layout, options))
	decoded := place(t, make([]byte, len(data)))
	simd.Each(func() {
		if err := DecodeBytes(decoded, blob, 1); err != nil || !bytes.Equal(decoded, data) {
			t.Fatalf("%+v: other values (error: %v)", layout, err)
		}
		broken := place(t, blob)
		broken[len(broken)-1-random.IntN(len(broken)/2)] ^= 1 << random.IntN(8)
		if err := DecodeBytes(decoded, broken, 1); err == nil && !bytes.Equal(decoded, data) {
			t.Fatalf("%+v: wrong values from a damaged stream", layout)
		}
	})
}

func TestKernelsStayInsideTheirSlices(t *testing.T) {
	for seed := range uint64(120) {
		random := rand.New(rand.NewPCG(seed, uint64(*rounds)))
		options := randomOptions(random)
		options.Level %= Max
		stayInside(t, random, synthetic.Random(random, 40000), options)
	}
}

func TestKernelsStayInsideUnusualArrays(t *testing.T) {
	random := rand.New(rand.NewPCG(1, uint64(*rounds)))
	for _, array := range slices.Repeat(synthetic.Unusual(), 2) {
		arrayStaysInside(t, random, array, Options{})
	}
}

// Random shapes seldom reach the sizes at which the coders change their ways.
func TestKernelsStayInsideAtExtremeShapes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, uint64(*rounds)))
	for _, shape := range [][]int{
		{640}, {641}, {19, 31}, {2047}, {2049}, {255, 255}, {1 << 16}, // lanes, tiles and histograms
		{4, 1<<16 + 1}, {6, 4096}, {7, 4096}, {2, 8, 4096}, // rows too long for a context, or for a low band
		{20000, 2}, {600, 4, 32}, {3, 70, 4, 32}, // narrow rows, many planes and a far lag
	} {
		for _, recipe := range []synthetic.Recipe{
			{Kind: synthetic.Named("binary-by-plane"), Type: Float32},
			{Kind: synthetic.Named("billions"), Type: Int32, Outliers: true},
			{Kind: synthetic.Named("signed"), Type: Float64, Holes: true},
		} {
			recipe.Shape = shape
			for _, options := range []Options{
				{}, {Model: "fitted", Coder: "rice"}, {Model: "spatial", Coder: "rans"},
			} {
				stayInside(t, random, recipe, options)
			}
		}
	}
}
