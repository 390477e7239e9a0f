package dictionary

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridpress/gridpress/internal/coding/loggrid"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/wire"
)

const testPoints = 2048

// rounded returns n floats on a grid, among some that are not.
func rounded(n int) []uint32 {
	random := rand.New(rand.NewPCG(5, 6))
	x := make([]float64, n)
	for i := range x {
		x[i] = math.Exp(random.NormFloat64()*12) * float64(random.IntN(2)*2-1)
	}
	var g loggrid.Grid
	g.Reset(testPoints)
	g.Round(x, x)
	words := []uint32{0, 1 << 31, 1, 0x7f800000, 0xff800000, 0x7fc00000, 0xffc00001, 0x7f800001, 0x3dcccccd, 0xbdcccccd}
	for _, value := range x {
		words = append(words, math.Float32bits(float32(value)))
	}
	return words
}

func TestADictionaryOnAGridHoldsAnyWordsInAFewBitsEach(t *testing.T) {
	words := rounded(200_000)
	var c Coder
	ranks := make([]int32, len(words))
	back := make([]uint32, len(words))
	if _, ok := Rank(&c, nil, ranks, words, nil, element.Float32, 0); ok {
		t.Error("without a grid, so many entries were taken")
	}
	mapping, ok := Rank(&c, nil, ranks, words, nil, element.Float32, testPoints)
	entries := int(slices.Max(ranks))
	r := wire.NewReader(mapping)
	table, err := Read[uint32](&c, len(words), element.Float32, &r)
	if !ok || err != nil {
		t.Fatal(ok, err)
	}
	ints.LookUp(back, table, ranks)
	if !slices.Equal(back, words) {
		t.Error("the words differ")
	}
	if entries <= mostEntries || 8*len(mapping) > 3*entries {
		t.Errorf("%d entries take %d bytes", entries, len(mapping))
	}
}

func FuzzRead(f *testing.F) {
	words := rounded(40)
	for _, steps := range []int{0, testPoints} {
		thrice := slices.Repeat(words, 3)
		mapping, _ := Rank(new(Coder), nil, make([]int32, len(thrice)), thrice, nil, element.Float32, steps)
		f.Add(mapping, uint8(element.Float32))
		f.Add(mapping[:len(mapping)/2], uint8(element.Int32))
	}
	var c Coder
	f.Fuzz(func(t *testing.T, mapping []byte, kind uint8) {
		r := wire.NewReader(mapping)
		_, err := Read[uint32](&c, 100, []element.Type{element.Int32, element.Float32}[kind%2], &r)
		if err != nil && !errors.Is(err, wire.ErrDamaged) {
			t.Fatal(err)
		}
	})
}
