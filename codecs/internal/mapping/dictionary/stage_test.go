package dictionary

import (
	"math/rand/v2"
	"testing"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/stagetest"
	"github.com/gridpress/gridpress/internal/wire"
)

func TestRoundTripAndDamage(t *testing.T) {
	coder := new(Coder)
	stagetest.Run(t, 60, func(random *rand.Rand) (c stagetest.Case[uint32]) {
		entries := stagetest.Zigzags(random, stagetest.Length(random, 8))
		for range 4 * len(entries) {
			c.Want = append(c.Want, entries[random.IntN(len(entries))])
		}
		kind := []element.Type{element.Int32, element.Uint32, element.Float32}[random.IntN(3)]
		ranks := make([]int32, len(c.Want))
		c.Encode = func() []byte {
			coded, ok := Rank(coder, nil, ranks, c.Want, nil, kind, 0)
			if !ok {
				t.Fatalf("%d entries were too many for %d words", len(entries), len(c.Want))
			}
			return coded
		}
		c.Decode = func(r *wire.Reader) ([]uint32, error) {
			table, err := Read[uint32](coder, len(ranks), kind, r)
			if err != nil {
				return nil, err
			}
			words := make([]uint32, len(ranks))
			ints.LookUp(words, table, ranks)
			return words, nil
		}
		return c
	})
}
