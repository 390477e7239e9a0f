// Package stagetest holds the checks that every stage of the codec must pass, so that a fault shows in its own stage.
package stagetest

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridpress/gridpress/internal/guardpage"
	"github.com/gridpress/gridpress/internal/simd"
	"github.com/gridpress/gridpress/internal/synthetic"
	"github.com/gridpress/gridpress/internal/wire"
)

// Case is one input of a stage, as the calls that code it.
type Case[T comparable] struct {
	Encode func() []byte
	Decode func(r *wire.Reader) ([]T, error)
	Want   []T
}

// damagesPerCase is how many damaged copies of each case's bytes are decoded.
const damagesPerCase = 8

// Run makes that many seeded cases. For each, every instruction set must write the same bytes and read Want back.
// Damaged bytes must give an error of a known kind or some values, and never a panic or a read past their end.
// At least one damage must be noticed.
func Run[T comparable](t *testing.T, cases int, newCase func(random *rand.Rand) Case[T]) {
	t.Helper()
	noticed := 0
	for seed := range uint64(cases) {
		random := rand.New(rand.NewPCG(seed, 0))
		c := newCase(random)
		var coded []byte
		simd.Each(func() {
			again := c.Encode()
			if simd.Active == simd.Portable {
				coded = guardpage.AtEnd(t, again)
			}
			if !bytes.Equal(again, coded) {
				t.Fatalf("seed %d: instruction set %d writes other bytes", seed, simd.Active)
			}
			r := wire.NewReader(coded)
			got, err := c.Decode(&r)
			if err != nil || r.Len() > 0 || !slices.Equal(got, c.Want) {
				t.Fatalf("seed %d: instruction set %d reads other values (error: %v)", seed, simd.Active, err)
			}
			noticed += decodeDamaged(t, c, coded, random)
		})
	}
	if noticed == 0 {
		t.Error("no damage was noticed")
	}
}

func decodeDamaged[T comparable](t *testing.T, c Case[T], coded []byte, random *rand.Rand) (noticed int) {
	t.Helper()
	for range min(damagesPerCase, len(coded)) {
		r := wire.NewReader(synthetic.Damage(coded, random))
		_, err := c.Decode(&r)
		if err == nil {
			continue
		}
		if !errors.Is(err, wire.ErrDamaged) && !errors.Is(err, wire.ErrUnsupported) {
			t.Fatalf("an error of no known kind: %v", err)
		}
		noticed++
	}
	return noticed
}

// Length returns a length from 1 to about 2^bits, as often short as long.
func Length(random *rand.Rand, bits int) int { return 1 + random.IntN(2<<random.IntN(bits)) }

// Zigzags returns n residuals whose size changes in stretches, with rare ones of any size.
func Zigzags(random *rand.Rand, n int) []uint32 {
	zigzags := make([]uint32, n)
	widest := random.IntN(33)
	width := 0
	for i := range zigzags {
		if i == 0 || random.IntN(300) == 0 {
			width = random.IntN(widest + 1)
		}
		zigzags[i] = uint32(random.Uint64N(1 << width))
		if random.IntN(500) == 0 {
			zigzags[i] = random.Uint32() >> random.IntN(32)
		}
	}
	return zigzags
}

// Holes returns nil, or n bytes with runs of ones.
func Holes(random *rand.Rand, n int) []byte {
	if random.IntN(2) == 0 {
		return nil
	}
	holes := make([]byte, n)
	longest := Length(random, 8)
	for range 1 + n/(2*longest) {
		start := random.IntN(n)
		for i := start; i < min(start+random.IntN(longest+1), n); i++ {
			holes[i] = 1
		}
	}
	return holes
}
