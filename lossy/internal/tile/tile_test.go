package tile

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/guardpage"
	"github.com/gridpress/gridpress/internal/simd"
)

func awkward(random *rand.Rand, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = random.NormFloat64()
		if random.IntN(6) == 0 {
			values[i] = []float64{0, 0.25, 0.75, math.NaN(), math.Inf(-1), 1e100, 1e-42, 5e-324}[random.IntN(8)]
		}
	}
	return values
}

func TestKernelsMatchThePortableLoopsWithinTheirSlices(t *testing.T) {
	places := []func(testing.TB, []float64) []float64{guardpage.AtStart[float64], guardpage.AtEnd[float64]}
	for n := 1; n < 70; n++ {
		for _, place := range places {
			results := map[string]bool{}
			simd.Each(func() {
				random := rand.New(rand.NewPCG(uint64(n), 0))
				x, y, out := place(t, awkward(random, n)), place(t, awkward(random, n)), place(t, make([]float64, n))
				narrow := element.AsBytes(guardpage.AtEnd(t, make([]float32, n)))
				Round(out, x, 0.125, 0.5)
				result := fmt.Sprint(Measure(x, 0.25), Compare(x, y, 0.25), Compare(x, out, 0), out)
				Narrow(narrow, x, element.Float32, Map{3, 1, -2, 1e200})
				Convert(narrow, element.View[float32](narrow), element.Float32, Map{0.1, 0.3, -1e9, 0.5})
				Widen(out, narrow, element.Float32)
				Blank(out, 1)
				results[result+fmt.Sprint(out)] = true
			})
			if len(results) != 1 {
				t.Fatalf("%d values: %v", n, results)
			}
		}
	}
}

func TestSumsLeaveOutAbsentPoints(t *testing.T) {
	x, y := []float64{math.NaN(), 2, 0, -4, math.Inf(1)}, []float64{9, 3, 0, -4.5, 9}
	got, want := Measure(x, 0), (Moments{3, 2, -4, 2, 2, 6, 2, -8, 40})
	if got != want {
		t.Errorf("got %+v", got)
	}
	differences := Compare(x, y, 0)
	if differences != (Differences{3, 0.5, 1.5, 1.25, 1, 0.5, -4.5, 3}) {
		t.Errorf("got %+v", differences)
	}
}

func TestIntegersRoundAndSaturate(t *testing.T) {
	got := make([]int8, 5)
	Narrow(element.AsBytes(got), []float64{-1e9, 2.5, 3.5, 1e9, math.NaN()}, element.Int8, Identity)
	if fmt.Sprint(got) != "[-128 2 4 127 -128]" {
		t.Errorf("got %v", got)
	}
}
