package ints

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/simd"
)

// lengths end inside a vector, at a vector's end, and past a kernel's piece.
var lengths = []int{0, 1, 15, 16, 33, 64, 1000, 2*lookUpPiece + 19}

func TestLookUpClampsItsIndices(t *testing.T) {
	t.Run("uint16", checkLookUp[uint16])
	t.Run("uint32", checkLookUp[uint32])
	t.Run("uint64", checkLookUp[uint64])
}

func checkLookUp[W element.Word](t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	table := make([]W, 50)
	for i := range table {
		table[i] = W(random.Uint64())
	}
	for _, n := range lengths {
		indices := make([]int32, n)
		want := make([]W, n)
		for i := range indices {
			indices[i] = random.Int32N(60) - 5
			want[i] = table[min(uint32(indices[i]), uint32(len(table)-1))]
		}
		simd.Each(func() {
			got := make([]W, n)
			LookUp(got, table, indices)
			if !slices.Equal(got, want) {
				t.Errorf("set %d gives other entries for %d indices", simd.Active, n)
			}
		})
	}
}

func TestAccumulateAddsTheRunningSumToTheRowAbove(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, n := range lengths {
		var residuals, above, want []uint32
		first := random.Uint32()
		sum := first
		for i := range n {
			residuals = append(residuals, random.Uint32())
			above = append(above, random.Uint32())
			sum += residuals[i]
			want = append(want, sum+above[i])
		}
		simd.Each(func() {
			got := make([]uint32, n)
			last := Accumulate(got, residuals, above, first)
			if last != sum || !slices.Equal(got, want) {
				t.Errorf("set %d gives other sums of %d residuals", simd.Active, n)
			}
		})
	}
}

func TestMarkTakesAnyNonzeroByteForAHole(t *testing.T) {
	const value = 4
	random := rand.New(rand.NewPCG(5, 6))
	for _, n := range lengths {
		holes := make([]byte, n)
		want := make([]byte, n)
		for i := range holes {
			if random.IntN(2) == 0 {
				holes[i] = byte(1 + random.IntN(255))
				want[i] = value
			}
		}
		simd.Each(func() {
			got := slices.Repeat([]byte{0xff}, n)
			Mark(got, holes, value)
			if !slices.Equal(got, want) {
				t.Errorf("set %d gives other flags for %d points", simd.Active, n)
			}
		})
	}
}
