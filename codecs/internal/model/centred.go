package model

import (
	"slices"

	"github.com/gridpress/gridpress/codecs/internal/entropy/history"
	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/wire"
)

// This file is the predictor for noise, such as a radar's: it guesses one value, the centre, for every point
// (docs/format.md, "Centred"). A guess from the neighbours would add their noise.

// holeFlags makes an entropy coder skip a field's holes.
type holeFlags struct{ flags []byte }

func (h *holeFlags) Flags(first, n int) []byte { return h.flags[first:][:n] }

// of returns the flags of f, or nil where it has no holes.
func (h *holeFlags) of(f *field.Field) history.Flags {
	if f.Holes == nil {
		return nil
	}
	h.flags = element.Resize(h.flags, len(f.Holes)+history.Batch)
	const low = 0x7f * history.EveryByte
	whole := len(f.Holes) &^ 7
	for i := 0; i < whole; i += 8 {
		holes := history.Eight(f.Holes, i)
		isSet := (holes | (holes&low + low)) >> 7 & history.EveryByte
		history.SetEight(h.flags, i, isSet*history.Skip)
	}
	for i := whole; i < len(f.Holes); i++ {
		h.flags[i] = min(f.Holes[i], 1) * history.Skip
	}
	return h
}

// chooseCentre returns the best centre for a sample, and the sum of [ints.Log2] over the block that it would give.
// It reports whether the block would then take less than limit, in 256ths of a bit.
func chooseCentre(f *field.Field, limit int) (centre uint32, spread int, found bool) {
	const glance, points = 48, 256
	var room [points]uint32
	sample, present := drawValues(room[:0], f, glance)
	if len(sample) < 2 {
		return 0, 0, false
	}
	// Two values differ by about one and a half times what each differs from the centre.
	const margin = 3 << 7
	apart := 0
	for i, value := range sample[1:] {
		apart += ints.Log2(uint64(ints.Zigzag(value - sample[(i+len(sample)/2)%len(sample)])))
	}
	if (apart/len(sample)-margin+ints.CodingOverhead)*present > limit {
		return 0, 0, false
	}
	sample, present = drawValues(room[:0], f, points)
	slices.Sort(sample)
	for i, percent := range [...]int{0, 10, 25, 50} {
		candidate, sum := uint32(0), 0
		if percent > 0 && len(sample) > 0 {
			candidate = sample[len(sample)*percent/100]
		}
		for _, value := range sample {
			sum += ints.Log2(uint64(ints.Fold(value, candidate)))
		}
		sum = sum / max(len(sample), 1) * present
		if i == 0 || sum < spread {
			centre, spread = candidate, sum
		}
	}
	return centre, spread, spread+ints.CodingOverhead*present <= limit
}

// drawValues appends about that many values that are not holes. It also returns about how many such points f has.
func drawValues(sample []uint32, f *field.Field, count int) (_ []uint32, present int) {
	const mostTries = 16 // places that are looked at for each value
	places := min(count, f.Len())
	looked := 0
	for round := 0; round < mostTries && len(sample) <= count/2; round++ {
		for k := 0; k < places && len(sample) < count; k++ {
			looked++
			i := k*(f.Len()/places) + ints.Scatter(looked, f.Len()/places)
			if f.Holes == nil || f.Holes[i] == 0 {
				sample = append(sample, uint32(f.Values[i]))
			}
		}
	}
	return sample, f.Len() * len(sample) / looked
}

func (e *Encoder) appendCentred(dst []byte, f *field.Field, centre uint32, spread int) []byte {
	sink := &e.adaptive
	sink.Reset(history.Layout{
		Count: f.Len(), Row: f.Cols, Plane: f.Rows * f.Cols, Flags: e.holes.of(f), ByPlane: e.byPlane,
		Typical: Estimate{Bits: spread / f.Len()}.typical(),
	})
	residuals := sink.Next(f.Len())
	for i, value := range ints.Unsigned(f.Values) {
		residuals[i] = ints.Fold(value, centre)
	}
	if f.Holes != nil {
		ints.SetHoles(residuals, f.Holes, 0)
	}
	coderAt := len(dst) + 1
	dst = append(dst, byCentre, 0)
	dst = wire.AppendCount(dst, int(centre))
	dst = sink.Append(dst)
	dst[coderAt] = byte(sink.chosen)
	return dst
}

func (d *Decoder) decodeCentred(f *field.Field) error {
	centre := uint32(d.input.Count(1<<31 - 1))
	if err := d.source.Reset(&d.input, f.Len(), d.holes.of(f)); err != nil {
		return err
	}
	values := ints.Unsigned(f.Values)
	for start := 0; start < len(values); start += history.Tile {
		part := values[start:min(start+history.Tile, len(values))]
		ints.Unfold(part, d.NextResiduals(len(part)), centre)
		f.Settle(start + len(part))
	}
	return d.source.Finish()
}
