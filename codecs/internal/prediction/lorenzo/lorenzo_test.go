package lorenzo

import (
	"math/rand/v2"
	"testing"

	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/stagetest"
	"github.com/gridpress/gridpress/internal/wire"
)

func TestRoundTripAndDamagedModes(t *testing.T) {
	var work Work[uint32]
	stagetest.Run(t, 200, func(random *rand.Rand) (c stagetest.Case[uint32]) {
		n := stagetest.Length(random, 13)
		c.Want = stagetest.Zigzags(random, n)
		distance := func() int { return random.IntN(2) * min(stagetest.Length(random, 12), n) }
		mode := Mode{Left: random.IntN(2) == 0, Up: distance(), Back: distance()}
		var residuals []uint32
		c.Encode = func() []byte {
			residuals = residuals[:0]
			for start := 0; start < n; start += Tile {
				for _, z := range work.Residuals(mode, c.Want, start, min(start+Tile, n)) {
					residuals = append(residuals, ints.Unzigzag(z))
				}
			}
			return mode.Append(nil)
		}
		c.Decode = func(r *wire.Reader) ([]uint32, error) {
			values := make([]uint32, n)
			done := 0
			next := func(count int) []uint32 {
				done += count
				return residuals[done-count : done]
			}
			Restore(ReadMode(r, n), values, next, func(int) {})
			return values, r.Err()
		}
		return c
	})
}
