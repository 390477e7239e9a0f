package selection

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridpress/gridpress/internal/element"
)

func randomAxis(random *rand.Rand, length int) Axis {
	switch random.IntN(4) {
	case 0:
		listed := make([]int, 1+random.IntN(length))
		for i := range listed {
			listed[i] = random.IntN(length)
		}
		slices.Sort(listed)
		return Axis{Count: len(listed), Listed: listed}
	case 1:
		start := random.IntN(length)
		step := 1 + random.IntN(3)
		return Axis{Count: 1 + (length-1-start)/step, Start: start, Step: step}
	default:
		return Axis{Count: length, Step: 1}
	}
}

// labels gives each point of a three-axis selection a value that spells out its position.
func labels(s Selection) []uint32 {
	var values []uint32
	for i := range s[0].Count {
		for j := range s[1].Count {
			for k := range s[2].Count {
				values = append(values, uint32(1<<24|s[0].position(i)<<16|s[1].position(j)<<8|s[2].position(k)))
			}
		}
	}
	return values
}

func TestChunksFillTheSelection(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	runs := 0
	for range 2000 {
		var lengths, shape [3]int
		s := make(Selection, 3)
		for i := range s {
			lengths[i] = 1 + random.IntN(5)
			shape[i] = 1 + random.IntN(lengths[i])
			s[i] = randomAxis(random, lengths[i])
		}
		result := make([]uint32, s.Len())
		for i := 0; i < lengths[0]; i += shape[0] {
			for j := 0; j < lengths[1]; j += shape[1] {
				for k := 0; k < lengths[2]; k += shape[2] {
					chunk := Chunk{Origin: []int{i, j, k}, Shape: shape[:]}
					values := labels(Selection{{shape[0], i, 1, nil}, {shape[1], j, 1, nil}, {shape[2], k, 1, nil}})
					if start, ok := s.Run(chunk); ok {
						copy(result[start:start+len(values)], values)
						runs++
					} else {
						s.Copy(element.AsBytes(result), element.AsBytes(values), chunk, 4)
					}
				}
			}
		}
		if !slices.Equal(result, labels(s)) {
			t.Fatalf("%+v in chunks of %v gave %x", s, shape, result)
		}
	}
	if runs == 0 {
		t.Error("no chunk was placed whole")
	}
}
