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
	cost := func(e Estimate) int {
		if o.entropy() == byPacked {
			return e.GroupBits
		}
		return e.Bits
	}
	var room [9]lorenzo.Mode
	var best Estimate
	for i, mode := range candidates(room[:0], f, o) {
		next := estimate(work, values, mode)
		if i == 0 || cost(next) < cost(best) {
			best = next
		}
	}
	return best
}

// candidates appends the modes that the options allow.
func candidates(modes []lorenzo.Mode, f *field.Field, o Options) []lorenzo.Mode {
	plane := f.Rows * f.Cols
	up := f.Cols
	if f.Planes*f.Rows == 1 {
		up = 1
	}
	spatial := lorenzo.Mode{Left: true, Up: up}
	spatialAnd := func(back int) lorenzo.Mode { return lorenzo.Mode{Left: true, Up: up, Back: back} }
	forcedLag := o.Model.lag()
	switch {
	case o.Model == "none":
		return append(modes, lorenzo.Mode{})
	case forcedLag > 0 && forcedLag < f.Planes:
		return append(modes, spatialAnd(forcedLag*plane))
	case forcedLag > 0 || o.Model == "spatial":
		return append(modes, spatial)
	}
	modes = append(modes, spatial, lorenzo.Mode{Left: true}, lorenzo.Mode{Up: up}, lorenzo.Mode{})
	// Coordinates and other computed values are smooth enough for a further difference.
	if f.Planes == 1 && f.Len() > 2 && o.Level != Fast {
		modes = append(modes, spatialAnd(1))
	}
	for _, lag := range [...]int{min(f.Planes-1, 1), f.Lag} {
		if lag > 0 {
			modes = append(modes, spatialAnd(lag*plane), lorenzo.Mode{Back: lag * plane})
		}
	}
	return modes
}

// estimate tries a mode on runs from all over the block.
func estimate[W element.Word](work *lorenzo.Work[W], values []W, mode lorenzo.Mode) Estimate {
	const (
		valuesPerRun     = 4096
		minRuns, maxRuns = 8, 96
	)
	run := min(packed.Group, len(values))
	runs := min(max(len(values)/valuesPerRun, minRuns), maxRuns, len(values)/run)
	e := Estimate{Mode: mode}
	for i := range runs {
		start := ints.Spread(i, runs, run, len(values))
		halves := uint64(0) // Halves cannot overflow as soon.
		for _, z := range work.Residuals(mode, values, start, start+run) {
			halves += uint64(z) >> 1
			e.Bits += ints.Log2(uint64(z))
		}
		// A group's largest residual is about twice its mean.
		e.GroupBits += ints.Log2(halves / 4)
	}
	e.Bits /= runs * run
	e.GroupBits /= runs
	return e
}

// typical returns about the geometric mean of the residuals.
func (e Estimate) typical() uint32 { return 1<<min(e.Bits>>8, 30) - 1 }

// isSpiky reports whether a few large residuals among zeros would make their groups half as dear again as rANS.
func (e Estimate) isSpiky() bool {
	const overhead = 384 // what rANS spends beyond a residual's logarithm: a bit and a half
	ransBits := e.Bits + min(e.Bits, overhead)
	return 2*e.GroupBits > 3*ransBits
}

// planeIsCloser reports whether residuals are nearly as much like those a plane before as like those in the rows above.
// It is asked only where rows are short, which makes rANS wait on them.
func planeIsCloser(work *lorenzo.Work[uint32], f *field.Field, mode lorenzo.Mode) bool {
	const (
		run, runs = 16, 48
		shortRow  = 128
		minPlanes = 12 // the first plane has none before it, and must not matter
		maxPlane  = 1 << 15
	)
	plane := f.Rows * f.Cols
	up := (64/f.Cols + 1) * f.Cols
	if f.Cols >= shortRow || f.Planes < minPlanes || plane < 4*up || plane > maxPlane {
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
		byPlane := here - size(start-plane)
		byRow := here - size(start-up)
		fromPlane = fromPlane + max(byPlane, -byPlane)
		fromRow = fromRow + max(byRow, -byRow)
	}
	return fromPlane < fromRow*8/5
}

// ModeName returns the name that the options have for a mode, or for the nearest.
func ModeName(m lorenzo.Mode, f *field.Field) string {
	lag := m.Back / (f.Rows * f.Cols)
	switch {
	case lag > 1:
		return "lag" + strconv.Itoa(lag)
	case lag == 1:
		return "dt"
	case m.Left || m.Up > 0:
		return "spatial"
	}
	return "none"
}
