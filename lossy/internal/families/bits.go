package families

import (
	"math"

	"github.com/gridpress/gridpress/lossy/internal/check"
)

// mantissaBits rounds mantissas. Its step is the value of the last bit that is kept, where the leading bit is 1.
// It also serves relative bounds that are too fine for the log grid.
type mantissaBits struct{}

func (mantissaBits) Traits() Traits { return Traits{Name: "bits", WidestOnly: true} }

func (mantissaBits) Widest(b *Block) float64 {
	if !b.isFloat() {
		return 0
	}
	if bits, asked := b.Require.KeepBits(); asked {
		return math.Ldexp(1, -bits)
	}
	if b.tooFineForLogGrid() {
		_, exponent := math.Frexp(b.Limits.Relative)
		return math.Ldexp(1, exponent)
	}
	return 0
}

func (mantissaBits) Render(b *Block, s Setting, decoded []byte) bool {
	b.renderTiles(decoded, func(y, x []float64, _ check.Span) { roundMantissas(y, x, s.Step/2) })
	return true
}

// roundMantissas keeps the fewest bits that leave each of x within that share of itself. Ties go to even.
func roundMantissas(y, x []float64, share float64) {
	const mantissaLength = 52
	_, exponent := math.Frexp(share)
	dropped := uint(max(0, min(mantissaLength, mantissaLength+exponent)))
	if dropped == 0 {
		copy(y, x)
		return
	}
	belowHalf := uint64(1)<<(dropped-1) - 1
	for i, value := range x {
		bits := math.Float64bits(value)
		odd := bits >> dropped & 1
		y[i] = math.Float64frombits((bits + belowHalf + odd) >> dropped << dropped)
	}
}
