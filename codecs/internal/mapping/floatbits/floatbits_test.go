package floatbits

import (
	"math/rand/v2"
	"testing"

	"github.com/gridpress/gridpress/codecs/internal/entropy/stripes"
	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/stagetest"
	"github.com/gridpress/gridpress/internal/synthetic"
	"github.com/gridpress/gridpress/internal/wire"
)

func TestRoundTripAndDamage(t *testing.T) {
	encoder, decoder := new(Encoder), new(Decoder)
	stagetest.Run(t, 120, func(random *rand.Rand) (c stagetest.Case[uint64]) {
		const mantissa = 20
		kind := []string{"signed", "single", "rain", "subnormal", "noise"}[random.IntN(5)]
		n := stagetest.Length(random, 12)
		recipe := synthetic.Recipe{Kind: synthetic.Named(kind), Type: element.Float64, Shape: []int{n}, Outliers: true}
		c.Want = element.View[uint64](recipe.Make(random.Uint64()))
		f := field.Field{Planes: 1, Rows: 1, Cols: n, Values: make([]int32, n)}
		c.Encode = func() []byte {
			upper := make([]uint32, n)
			coded := encoder.Halve(nil, upper, c.Want, &f)
			square := Square{Words: [4]uint32{upper[0], upper[n/3], upper[n/2], upper[n-1]}}
			scheme := Choose([]Square{square}, mantissa, 0, Limits{Value: 20, Step: 16})
			_, _, fits := encoder.Split(scheme, &f, upper, upper[0])
			if !fits {
				scheme.Shift++
				encoder.Split(scheme, &f, upper, upper[0])
			}
			return encoder.Append(coded)
		}
		c.Decode = func(r *wire.Reader) ([]uint64, error) {
			if err := decoder.Read(r, n, mantissa, true); err != nil {
				return nil, err
			}
			upper := make([]uint32, n)
			words := make([]uint64, n)
			for start := 0; start < n; start += stripes.Tile {
				end := min(start+stripes.Tile, n)
				decoder.Join(upper[start:end], f.Values[start:end], nil)
				decoder.Double(words[start:end], upper[start:end], nil)
			}
			return words, decoder.Finish()
		}
		return c
	})
}
