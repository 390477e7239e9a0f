package levels

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/internal/stagetest"
	"github.com/gridpress/gridpress/internal/wire"
)

func TestRoundTripAndDamage(t *testing.T) {
	coder := new(Coder)
	stagetest.Run(t, 30, func(random *rand.Rand) (c stagetest.Case[int32]) {
		f := field.Field{Planes: 1 + random.IntN(3), Rows: 100, Cols: 100}
		// Each plane was packed twice, and so uses only some of its range.
		for range f.Planes {
			spacing := 3 + 4*random.Float64()
			for range f.Rows * f.Cols {
				c.Want = append(c.Want, int32(spacing*float64(random.IntN(60))))
			}
		}
		c.Encode = func() []byte {
			f.Values = slices.Clone(c.Want)
			coded, top, ranked := coder.Rank(nil, &f, slices.Max(c.Want), Noticeable)
			if !ranked || top >= slices.Max(c.Want)/2 {
				t.Fatalf("ranked is %v, and the greatest value went from %d to %d", ranked, slices.Max(c.Want), top)
			}
			return coded
		}
		c.Decode = func(r *wire.Reader) ([]int32, error) {
			shape := field.Field{Planes: f.Planes, Rows: f.Rows, Cols: f.Cols}
			if err := coder.Read(&shape, r); err != nil {
				return nil, err
			}
			values := slices.Clone(f.Values)
			coder.Restore(values, 0)
			return values, nil
		}
		return c
	})
}
