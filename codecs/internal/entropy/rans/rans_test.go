package rans

import (
	"math/rand/v2"
	"testing"

	"github.com/gridpress/gridpress/codecs/internal/entropy/rowtest"
	"github.com/gridpress/gridpress/internal/stagetest"
)

func TestRoundTripAndDamage(t *testing.T) {
	encoder, decoder := new(Encoder), new(Decoder)
	stagetest.Run(t, 150, func(random *rand.Rand) stagetest.Case[uint32] {
		return rowtest.Case(random, encoder, decoder)
	})
}
