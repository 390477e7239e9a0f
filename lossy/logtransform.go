package lossy

import (
	"math"

	"github.com/gridpress/gridpress/codecs"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/wire"
	"github.com/gridpress/gridpress/lossy/internal/pyramid"
	"github.com/gridpress/gridpress/lossy/internal/tile"
)

// logTransformFamily is the transform on the numbers of a fine ladder's rungs. Its step is that of the log grid.
var logTransformFamily = &family{
	name: "log-transform", widest: widestLogTransform, render: renderLogTransform, appendBase: appendLogTransform, method: methodLogTransform,
}

const (
	// fineRungs is how many rungs a value may be within: its own, and as many on either side.
	fineRungs = 7
	// rungsPerTolerance leaves room for the transform's rounding.
	rungsPerTolerance = fineRungs/2.0 - 0x1p-5
)

func widestLogTransform(e *Encoder) float64 {
	if !e.chunk.Type.IsFloat() || !suitsTransform(e.shape()) {
		return 0
	}
	return widestLogGrid(e)
}

// buildLadder makes e.ladder one that reaches all of the block, and reports whether that is short enough.
func (e *Encoder) buildLadder(step float64) bool {
	// Rungs are rounded to the type, so the gaps leave room for that.
	slip, top := math.Ldexp(1, 1-precision(e.chunk.Type)), e.reach()
	share := min(e.limits.relative, 1.0/3) - slip
	step -= float64(2 * slip * top)
	least := min(step, 2*e.limits.floor*(1-slip/share))
	r := rungs{growth: 4 * share / (2 + share) / fineRungs, least: least / fineRungs, most: step / fineRungs, zero: e.Zero}
	_, exponent := math.Frexp(min(e.field.Least, top))
	if r.first = math.Ldexp(0.5, exponent); r.growth*r.first <= r.least {
		r.first = r.least
	}
	e.ladder.rungs = r
	e.ladder.build(top, mostRungs)
	return r.most > 0 && r.first > 0 && e.ladder.prepareSearch()
}

func renderLogTransform(e *Encoder, s setting) bool {
	if !e.buildLadder(s.step) {
		return false
	}
	e.findHoles()
	e.transform(pyramid.Largest, e.loadTiles(func(dst []float32, x []float64) {
		e.ladder.encode(dst, x)
		for i := range dst {
			dst[i] /= rungsPerTolerance
		}
	}), e.ladder.store(e.y, e.chunk.Type, &e.source.y))
	return true
}

// store returns what writes the transform's results to data.
func (l *ladder) store(data []byte, t element.Type, buffer *[tile.Size]float64) pyramid.Rows {
	return func(first int, codes []float32) {
		for i := range codes {
			codes[i] *= rungsPerTolerance
		}
		for done := 0; done < len(codes); done += tile.Size {
			y := buffer[:min(tile.Size, len(codes)-done)]
			l.decode(y, codes[done:])
			tile.Narrow(data[(first+done)*t.Size():], y, t, tile.Identity)
		}
	}
}

func appendLogTransform(e *Encoder, dst []byte) []byte { return e.pyramid.Append(e.ladder.append(dst)) }

func (d *decoder) logTransform(a codecs.Array, r *wire.Reader) error {
	d.ladder.read(r)
	return d.decodePyramid(a, r, d.ladder.store(a.Data, a.Type, &d.tile))
}
