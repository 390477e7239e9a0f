package stripes

import (
	"math/rand/v2"
	"testing"

	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/internal/stagetest"
	"github.com/gridpress/gridpress/internal/wire"
)

func TestRoundTripAndDamage(t *testing.T) {
	writer, reader := new(Writer), new(Reader)
	stagetest.Run(t, 150, func(random *rand.Rand) (c stagetest.Case[uint32]) {
		n := stagetest.Length(random, 13)
		f := field.Field{Holes: stagetest.Holes(random, n)}
		shift := random.Uint32N(8)
		values, widths := make([]uint32, n), make([]byte, n)
		c.Want = make([]uint32, n)
		for i := range values {
			values[i] = random.Uint32()
			widths[i] = byte(random.Uint32N(32 - shift))
			if f.Holes == nil || f.Holes[i] == 0 {
				c.Want[i] = values[i] & ((1<<widths[i] - 1) << shift)
			}
		}
		c.Encode = func() []byte {
			writer.Reset(n)
			for start, end := range Backward(n) {
				writer.Prepend(values[start:end], widths[start:], f.HolesFrom(start), shift)
			}
			return writer.Append(nil)
		}
		c.Decode = func(r *wire.Reader) ([]uint32, error) {
			reader.Reset(r, n)
			got := make([]uint32, n)
			for start := 0; start < n; start += Tile {
				reader.Add(got[start:min(start+Tile, n)], widths[start:], f.HolesFrom(start), shift)
			}
			return got, reader.Finish()
		}
		return c
	})
}
