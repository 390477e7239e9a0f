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
		filter := byte(random.IntN(5))
		stride := 1 + random.IntN(4)
		size := stride * (2 + random.IntN(40))
		calm := 1 + random.IntN(40)
		var rows [2][]byte // after a pixel of zeros
		for y := range rows {
			rows[y] = make([]byte, size)
			for i := stride; i < size; i++ {
				rows[y][i] = rows[y][i-stride]
				if random.IntN(calm) == 0 {
					rows[y][i] = byte(random.Uint32()) >> random.IntN(8)
				}
			}
		}
		above := rows[0]
		want := rows[1]
		got := make([]byte, size)
		for i := stride; i < size; i++ {
			got[i] = want[i] - prediction(filter, int(want[i-stride]), int(above[i]), int(above[i-stride]))
		}
		if !unfilter(filter, got[stride:], above[stride:], stride) || !bytes.Equal(got, want) {
			t.Fatalf("filter %d on pixels of %d bytes gives %v, want %v", filter, stride, got, want)
		}
	}
}
