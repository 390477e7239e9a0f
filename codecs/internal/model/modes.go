package model

import (
	"strconv"

	"github.com/gridpress/gridpress/codecs/internal/entropy/packed"
	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/codecs/internal/prediction/lorenzo"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
)

// Estimate is a Lorenzo mode, and what a sample says of its residuals.
type Estimate struct {
	lorenzo.Mode
	Bits      int // the mean of ints.Log2
	GroupBits int // about the mean width of a group in package packed, times 256
}

// ChooseMode returns the Lorenzo mode that o forces, or else the best on a sample. Only f's shape is used.
func ChooseMode[W element.Word](work *lorenzo.Work[W], values []W, f *field.Field, o Options) Estimate {
	plane, up := f.Rows*f.Cols, f.Cols
	if f.Planes*f.Rows == 1 {
		up = 1
	}
	spatial := lorenzo.Mode{Left: true, Up: up}
	modes := append(make([]lorenzo.Mode, 0, 9), spatial, lorenzo.Mode{Left: true})
	switch lag := o.Model.lag(); {
	case o.Model == "none":
		modes = append(modes[:0], lorenzo.Mode{})
	case lag > 0 && lag < f.Planes:
		modes = append(modes[:0], lorenzo.Mode{Left: true, Up: up, Back: lag * plane})
	case lag > 0 || o.Model == "spatial":
		modes = modes[:1]
	default:
		modes = append(modes, lorenzo.Mode{Up: up}, lorenzo.Mode{})
		// Coordinates and other computed values are smooth enough for a further difference.
		if f.Planes == 1 && f.Len() > 2 && o.Level != Fast {
			modes = append(modes, lorenzo.Mode{Left: true, Up: up, Back: 1})
		}
		for _, lag := range [...]int{min(f.Planes-1, 1), f.Lag} {
			if lag > 0 {
				modes = append(modes, lorenzo.Mode{Left: true, Up: up, Back: lag * plane}, lorenzo.Mode{Back: lag * plane})
			}
		}
	}
	best, grouped := Estimate{Bits: -1}, o.entropy() == byPacked
	for _, mode := range modes {
		next := estimate(work, values, mode)
		if best.Bits < 0 || grouped && next.GroupBits < best.GroupBits || !grouped && next.Bits < best.Bits {
			best = next
		}
	}
	return best
}

func estimate[W element.Word](work *lorenzo.Work[W], values []W, mode lorenzo.Mode) Estimate {
	run := min(packed.Group, len(values))
	runs, e := min(max(len(values)/4096, 8), 96, len(values)/run), Estimate{Mode: mode}
	for i := range runs {
		start, sum := ints.Spread(i, runs, run, len(values)), uint64(0)
		for _, z := range work.Residuals(mode, values, start, start+run) {
			sum, e.Bits = sum+uint64(z)>>1, e.Bits+ints.Log2(uint64(z))
		}
		e.GroupBits += ints.Log2(sum / 4)
	}
	e.Bits, e.GroupBits = e.Bits/(runs*run), e.GroupBits/runs
	return e
}

// typical returns about the geometric mean of the residuals.
func (e Estimate) typical() uint32 { return 1<<min(e.Bits>>8, 30) - 1 }

// isSpiky reports whether a few large residuals among zeros would make their groups half as dear again as rANS.
func (e Estimate) isSpiky() bool { return 2*e.GroupBits > 3*(e.Bits+min(e.Bits, 384)) }

// planeIsCloser reports whether residuals are nearly as much like those a plane before as like those in the rows above.
// It is asked only where rows are short, which makes rANS wait on them.
func planeIsCloser(work *lorenzo.Work[uint32], f *field.Field, mode lorenzo.Mode) bool {
	const run, runs, shortRow = 16, 48, 128
	plane, up := f.Rows*f.Cols, (64/f.Cols+1)*f.Cols
	if f.Cols >= shortRow || f.Planes < 12 || plane < 4*up || plane > 1<<15 {
		return false
	}
	size := func(start int) int {
		var sum uint64
		for _, z := range work.Residuals(mode, ints.Unsigned(f.Values), start, start+run) {
			sum += uint64(z)
		}
		return ints.Log2(sum + run)
	}
	fromPlane, fromRow := 0, 0
	for i := range runs {
		start := plane + ints.Spread(i, runs, run, f.Len()-plane)
		here := size(start)
		byPlane, byRow := here-size(start-plane), here-size(start-up)
		fromPlane, fromRow = fromPlane+max(byPlane, -byPlane), fromRow+max(byRow, -byRow)
	}
	return fromPlane < fromRow*8/5
}

// ModeName returns the name that the options have for a mode, or for the nearest.
func ModeName(m lorenzo.Mode, f *field.Field) string {
	switch lag := m.Back / (f.Rows * f.Cols); {
	case lag > 1:
		return "lag" + strconv.Itoa(lag)
	case lag == 1:
		return "dt"
	case m.Left || m.Up > 0:
		return "spatial"
	}
	return "none"
}
