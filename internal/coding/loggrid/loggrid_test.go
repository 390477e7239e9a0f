package loggrid

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridpress/gridpress/internal/element"
)

func magnitudes(random *rand.Rand, n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = math.Exp(random.NormFloat64()*9) * float64(random.IntN(2)*2-1)
	}
	return x
}

func TestPointsAreEqualRatiosApart(t *testing.T) {
	var g Grid
	for steps := 1; steps <= MostSteps; steps += 1 + steps/50 {
		g.Reset(steps)
		for i, mantissa := range g.mantissas {
			got := math.Float64frombits(math.Float64bits(1) + mantissa)
			want := math.Exp2(float64(i) / float64(steps))
			if math.Abs(got-want) > 0x1.0001p-21 {
				t.Fatalf("point %d of %d is %v, not %v", i, steps, got, want)
			}
		}
	}
}

func TestRoundingKeepsItsShareAndIsDetected(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var g Grid
	for share := 0.5; StepsFor(share) > 0; share /= 1.03 {
		steps := StepsFor(share)
		least := 1 / math.Log2((1+share)/(1-share))
		if float64(steps) > 1.03*least+1 {
			t.Errorf("%v takes %d steps, where %v would do", share, steps, least)
		}
		g.Reset(steps)
		x := magnitudes(random, 200)
		for point := range steps { // the worst places
			x = append(x, math.Float64frombits(math.Float64bits(1)+g.middle(point)+uint64(point%2)))
		}
		y := make([]float64, len(x))
		again := make([]float64, len(x))
		g.Round(y, x)
		g.Round(again, y)
		if !slices.Equal(again, y) {
			t.Fatalf("%d steps: rounding twice differs", steps)
		}
		for i := range x {
			number, isPoint := g.Number(y[i])
			back, _ := g.Value(number)
			if math.Abs(y[i]-x[i]) > share*math.Abs(x[i]) || !isPoint || back != y[i] {
				t.Fatalf("within %v, %v becomes %v, whose number gives %v", share, x[i], y[i], back)
			}
		}
		// With so few mantissas, a plain dictionary does as well.
		found := Detect(element.View[uint64](element.AsBytes(y[:200])), element.Float64)
		if found != steps && steps > 4 {
			t.Errorf("%d steps were taken for %d", steps, found)
		}
	}
}

func TestOtherDataShowsNoGrid(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for trial := range 2000 {
		words := make([]uint64, 1+random.IntN(100))
		for i, x := range magnitudes(random, len(words)) {
			words[i] = uint64(math.Float32bits(float32(x)) >> (trial % 8) << (trial % 8))
		}
		steps := Detect(words, element.Float32)
		if steps != 0 {
			t.Fatalf("%x lie on %d steps", words, steps)
		}
	}
}
