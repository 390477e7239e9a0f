package copies

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridpress/gridpress/internal/coding/bytecoder"
	"github.com/gridpress/gridpress/internal/stagetest"
	"github.com/gridpress/gridpress/internal/wire"
)

func TestRoundTripAndDamage(t *testing.T) {
	var coder Coder[uint32]
	stagetest.Run(t, 100, func(random *rand.Rand) (c stagetest.Case[uint32]) {
		// Stretches of new values, and of earlier ones in either direction.
		for range stagetest.Length(random, 7) {
			stretch := stagetest.Zigzags(random, stagetest.Length(random, 8))
			if random.IntN(2) == 0 && len(c.Want) > 0 {
				copy(stretch, c.Want[random.IntN(len(c.Want)):])
			}
			if random.IntN(3) == 0 {
				slices.Reverse(stretch)
			}
			c.Want = append(c.Want, stretch...)
		}
		cols := stagetest.Length(random, 4)
		c.Encode = func() []byte {
			coder.Find(c.Want, cols)
			return coder.Append(nil, bytecoder.Quick)
		}
		c.Decode = func(r *wire.Reader) ([]uint32, error) {
			words := make([]uint32, len(c.Want))
			if err := coder.Read(r, len(words)); err != nil {
				return nil, err
			}
			return words, coder.Restore(words, coder.Literals)
		}
		return c
	})
}
