// Package lorenzo predicts by plain differences along some of the axes. It treats a block as one long row in which an
// axis is a distance, with zeros before the start, so every step is vector work and a prefix sum undoes the last
// (docs/format.md, "Lorenzo").
package lorenzo

import (
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/simd"
	"github.com/gridpress/gridpress/internal/wire"
)

// Tile is the most values that one call handles.
const Tile = 2048

// Mode says which differences are taken.
type Mode struct {
	Left     bool // from the value before
	Up, Back int  // from the values that far before, which are a row and some planes; 0 for none
}

// Append appends the mode.
func (m Mode) Append(dst []byte) []byte {
	up := 2 * m.Up
	if m.Left {
		up++
	}
	return wire.AppendCount(wire.AppendCount(dst, up), m.Back)
}

// ReadMode reads the mode of a block of n values.
func ReadMode(r *wire.Reader, n int) Mode {
	up := r.Count(2*n + 1)
	return Mode{up&1 == 1, up / 2, r.Count(n)}
}

var tileOfZeros [Tile]uint64

func zeros[W element.Word]() []W { return element.View[W](element.AsBytes(tileOfZeros[:])) }

// Work is the room that Residuals needs.
type Work[W element.Word] struct {
	sums, out []W
}

// Residuals returns the zig-zagged residuals of values[start:end], which are valid until the next call.
func (w *Work[W]) Residuals(m Mode, values []W, start, end int) []W {
	w.out = element.Resize(w.out, Tile)
	w.Fill(w.out[:end-start], m, values, start)
	return w.out[:end-start]
}

// Fill is Residuals into out.
func (w *Work[W]) Fill(out []W, m Mode, values []W, start int) {
	end := start + len(out)
	w.sums = element.Resize(w.sums, Tile+1)
	// These are the differences along the other axes than the row, from one value early.
	sums := w.sums[:end-start+1]
	lag := m.Up + m.Back
	switch {
	case lag == 0 && start > 0:
		sums = values[start-1 : end]
	case (m.Up == 0 || m.Back == 0) && start > lag:
		ints.Subtract(sums, values[start-1:], values[start-1-lag:])
	default:
		differences(sums, m, values[:end], start)
	}
	left := sums
	if !m.Left {
		left = zeros[W]()
	}
	ints.ZigzagDifferences(out, sums[1:], left)
}

// differences sets sums to the differences along Up and Back of the values from start - 1 on. It allows for the
// block's start, before which all values are zeros.
func differences[W element.Word](sums []W, m Mode, values []W, start int) {
	from, end := max(start-1, 0), len(values)
	sums[0] = 0
	copy(sums[from+1-start:], values[from:])
	// term returns the sums that have a value that far before them, and those values.
	term := func(lag int) (part, back []W) {
		first := max(from, lag)
		if lag == 0 || first >= end {
			return nil, nil
		}
		return sums[first+1-start:], values[first-lag : end-lag]
	}
	for _, lag := range [...]int{m.Up, m.Back} {
		part, back := term(lag)
		ints.Subtract(part, part, back)
	}
	if m.Up > 0 && m.Back > 0 {
		ints.Add(term(m.Up + m.Back))
	}
}

// Restore fills values from their residuals, which next gives a tile at a time. It tells settle how many values it will
// not read again.
func Restore[W element.Word](m Mode, values []W, next func(n int) []W, settle func(n int)) {
	var sum W
	restored := 0
	for start := 0; start < len(values); start += Tile {
		end := min(start+Tile, len(values))
		residuals := next(end - start)
		if m.Left && m.Up >= simd.Lanes && start >= m.Up {
			// The usual case takes one pass.
			sum = ints.Accumulate(values[start:end], residuals, values[start-m.Up:], sum)
		} else {
			if m.Left {
				sum = ints.Accumulate(values[start:end], residuals, zeros[W](), sum)
			} else {
				copy(values[start:end], residuals)
			}
			if m.Up > 0 {
				ints.AddBack(values[:end], start, m.Up)
			}
		}
		// The last step trails by a row, because the one above still needs that row as it is.
		settled := end - m.Up
		if m.Back > 0 && settled > 0 {
			ints.AddBack(values[:settled], restored, m.Back)
			restored = settled
		}
		settle(end - m.Up - m.Back)
	}
	if m.Back > 0 {
		ints.AddBack(values, restored, m.Back)
	}
}
