package check

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/gridpress/gridpress/lossy/internal/requirement"
)

// The errors lie within a few ULPs of their bounds, where products underflow and where the range overflows.
func TestRelativeTermsAreDecidedExactlyAtTheEndsOfFloat64(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, scale := range []float64{0x1p-1065, 0x1p-1030, 0x1p-1000, 1, math.MaxFloat64} {
		j := Judge{Whole: Statistics{Min: -scale, Max: scale}}
		for i := range 2000 {
			x := (random.Float64() - 0.5) * scale
			term := requirement.Term{Kind: requirement.Relative, Value: random.Float64() / 8}
			if i%2 == 1 {
				term.Kind = requirement.RangeRelative
			}
			bound := j.exactBound(&term, x)
			nearest, _ := bound.Float64()
			ulps := random.Uint64N(9) >> random.IntN(2)
			y := math.Float64frombits(math.Float64bits(x+math.Copysign(nearest, x)) + ulps)
			y = math.Nextafter(math.Nextafter(y, 0), 0)
			want := new(big.Rat).Abs(difference(y, x)).Cmp(bound) <= 0
			if j.holds(&term, x, y) != want {
				t.Fatalf("%+v from %x to %x: want %v", term, x, y, want)
			}
		}
	}
}
