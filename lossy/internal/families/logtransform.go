package families

import (
	"math"

	"github.com/gridpress/gridpress/codecs"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/wire"
	"github.com/gridpress/gridpress/lossy/internal/pyramid"
	"github.com/gridpress/gridpress/lossy/internal/tile"
)

// logTransform is the transform on the codes of a fine log scale. Its step is that of the log grid.
type logTransform struct {
	pyramid *pyramid.Encoder
	scale   logScale
}

const (
	// codesPerBin is how many codes lie within the bound of a value: its own, and three on either side.
	codesPerBin = 7
	// codesPerTolerance is a little under half a bin, which leaves room for the transform's rounding.
	codesPerTolerance = codesPerBin/2.0 - 0x1p-5
)

func (*logTransform) Traits() Traits {
	return Traits{Name: "log-transform", Method: methodLogTransform}
}

func (*logTransform) Widest(b *Block) float64 {
	if !b.isFloat() || !suitsTransform(b.Planes()) {
		return 0
	}
	return b.widestLogGap()
}

// buildScale makes a scale that reaches all of the block, and reports whether that scale is short enough.
func (f *logTransform) buildScale(b *Block, step float64) bool {
	// Results are rounded to the type, so the gaps leave room for that.
	epsilon := b.epsilon()
	top := b.largestMagnitude()
	share := min(b.Limits.Relative, 1.0/3) - epsilon
	step -= float64(2 * epsilon * top)
	leastStep := min(step, 2*b.Limits.Floor*(1-epsilon/share))
	_, exponent := math.Frexp(min(b.Field.Least, top))
	s := spacing{
		first:    math.Ldexp(0.5, exponent),
		growth:   4 * share / (2 + share) / codesPerBin,
		leastGap: leastStep / codesPerBin,
		mostGap:  step / codesPerBin,
		zero:     b.Zero,
	}
	if s.growth*s.first <= s.leastGap {
		s.first = s.leastGap
	}
	f.scale.spacing = s
	f.scale.build(top, mostMagnitudes)
	return s.mostGap > 0 && s.first > 0 && f.scale.buildIndex()
}

func (f *logTransform) Render(b *Block, s Setting, decoded []byte) bool {
	if !f.buildScale(b, s.Step) {
		return false
	}
	load := b.loadTiles(func(codes []float32, x []float64) {
		f.scale.encode(codes, x)
		for i := range codes {
			codes[i] /= codesPerTolerance
		}
	})
	b.runPyramid(f.pyramid, pyramid.Largest, load, f.scale.store(decoded, b.Chunk.Type, &b.scratch))
	b.holes.fill(decoded, b.Chunk.Type)
	return true
}

// store returns a function that writes the pyramid's results to data.
func (l *logScale) store(data []byte, t element.Type, buffer *[tile.Size]float64) pyramid.Rows {
	return func(first int, codes []float32) {
		for i := range codes {
			codes[i] *= codesPerTolerance
		}
		for done := 0; done < len(codes); done += tile.Size {
			y := buffer[:min(tile.Size, len(codes)-done)]
			l.decode(y, codes[done:])
			tile.Narrow(data[(first+done)*t.Size():], y, t, tile.Identity)
		}
	}
}

func (f *logTransform) appendBase(dst []byte, _ *Block) []byte {
	return f.pyramid.Append(f.scale.append(dst))
}

func (d *decoder) logTransform(a codecs.Array, r *wire.Reader) error {
	d.scale.read(r)
	return d.decodePyramid(a, r, d.scale.store(a.Data, a.Type, &d.scratch))
}
