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

func TestRungsAreEqualRatiosApart(t *testing.T) {
	var g Grid
	for rungs := 1; rungs <= MostRungs; rungs += 1 + rungs/50 {
		g.Reset(rungs)
		for i, mantissa := range g.mantissas {
			got, want := math.Float64frombits(math.Float64bits(1)+mantissa), math.Exp2(float64(i)/float64(rungs))
			if math.Abs(got-want) > 0x1.0001p-21 {
				t.Fatalf("rung %d of %d is %v, not %v", i, rungs, got, want)
			}
		}
	}
}

func TestRoundingKeepsItsShareAndIsDetected(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var g Grid
	for share := 0.5; RungsFor(share) > 0; share /= 1.03 {
		rungs := RungsFor(share)
		if least := 1 / math.Log2((1+share)/(1-share)); float64(rungs) > 1.03*least+1 {
			t.Errorf("%v takes %d rungs, where %v would do", share, rungs, least)
		}
		g.Reset(rungs)
		x := magnitudes(random, 200)
		for rung := range rungs { // the worst places
			x = append(x, math.Float64frombits(math.Float64bits(1)+g.middle(rung)+uint64(rung%2)))
		}
		y, again := make([]float64, len(x)), make([]float64, len(x))
		g.Round(y, x)
		if g.Round(again, y); !slices.Equal(again, y) {
			t.Fatalf("%d rungs: rounding twice differs", rungs)
		}
		for i := range x {
			number, isRung := g.Number(y[i])
			if back, _ := g.Value(number); math.Abs(y[i]-x[i]) > share*math.Abs(x[i]) || !isRung || back != y[i] {
				t.Fatalf("within %v, %v becomes %v, whose number gives %v", share, x[i], y[i], back)
			}
		}
		// With so few mantissas, a plain dictionary does as well.
		if found := Detect(element.View[uint64](element.AsBytes(y[:200])), element.Float64); found != rungs && rungs > 4 {
			t.Errorf("%d rungs were taken for %d", rungs, found)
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
		if rungs := Detect(words, element.Float32); rungs != 0 {
			t.Fatalf("%x lie on %d rungs", words, rungs)
		}
	}
}
