package mesh

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridpress/gridpress/internal/simd"
)

var cases = flag.Int("cases", 40, "how many random grids to fit")

// polar returns the latitude or the longitude on a polar stereographic grid, whose points are a step of degrees apart.
func polar(poleRow, poleCol, step float64, longitude bool) func(row, col int) float64 {
	const degree = math.Pi / 180
	return func(row, col int) float64 {
		y, x := float64(row)-poleRow, float64(col)-poleCol
		if longitude {
			return 180 + math.Atan2(y, x)/degree
		}
		return 90 - 2*math.Atan(math.Hypot(x, y)*step*degree/2)/degree
	}
}

// fitted returns the plane that Fit makes, and how many points it asked for.
func fitted(rows, cols int, f func(row, col int) float64) (plane []float32, asked int) {
	plane = make([]float32, rows*cols)
	Fit(plane, rows, cols, func(dst []float64, row, col int) {
		asked += len(dst)
		for i := range dst {
			dst[i] = f(row, col+i)
		}
	})
	return plane, asked
}

func TestFitKeepsItsTolerance(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range *cases {
		rows, cols := 1+random.IntN(300), 1+random.IntN(300)
		distance := math.Pow(10, 1+3*random.Float64())
		step := min(0.2, 60/distance) * random.Float64()
		f := polar(distance*random.NormFloat64(), distance*random.NormFloat64(), step, i%2 == 0)
		plane, _ := fitted(rows, cols, f)
		for at, value := range plane {
			if off := math.Abs(math.Remainder(float64(value)-f(at/cols, at%cols), turn)); !(off <= Tolerance) {
				t.Fatalf("case %d: point %d of %d x %d is off by %g", i, at, rows, cols, off)
			}
		}
	}
}

func TestASmoothPlaneIsFittedFromFewPointsAndDetected(t *testing.T) {
	const rows, cols = 301, 403
	f := polar(-1500, 100, 0.03, true)
	var first []float32
	simd.Each(func() {
		plane, asked := fitted(rows, cols, f)
		if spacing := Detect(plane, rows, cols); spacing == 0 || asked > len(plane)/50 {
			t.Errorf("a spacing of %d, after %d points were asked for", spacing, asked)
		}
		if first == nil {
			first = plane
		}
		if !slices.Equal(plane, first) {
			t.Errorf("instruction set %d gives other values", simd.Active)
		}
	})
	for at := range first {
		first[at] = round(f(at/cols, at%cols) + 4*Step*math.Sin(float64(at*at)))
	}
	if spacing := Detect(first, rows, cols); spacing != 0 {
		t.Errorf("a plane with a little noise seems to have a spacing of %d", spacing)
	}
}

func TestMissingPointsStayMissing(t *testing.T) {
	const rows, cols = 200, 200
	smooth := polar(-1500, 100, 0.03, false)
	missing := func(row, col int) bool { return row+col > 330 }
	plane, _ := fitted(rows, cols, func(row, col int) float64 {
		if missing(row, col) {
			return math.NaN()
		}
		return smooth(row, col)
	})
	for at, value := range plane {
		if math.IsNaN(float64(value)) != missing(at/cols, at%cols) {
			t.Fatalf("point %d is %g", at, value)
		}
	}
}
