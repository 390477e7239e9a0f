//go:build unix

package gridpress

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/gridpress/gridpress/internal/guardpage"
	"github.com/gridpress/gridpress/internal/simd"
	"github.com/gridpress/gridpress/internal/synthetic"
)

// With -tags guardpages this also guards every working buffer.
func TestKernelsStayInsideTheirSlices(t *testing.T) {
	for seed := range uint64(120) {
		random := rand.New(rand.NewPCG(seed, uint64(*rounds)))
		recipe, options := synthetic.Random(random, 40000), randomOptions(random)
		options.Level %= Max
		place := []func(testing.TB, []byte) []byte{guardpage.AtEnd[byte], guardpage.AtStart[byte]}[seed%2]
		data, layout := place(t, recipe.Make(seed)), Layout{Type: recipe.Type, Shape: recipe.Shape}
		blob, decoded := place(t, roundTrip(t, data, layout, options)), place(t, make([]byte, len(data)))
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
}
