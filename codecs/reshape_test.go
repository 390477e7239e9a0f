package codecs

import (
	"math"
	"math/rand/v2"
	"testing"
)

// roughMaps returns maps whose steps differ from row to row by more than their own size, as on a coarse grid. Each has
// another unit, and every other one has holes.
func roughMaps(random *rand.Rand, maps, rows, cols int) (words []uint32) {
	for variable := range maps {
		unit := math.Pow(10, float64(variable))
		for i := range rows * cols {
			x, y := float64(i%cols), float64(i/cols)
			value := unit * (20 + math.Sin(x/2.1+y/4) + math.Sin(x/3.7-y/3) + 0.35*random.NormFloat64())
			if variable%2 == 1 && math.Sin(x/11)*math.Sin(y/7) > 0.3 {
				value = math.NaN()
			}
			words = append(words, math.Float32bits(float32(value)))
		}
	}
	return words
}

func TestRowsOfRoughMapsAreFound(t *testing.T) {
	for seed := range uint64(10) {
		for _, shape := range [][2]int{{181, 360}, {73, 144}, {96, 192}} {
			rows, cols := shape[0], shape[1]
			words := roughMaps(rand.New(rand.NewPCG(seed, 0)), 4, rows, cols)
			block := stack([]int{4, rows * cols})
			found := new(encoder[float32, uint32]).findGrid(words, &block)
			if found != cols {
				t.Errorf("seed %d: maps of %d x %d were given %d columns", seed, rows, cols, found)
			}
		}
	}
}
