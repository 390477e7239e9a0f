package codecs

import (
	"cmp"

	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/codecs/internal/model"
	"github.com/gridpress/gridpress/codecs/internal/prediction/extrapolate"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/wire"
)

// These sizes are in 256ths of a bit a value.
const (
	// promisingGain is how much less than first differences extrapolation must take at a glance, for a closer look.
	promisingGain = 1 << 8
	// sureGain is how much less it must take then, for the other methods not to be tried. They predict 20 bits at most,
	// and gain up to a few bits over first differences on weather that is very smooth.
	sureGain = 8 << 8
)

// canExtrapolate reports whether a type is wide enough to have bits that a field does not predict.
func canExtrapolate(t element.Type) bool { return t.Size() >= 4 }

// estimateExtrapolation reports whether the words may have been made by a formula.
func (e *encoder[F, W]) estimateExtrapolation() (estimate extrapolate.Estimate, promising bool) {
	const glance, closerLook = 12, 64 // patches
	if !e.mayTryMethods() || !canExtrapolate(e.t) || len(e.words) < extrapolate.MinValues {
		return estimate, false
	}
	estimate = e.extrapolate.Choose(e.words, e.t, &e.shape, glance)
	// A field stores the lower half of a wide word raw, however well first differences do.
	if e.t.Size() < 8 && estimate.PlainBits-estimate.Bits < promisingGain {
		return estimate, false
	}
	return e.extrapolate.Choose(e.words, e.t, &e.shape, closerLook), true
}

// extrapolationIsSure reports whether no other method can come near the estimate.
func (e *encoder[F, W]) extrapolationIsSure(estimate extrapolate.Estimate) bool {
	const nearRounding, atRounding = 12 << 8, 6 << 8
	gain := estimate.PlainBits - estimate.Bits
	isFarAhead := estimate.Bits <= nearRounding && gain >= sureGain || estimate.Bits <= atRounding && gain >= sureGain/3
	if !isFarAhead || !e.t.IsFloat() {
		return isFarAhead
	}
	// Values on a lattice have low bits that follow from the high ones. Extrapolation pays for them, and a field does
	// not.
	e.startField()
	step, _ := e.mapLattice()
	return step == 0
}

// extrapolationMayBeat reports whether the estimate is clearly below size bytes for n values. On weather it comes out
// a few percent too low.
func extrapolationMayBeat(estimate extrapolate.Estimate, n, size int) bool {
	const clearPercent = 94
	return estimate.Bits*n>>8*100 < 8*size*clearPercent
}

// mostExtrapolated returns a size that n extrapolated values are all but sure to stay below. The estimate misses rare
// jumps, which cost some bits a value at worst.
func mostExtrapolated(estimate extrapolate.Estimate, n int) int {
	const forJumps = 8 << 8
	return (estimate.Bits + forJumps) * n >> 8 / 8
}

func (e *encoder[F, W]) appendExtrapolated(dst []byte, orders extrapolate.Orders) []byte {
	start := len(dst)
	dst, zigzags := e.extrapolate.Append(append(dst, byExtrapolation), e.words, e.t, &e.shape, orders)
	return e.model.AppendResiduals(dst, zigzags, &e.shape, len(dst)-start)
}

func (d *decoder[F, W]) decodeExtrapolated(words []W, t element.Type, shape *field.Field, r *wire.Reader) error {
	if err := d.extrapolate.Read(r, len(words), t); err != nil {
		return err
	}
	residuals := &d.fields.model
	if err := residuals.StartResiduals(r.Rest(), len(words)); err != nil {
		return err
	}
	err := d.extrapolate.Restore(words, t, shape, residuals.NextResiduals)
	return cmp.Or(err, residuals.FinishResiduals())
}

func (d *Description) describeExtrapolated(r *wire.Reader, t element.Type, n int) (err error) {
	if err := new(extrapolate.Decoder[float64, uint64]).Read(r, n, t); err != nil {
		return err
	}
	d.Coder, err = model.CoderName(r.Rest())
	return err
}
