package patches

import (
	"math/rand/v2"
	"testing"

	"github.com/gridpress/gridpress/internal/stagetest"
	"github.com/gridpress/gridpress/internal/wire"
)

func TestRoundTripAndDamage(t *testing.T) {
	var list List
	stagetest.Run(t, 60, func(random *rand.Rand) (c stagetest.Case[uint32]) {
		// The formula gives zeros, so every other word needs a patch.
		c.Want = stagetest.Zigzags(random, stagetest.Length(random, 12))
		c.Encode = func() []byte {
			list.Reset()
			for i, word := range c.Want {
				if word != 0 {
					Add(&list, i, word, 0)
				}
			}
			return list.Append(nil)
		}
		c.Decode = func(r *wire.Reader) ([]uint32, error) {
			words := make([]uint32, len(c.Want))
			return words, Apply(&list, words, r)
		}
		return c
	})
}
