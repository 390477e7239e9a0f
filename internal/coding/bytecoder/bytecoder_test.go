package bytecoder

import (
	"math/rand/v2"
	"testing"

	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/stagetest"
	"github.com/gridpress/gridpress/internal/wire"
)

func TestPlanesUnderEveryCoder(t *testing.T) {
	for coder := Stored; coder.Valid(); coder++ {
		t.Run(coder.String(), func(t *testing.T) {
			var planes Planes[uint32]
			stagetest.Run(t, 12, func(random *rand.Rand) (c stagetest.Case[uint32]) {
				zigzags := stagetest.Zigzags(random, stagetest.Length(random, 11))
				for _, z := range zigzags {
					c.Want = append(c.Want, ints.Unzigzag(z))
				}
				c.Encode = func() []byte {
					planes.Reset(len(zigzags))
					planes.Add(zigzags)
					return planes.Append(nil, coder, Quick)
				}
				c.Decode = func(r *wire.Reader) ([]uint32, error) {
					if err := planes.Read(r, len(zigzags), coder); err != nil {
						return nil, err
					}
					return planes.Next(len(zigzags)), nil
				}
				return c
			})
		})
	}
}
