package extrapolate

import (
	"math/rand/v2"
	"testing"

	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/stagetest"
	"github.com/gridpress/gridpress/internal/synthetic"
	"github.com/gridpress/gridpress/internal/wire"
)

func TestRoundTripAndDamage(t *testing.T) {
	t.Run("float32", func(t *testing.T) { roundTrips[float32, uint32](t, element.Float32) })
	t.Run("float64", func(t *testing.T) { roundTrips[float64, uint64](t, element.Float64) })
	t.Run("int64", func(t *testing.T) { roundTrips[float64, uint64](t, element.Int64) })
}

func roundTrips[F Float, W element.Word](t *testing.T, kind element.Type) {
	encoder, decoder := new(Encoder[F, W]), new(Decoder[F, W])
	stagetest.Run(t, 60, func(random *rand.Rand) (c stagetest.Case[W]) {
		shape := field.Field{
			Planes: 1 + random.IntN(3), Rows: stagetest.Length(random, 4), Cols: stagetest.Length(random, 10),
		}
		recipe := synthetic.Random(random, 1)
		recipe.Type = kind
		recipe.Shape = []int{shape.Planes, shape.Rows, shape.Cols}
		c.Want = element.View[W](recipe.Make(random.Uint64()))
		orders := Orders{Left: random.IntN(MaxOrder + 1)}
		if kind.IsFloat() {
			orders.Up = random.IntN(MaxOrder + 1)
		}
		var zigzags []uint32
		c.Encode = func() (coded []byte) {
			coded, zigzags = encoder.Append(nil, c.Want, kind, &shape, orders)
			return coded
		}
		c.Decode = func(r *wire.Reader) ([]W, error) {
			if err := decoder.Read(r, shape.Len(), kind); err != nil {
				return nil, err
			}
			left := zigzags
			next := func(n int) (residuals []uint32) {
				for _, z := range left[:n] {
					residuals = append(residuals, ints.Unzigzag(z))
				}
				left = left[n:]
				return residuals
			}
			words := make([]W, shape.Len())
			return words, decoder.Restore(words, kind, &shape, next)
		}
		return c
	})
}
