package packed

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/stagetest"
	"github.com/gridpress/gridpress/internal/wire"
)

func TestRoundTripAndDamage(t *testing.T) {
	encoder, decoder := new(Encoder), new(Decoder)
	stagetest.Run(t, 150, func(random *rand.Rand) (c stagetest.Case[uint32]) {
		zigzags := stagetest.Zigzags(random, stagetest.Length(random, 13))
		piece := Group * stagetest.Length(random, 6)
		for _, z := range zigzags {
			c.Want = append(c.Want, ints.Unzigzag(z))
		}
		c.Encode = func() []byte {
			encoder.Reset(len(zigzags))
			for part := range slices.Chunk(zigzags, piece) {
				encoder.Add(part)
			}
			return encoder.Append(nil)
		}
		c.Decode = func(r *wire.Reader) (residuals []uint32, err error) {
			if err := decoder.Reset(r, len(zigzags)); err != nil {
				return nil, err
			}
			for part := range slices.Chunk(zigzags, piece) {
				residuals = append(residuals, decoder.Next(len(part))...)
			}
			return residuals, nil
		}
		return c
	})
}
