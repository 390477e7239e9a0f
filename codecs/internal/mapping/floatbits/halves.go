package floatbits

import (
	"encoding/binary"
	"math/bits"

	"github.com/gridpress/gridpress/codecs/internal/entropy/stripes"
	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/simd"
	"github.com/gridpress/gridpress/internal/wire"
)

// Halve sets upper to the upper halves of wide. It appends the lower halves of those that are no hole, without the low
// bits that are 0 in all of them.
func (e *Encoder) Halve(dst []byte, upper []uint32, wide []uint64, f *field.Field) []byte {
	e.lower = element.Resize(e.lower, len(wide))
	lower := e.lower
	halve(upper, lower, wide)
	kept := len(wide)
	if f.Holes != nil {
		kept = dropHoles(lower, f.Holes)
	}
	var used uint32
	for i := 0; i < kept && used&1 == 0; i++ {
		used |= lower[i]
	}
	zeros := uint32(bits.TrailingZeros32(used))
	dst = append(dst, byte(zeros))
	if zeros == 0 {
		return wire.AppendSection(dst, element.AsBytes(lower[:kept]))
	}
	e.raw.Reset(len(wide))
	ints.Fill(e.widths[:], byte(32-zeros))
	for start, end := range stripes.Backward(len(wide)) {
		for i, word := range wide[start:end] {
			lower[i] = uint32(word)
		}
		e.raw.Prepend(lower[:end-start], e.widths[:], f.HolesFrom(start), zeros)
	}
	return e.raw.Append(dst)
}

func halve(upper, lower []uint32, wide []uint64) {
	n := simd.Whole(len(wide))
	if n > 0 {
		halveVector(upper[:n], lower[:n], wide[:n])
	}
	for i := n; i < len(wide); i++ {
		upper[i] = uint32(wide[i] >> 32)
		lower[i] = uint32(wide[i])
	}
}

// dropHoles moves the values that are not holes to the front, and returns how many those are.
func dropHoles(values []uint32, holes []byte) (kept int) {
	const group = 8
	i := 0
	for i < len(values) {
		// Away from coasts, whole groups have no holes.
		if i+group <= len(values) && binary.LittleEndian.Uint64(holes[i:]) == 0 {
			*(*[group]uint32)(values[kept:]) = [group]uint32(values[i:])
			kept += group
			i += group
			continue
		}
		for end := min(i+group, len(values)); i < end; i++ {
			values[kept] = values[i]
			kept += 1 - int(min(holes[i], 1))
		}
	}
	return kept
}

// halves gives back the lower halves that Halve appended.
type halves struct {
	zeros       uint32
	whole       wire.Window // where zeros is 0
	partial     stripes.Reader
	lowerWidths [stripes.Tile]byte
	lower       []uint32
}

func (h *halves) readHalves(r *wire.Reader, n int, double bool) {
	if !double {
		h.zeros = 0
		h.whole.Reset(nil)
		return
	}
	h.zeros = uint32(r.Count(32))
	if h.zeros == 0 {
		h.whole.Reset(r.Section())
	} else {
		h.partial.Reset(r, n)
		ints.Fill(h.lowerWidths[:], byte(32-h.zeros))
	}
}

// next returns the next n lower halves. What it gives for a hole means nothing.
func (h *halves) next(n int, holes []byte) []uint32 {
	h.lower = element.Resize(h.lower, n)
	if h.zeros > 0 {
		clear(h.lower)
		h.partial.Add(h.lower, h.lowerWidths[:], holes, h.zeros)
		return h.lower
	}
	stored := element.View[uint32](h.whole.Next(4 * n))
	used := n
	if holes != nil {
		used = spread(h.lower, stored, holes[:n])
		stored = h.lower
	}
	h.whole.Skip(4 * used)
	return stored[:n]
}

// spread gives each point that is not a hole the next of stored, and returns how many those are.
func spread(out, stored []uint32, holes []byte) (used int) {
	n := simd.Whole(len(holes))
	if n > 0 {
		spreadVector(&used, out[:n], stored[:n], holes)
	}
	out = out[n:]
	for i, hole := range holes[n:] {
		out[i] = stored[used]
		used += 1 - int(min(hole, 1))
	}
	return used
}

// Double undoes Halve for the next values.
func (h *halves) Double(wide []uint64, upper []uint32, holes []byte) {
	lower := h.next(len(wide), holes)
	n := simd.Whole(len(wide))
	if n > 0 {
		doubleVector(wide[:n], upper[:n], lower[:n])
	}
	for i := n; i < len(wide); i++ {
		wide[i] = uint64(upper[i])<<32 | uint64(lower[i])
	}
}

func (h *halves) finishHalves() error {
	if h.zeros > 0 {
		return h.partial.Finish()
	}
	if !h.whole.Finish() {
		return wire.Damaged("the lower halves of the values do not end where they should")
	}
	return nil
}
