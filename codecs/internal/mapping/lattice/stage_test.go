package lattice

import (
	"math/rand/v2"
	"testing"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/stagetest"
	"github.com/gridpress/gridpress/internal/synthetic"
	"github.com/gridpress/gridpress/internal/wire"
)

func TestRoundTripAndDamage(t *testing.T) {
	encoder, decoder := new(Encoder[float32, uint32]), new(Decoder[float32, uint32])
	kinds := []string{"binary", "binary-by-plane", "decimal", "rounded", "unpacked", "unpacked-twice"}
	stagetest.Run(t, 40, func(random *rand.Rand) (c stagetest.Case[uint32]) {
		const rows, cols = 40, 50
		recipe := synthetic.Recipe{
			Kind:     synthetic.Named(kinds[random.IntN(len(kinds))]),
			Type:     element.Float32,
			Shape:    []int{1 + random.IntN(4), rows, cols},
			Outliers: random.IntN(2) == 0,
		}
		data := recipe.Make(random.Uint64())
		c.Want = element.View[uint32](data)
		integers := make([]int32, len(c.Want))
		c.Encode = func() []byte {
			if !encoder.Quantize(integers, element.View[float32](data), nil, rows*cols, cols) {
				t.Fatalf("%s has a lattice, but none was found", recipe.Kind.Name)
			}
			return encoder.Append(nil)
		}
		c.Decode = func(r *wire.Reader) ([]uint32, error) {
			words := make([]uint32, len(integers))
			if err := decoder.Read(r, len(words)); err != nil {
				return nil, err
			}
			if len(decoder.Table) > 0 {
				ints.LookUp(words, decoder.Table, integers)
			} else {
				decoder.Rebuild(words, integers, 0)
			}
			return words, decoder.Patch(words, r)
		}
		return c
	})
}
