package rice

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gridpress/gridpress/codecs/internal/entropy/history"
	"github.com/gridpress/gridpress/codecs/internal/entropy/rowtest"
	"github.com/gridpress/gridpress/internal/stagetest"
)

func TestRoundTripAndDamage(t *testing.T) {
	encoder, decoder := new(Encoder), new(Decoder)
	stagetest.Run(t, 300, func(random *rand.Rand) stagetest.Case[uint32] {
		return rowtest.Case(random, encoder, decoder)
	})
}

// A token's low bits are the residual's own only if its quotients start at a multiple of their number.
func TestEveryQuotientHasOneAlignedToken(t *testing.T) {
	for number, c := range codes {
		for quotient := range byte(escaped) {
			token := c.length[quotient] - 1
			if c.regular[token] == 0 || quotient>>c.extra[token] != c.base[token] {
				t.Errorf("code %d: quotient %d is not in its token %d", number, quotient, token)
			}
		}
	}
}

func TestSizeAndEstimatesAreNearTheEntropy(t *testing.T) {
	const count, mean = 200_000, 40.0
	random := rand.New(rand.NewPCG(1, 1))
	var e Encoder
	e.Reset(history.Layout{Count: count, Row: 500, Plane: count, Typical: mean})
	residuals := e.Next(count)
	for i := range residuals {
		residuals[i] = uint32(random.ExpFloat64() * mean)
	}
	entropy := count * math.Log2(math.E*mean)
	estimate := e.Estimate()
	figures := map[string]int{"size": 8 * len(e.Append(nil)), "estimate": estimate.Bits, "ideal": estimate.IdealBits}
	for name, bits := range figures {
		ratio := float64(bits) / entropy
		if ratio < 0.99 || ratio > 1.03 {
			t.Errorf("the %s is %.3f times the entropy", name, ratio)
		}
	}
}
