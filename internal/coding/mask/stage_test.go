package mask

import (
	"math/rand/v2"
	"testing"

	"github.com/gridpress/gridpress/internal/coding/bytecoder"
	"github.com/gridpress/gridpress/internal/stagetest"
	"github.com/gridpress/gridpress/internal/wire"
)

func TestRoundTripAndDamage(t *testing.T) {
	var coder Coder
	stagetest.Run(t, 150, func(random *rand.Rand) (c stagetest.Case[byte]) {
		shape := Shape{stagetest.Length(random, 3), stagetest.Length(random, 5), stagetest.Length(random, 9)}
		c.Want = make([]byte, shape.Planes*shape.Rows*shape.Cols)
		copy(c.Want, stagetest.Holes(random, len(c.Want)))
		c.Encode = func() []byte { return coder.Append(nil, Find(nil, c.Want, 1), shape, bytecoder.Huff) }
		c.Decode = func(r *wire.Reader) ([]byte, error) {
			runs, err := coder.Decode(nil, r, shape)
			holes := make([]byte, len(c.Want))
			Paint(holes, runs, 1)
			return holes, err
		}
		return c
	})
}
