package model

import (
	"strconv"

	"github.com/gridpress/gridpress/codecs/element"
	"github.com/gridpress/gridpress/codecs/field"
	"github.com/gridpress/gridpress/codecs/ints"
	"github.com/gridpress/gridpress/codecs/lorenzo"
)

// Estimate is a Lorenzo mode, and what a sample says of its residuals.
type Estimate struct {
	lorenzo.Mode
	Bits    int    // the mean of ints.Log2
	Typical uint32 // about the geometric mean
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
	best := Estimate{Bits: -1}
	for _, mode := range modes {
		if bits := sampleBits(work, values, mode, o.entropy() == byPacked); best.Bits < 0 || bits < best.Bits {
			best = Estimate{mode, bits, 1<<min(bits>>8, 30) - 1}
		}
	}
	return best
}

// sampleBits returns the mean logarithm of the residuals, or of their sum in each group where a group shares its width.
func sampleBits[W element.Word](work *lorenzo.Work[W], values []W, mode lorenzo.Mode, grouped bool) int {
	run := min(16, len(values))
	runs, total := min(max(len(values)/4096, 8), 96, len(values)/run), 0
	for i := range runs {
		start, sum := ints.Spread(i, runs, run, len(values)), uint64(0)
		for _, z := range work.Residuals(mode, values, start, start+run) {
			if sum += uint64(z) >> 1; !grouped {
				total += ints.Log2(uint64(z))
			}
		}
		if grouped {
			total += run * ints.Log2(sum/4)
		}
	}
	return total / (runs * run)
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
