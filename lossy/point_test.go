package lossy

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

// Errors lie within a few last places of their bounds, where products underflow and where the range overflows.
func TestRelativeTermsAreDecidedExactlyAtTheEndsOfFloat64(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, scale := range []float64{0x1p-1065, 0x1p-1030, 0x1p-1000, 1, math.MaxFloat64} {
		j := judge{whole: Survey{Min: -scale, Max: scale}}
		for i := range 2000 {
			x, relation := (random.Float64()-0.5)*scale, term{kind: relative, value: random.Float64() / 8}
			if i%2 == 1 {
				relation.kind = rangeRelative
			}
			bound := j.exactBound(&relation, x)
			nearest, _ := bound.Float64()
			y := math.Float64frombits(math.Float64bits(x+math.Copysign(nearest, x)) + random.Uint64N(9)>>random.IntN(2))
			y = math.Nextafter(math.Nextafter(y, 0), 0)
			if want := new(big.Rat).Abs(difference(y, x)).Cmp(bound) <= 0; j.holds(&relation, x, y) != want {
				t.Fatalf("%+v from %x to %x: want %v", relation, x, y, want)
			}
		}
	}
}
