package lattice

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gridpress/gridpress/internal/simd"
)

func TestFloat32ArithmeticGivesTheFormulasValues(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		l := Lattice{Step: power(random.IntN(80) - 60), Scale: 1}
		l.Offset = float64(float32(random.NormFloat64() * power(random.IntN(60)-40)))
		l.First = []int32{0, 1<<24 - 20, -1<<24 - 20, math.MaxInt32 - 20, random.Int32N(1 << 25)}[random.IntN(5)]
		integers := make([]int32, 70)
		for i := range integers {
			integers[i] = int32(i)
		}
		simd.Each(func() {
			values := make([]float32, len(integers))
			rebuild(values, integers, &l)
			for k, value := range values {
				want := float32(l.Value(int32(k)))
				if math.Float32bits(value) != math.Float32bits(want) {
					t.Fatalf("%+v, set %d: integer %d gives %v, not %v", l, simd.Active, k, value, want)
				}
			}
		})
	}
}
