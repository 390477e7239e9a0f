package model

import (
	"math"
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
	ints.Mark(h.flags[:len(f.Holes)], f.Holes, history.Skip)
	return h
}

// centring is the best centre for a sample, and what the sample says of the block.
type centring struct {
	centre  uint32
	spread  int // the sum of [ints.Log2] over the residuals
	steps   int // that sum over the steps from the left, or from above beside a hole
	present int // how many points are not holes
}

// hopeless is the spread of a block that a glance shows to be no noise.
const hopeless = math.MaxInt / 2

// chooseCentre takes a close look only where the spread may be below limit.
func chooseCentre(f *field.Field, limit int) centring {
	const glance, points = 48, 256
	var room [points]uint32
	sample, present, _ := drawValues(room[:0], f, glance)
	if len(sample) < 2 {
		return centring{spread: hopeless, present: present}
	}
	// Two values differ by about one and a half times what each differs from the centre.
	const margin = 3 << 7
	apart := 0
	for i, value := range sample[1:] {
		apart += ints.Log2(uint64(ints.Zigzag(value - sample[(i+len(sample)/2)%len(sample)])))
	}
	if (apart/len(sample)-margin)*present > limit {
		return centring{spread: hopeless, present: present}
	}
	sample, present, steps := drawValues(room[:0], f, points)
	slices.Sort(sample)
	best := centring{spread: hopeless, present: present, steps: steps / max(len(sample), 1) * present}
	for _, percent := range [...]int{0, 10, 25, 50} {
		candidate, sum := uint32(0), 0
		if percent > 0 && len(sample) > 0 {
			candidate = sample[len(sample)*percent/100]
		}
		for _, value := range sample {
			sum += ints.Log2(uint64(ints.Fold(value, candidate)))
		}
		sum = sum / max(len(sample), 1) * present
		if sum < best.spread {
			best.centre = candidate
			best.spread = sum
		}
	}
	return best
}

// isSure reports whether a block whose Lorenzo residuals have that spread is too noisy for any predictor to be tried.
func (c centring) isSure(lorenzoSpread int) bool {
	const margin = 64 // A step adds half a bit to pure noise, and this is half of that.
	return c.spread < lorenzoSpread && c.spread+margin*c.present < c.steps
}

// mayBeat reports whether the block may take fewer bytes than size.
func (c centring) mayBeat(size int) bool {
	// Small residuals have many zeros among them, which cost far less than the usual overhead.
	overhead := min(ints.CodingOverhead*c.present, c.spread/4*3)
	return c.spread+overhead <= 8*size<<8
}

// drawValues appends about that many values that are not holes. It also returns about how many such points f has, and
// the sum of [ints.Log2] over the steps that lead to the values.
func drawValues(sample []uint32, f *field.Field, count int) (_ []uint32, present, steps int) {
	const mostTries = 16 // places that are looked at for each value
	places := min(count, f.Len())
	looked := 0
	for round := 0; round < mostTries && len(sample) <= count/2; round++ {
		for k := 0; k < places && len(sample) < count; k++ {
			looked++
			i := k*(f.Len()/places) + ints.Scatter(looked, f.Len()/places)
			if f.Holes == nil || f.Holes[i] == 0 {
				sample = append(sample, uint32(f.Values[i]))
				before := max(i-1, 0)
				if f.Holes != nil && f.Holes[before] != 0 {
					before = max(i-f.Cols, 0)
				}
				steps += ints.Log2(uint64(ints.Zigzag(uint32(f.Values[i] - f.Values[before]))))
			}
		}
	}
	return sample, f.Len() * len(sample) / looked, steps
}

func (e *Encoder) appendCentred(dst []byte, f *field.Field, c centring) []byte {
	centre := c.centre
	sink := &e.adaptive
	sink.Reset(history.Layout{
		Count: f.Len(), Row: f.Cols, Plane: f.Rows * f.Cols, Flags: e.holes.of(f), ByPlane: e.byPlane,
		Typical: Estimate{Bits: c.spread / f.Len()}.typical(),
	})
	sink.centibits = centredCentibits
	residuals := sink.Next(f.Len())
	ints.FoldAll(residuals, ints.Unsigned(f.Values), centre)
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
