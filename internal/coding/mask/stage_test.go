package mask

import (
	"math/rand/v2"
	"testing"

	"github.com/gridpress/gridpress/internal/coding/bytecoder"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/stagetest"
	"github.com/gridpress/gridpress/internal/wire"
)

func TestRoundTripAndDamage(t *testing.T) {
	var coder Coder
	stagetest.Run(t, 150, func(random *rand.Rand) (c stagetest.Case[byte]) {
		shape := Shape{stagetest.Length(random, 3), stagetest.Length(random, 5), stagetest.Length(random, 9)}
		c.Want = make([]byte, shape.Planes*shape.Rows*shape.Cols)
		copy(c.Want, stagetest.Holes(random, len(c.Want)))
		c.Encode = func() []byte {
			return coder.AppendShortest(nil, Find(nil, c.Want, 1), shape, bytecoder.Huff)
		}
		c.Decode = func(r *wire.Reader) ([]byte, error) {
			bitmap, err := coder.DecodeBitmap(nil, r, shape)
			holes := make([]byte, len(c.Want))
			ints.Paint(holes, bitmap, 1)
			return holes, err
		}
		return c
	})
}
