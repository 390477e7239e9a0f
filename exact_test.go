package gridpress

import (
	"bytes"
	"flag"
	"math/rand/v2"
	"testing"

	"github.com/gridpress/gridpress/internal/simd"
	"github.com/gridpress/gridpress/internal/synthetic"
)

var rounds = flag.Int("rounds", 1, "multiplies the number of random cases")

func randomOptions(random *rand.Rand) (o Options) {
	o.Level = []Level{Default, Default, Default, Default, Fast, Fast, Max}[random.IntN(7)]
	if random.IntN(4) == 0 {
		o.Model = []Model{"none", "spatial", "dt", "lag2", "fitted", "fitted"}[random.IntN(6)]
	}
	if random.IntN(4) == 0 {
		o.Coder = []Coder{"rans", "packed", "zstd", "zlib", "huff", "lzma2", "rc0", "rc1"}[random.IntN(8)]
	}
	o.Checksum = Checksum(random.IntN(8) / 7)
	return o
}

// roundTrip checks that every instruction set writes the same bytes, and reads every bit back. It returns the stream.
func roundTrip(t *testing.T, data []byte, layout Layout, options Options) (blob []byte) {
	t.Helper()
	original, decoded := bytes.Clone(data), make([]byte, len(data))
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
			t.Fatalf("%+v, %+v, set %d: other values (error: %v) from %+v", layout, options, simd.Active, err, info.Blocks)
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
		options, limit := randomOptions(random), 20000
		if options.Level == Max {
			limit /= 10
		}
		recipe := synthetic.Random(random, limit)
		roundTrip(t, recipe.Make(seed), Layout{recipe.Type, seed%16 == 0, recipe.Shape}, options)
	}
}
