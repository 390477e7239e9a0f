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
	lower, kept := e.lower, 0
	var used uint32
	for i, word := range wide {
		upper[i] = uint32(word >> 32)
		lower[kept] = uint32(word)
		if f.Holes == nil || f.Holes[i] == 0 {
			used, kept = used|uint32(word), kept+1
		}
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
	const group = 8
	for len(holes) >= group {
		// Away from coasts, whole groups have no holes.
		if binary.LittleEndian.Uint64(holes) == 0 {
			*(*[group]uint32)(out) = [group]uint32(stored[used:])
			used += group
		} else {
			used += spreadEach(out, stored[used:], holes[:group])
		}
		out, holes = out[group:], holes[group:]
	}
	return used + spreadEach(out, stored[used:], holes)
}

func spreadEach(out, stored []uint32, holes []byte) (used int) {
	for i, hole := range holes {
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
