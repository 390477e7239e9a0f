package pngrows

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

// prediction follows section 9 of the PNG specification to the letter.
func prediction(filter byte, left, up, corner int) byte {
	distance := func(to int) int { return max(left+up-corner-to, to-left-up+corner) }
	nearest := left
	for _, other := range []int{up, corner} {
		if distance(other) < distance(nearest) {
			nearest = other
		}
	}
	return byte([]int{0, left, up, (left + up) / 2, nearest}[filter])
}

func TestFiltersAreUndoneOnFlatAndNoisyRows(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		filter, stride := byte(random.IntN(5)), 1+random.IntN(4)
		size, calm := stride*(2+random.IntN(40)), 1+random.IntN(40)
		var rows [2][]byte // after a pixel of zeros
		for y := range rows {
			rows[y] = make([]byte, size)
			for i := stride; i < size; i++ {
				if rows[y][i] = rows[y][i-stride]; random.IntN(calm) == 0 {
					rows[y][i] = byte(random.Uint32()) >> random.IntN(8)
				}
			}
		}
		above, want, got := rows[0], rows[1], make([]byte, size)
		for i := stride; i < size; i++ {
			got[i] = want[i] - prediction(filter, int(want[i-stride]), int(above[i]), int(above[i-stride]))
		}
		if !unfilter(filter, got[stride:], above[stride:], stride) || !bytes.Equal(got, want) {
			t.Fatalf("filter %d on pixels of %d bytes gives %v, want %v", filter, stride, got, want)
		}
	}
}
