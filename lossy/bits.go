package lossy

import "math"

// bitsFamily rounds mantissas. Its step is the value of the last bit that is kept, where the first is 1.
// It also serves relative bounds that are too fine for the log grid.
var bitsFamily = &family{name: "bits", widest: widestBits, render: renderBits, single: true}

func widestBits(e *Encoder) float64 {
	if !e.chunk.Type.IsFloat() {
		return 0
	}
	if bits, asked := e.Require.KeepBits(); asked {
		return math.Ldexp(1, -bits)
	}
	if e.tooFineForRungs() {
		_, exponent := math.Frexp(e.limits.relative)
		return math.Ldexp(1, exponent)
	}
	return 0
}

func renderBits(e *Encoder, s setting) bool {
	return e.renderEach(func(y, x []float64, _ span) { roundMantissas(y, x, s.step/2) })
}

// roundMantissas keeps the fewest bits that leave each of x within that share of itself. Ties go to even.
func roundMantissas(y, x []float64, share float64) {
	_, exponent := math.Frexp(share)
	dropped := uint(max(0, min(mantissaBits, mantissaBits+exponent)))
	if dropped == 0 {
		copy(y, x)
		return
	}
	for i, value := range x {
		bits := math.Float64bits(value)
		y[i] = math.Float64frombits((bits + (1<<(dropped-1) - 1) + bits>>dropped&1) >> dropped << dropped)
	}
}
