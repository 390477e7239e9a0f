package lossy

import (
	"math"

	"github.com/gridpress/gridpress/codecs/bitcoder"
	"github.com/gridpress/gridpress/codecs/block"
	"github.com/gridpress/gridpress/codecs/element"
	"github.com/gridpress/gridpress/codecs/wire"
	"github.com/gridpress/gridpress/lossy/internal/pyramid"
	"github.com/gridpress/gridpress/lossy/internal/tile"
)

// logGridFamily rounds magnitudes to a ladder, and gives the rungs' numbers to the exact coder.
// Its step is the widest gap.
var logGridFamily = &family{name: "log-grid", widest: widestLadder, render: renderLogGrid, appendBase: appendLogGrid, method: methodLogGrid}

func widestLadder(e *Encoder) float64 {
	l := e.limits
	if !finite(l.relative) || l.relative < finestLadder && e.chunk.Type.IsFloat() || l.least >= l.most && !e.fixed {
		return 0
	}
	widest := min(l.ceiling, math.MaxFloat64/4)
	if !e.chunk.Type.IsFloat() {
		return 2*math.Floor(widest) + 1
	}
	return 2 * widest
}

// buildLadder makes e.ladder one that reaches all of the block, and reports whether that is short enough.
// Its gaps are that many times finer than the bounds need.
func (e *Encoder) buildLadder(step, fineness float64) bool {
	// Rungs are rounded to the type, so the gaps leave room for that.
	slip, top := math.Ldexp(1, 1-e.precision()), max(e.Zero-e.field.Min, e.field.Max-e.Zero)
	share := min(e.limits.relative, 1.0/3) - slip
	if !e.fixed {
		step -= float64(2 * slip * top)
	}
	r := rungs{growth: 2 * share / (1 - share), least: min(step, 2*e.limits.floor*(1-slip/share)), most: step, zero: e.Zero, count: mostRungs, short: e.fixed}
	if fineness > 1 {
		r.growth, r.least, r.most = 4*share/(2+share)/fineness, r.least/fineness, r.most/fineness
	}
	_, exponent := math.Frexp(min(e.field.Least, top))
	if r.first = math.Ldexp(0.5, exponent); r.growth*r.first <= r.least {
		r.first = r.least
	}
	if !e.chunk.Type.IsFloat() {
		r.whole, r.growth, r.zero, r.most = true, 2*min(e.limits.relative, 1)*margin, math.RoundToEven(e.Zero), math.Ceil(step)
		r.least = min(r.most, 2*math.Floor(e.limits.floor)+1)
		r.first = 1
	}
	e.ladder.rungs = r
	if e.ladder.build(top); !(r.most > 0 && r.first > 0 && e.ladder.count < mostRungs && finite(e.ladder.values[e.ladder.count-1])) {
		return false
	}
	e.ladder.prepareSearch()
	return true
}

func renderLogGrid(e *Encoder, s setting) bool {
	if !e.buildLadder(s.step, 1) {
		return false
	}
	if e.fixed {
		var codes [tile.Size]float32
		return e.renderEach(e.fills, func(y, x []float64, _ span) {
			e.ladder.encode(codes[:], x)
			e.ladder.decode(y, codes[:])
		})
	}
	e.codes = element.Resize(e.codes, e.n)
	for at := range e.spans() {
		e.ladder.encode(e.codes[at.start:], e.without(e.fills, at))
	}
	e.findHoles(false)
	e.ladder.store(e.y, e.chunk.Type, 0, e.codes, &e.source.y)
	e.holes.fill(e.y, e.chunk.Type, e.codes)
	return true
}

// zeroCode lies so far from other codes that the exact coder gives it a mask.
var zeroCode = float32(math.Inf(1))

func appendLogGrid(e *Encoder, dst []byte) []byte {
	l := &e.ladder
	l.ranks = element.Resize(l.ranks, l.count)
	clear(l.ranks)
	for _, code := range e.codes {
		if code == code {
			l.ranks[int(math.Abs(float64(code)))] = 1
		}
	}
	dst = l.append(dst)
	coder := bitcoder.NewEncoder(nil)
	l.thin(&coder)
	for i, code := range e.codes {
		if code > 0 {
			e.codes[i] = float32(l.ranks[int(code)])
		} else if code < 0 {
			e.codes[i] = -float32(l.ranks[int(-code)])
		} else if code == 0 && e.limits.keepsZeros {
			e.codes[i] = zeroCode
		}
	}
	return block.Append(wire.AppendSection(dst, coder.Finish()), codesArray(e.codes, e.chunk.Shape), e.options)
}

func codesArray(codes []float32, shape []int) block.Array {
	return block.Array{Type: element.Float32, Shape: shape, Data: element.AsBytes(codes)}
}

func (d *decoder) logGrid(a block.Array, r *wire.Reader) error {
	d.ladder.read(r, a.Type)
	coder := bitcoder.NewDecoder(r.Section())
	if r.Err() != nil {
		return r.Err()
	}
	d.ladder.ranks = element.Resize(d.ladder.ranks, d.ladder.count)
	d.ladder.thin(&coder)
	d.codes = element.Resize(d.codes, product(a.Shape))
	if err := block.Decode(codesArray(d.codes, a.Shape), r.Rest()); err != nil {
		return err
	}
	d.ladder.store(a.Data, a.Type, 0, d.codes, &d.tile)
	return nil
}

// store writes the values of codes to data, from value first.
func (l *ladder) store(data []byte, t element.Type, first int, codes []float32, buffer *[tile.Size]float64) {
	for done := 0; done < len(codes); done += tile.Size {
		y := buffer[:min(tile.Size, len(codes)-done)]
		l.decode(y, codes[done:])
		tile.Narrow(data[(first+done)*t.Size():], y, t, tile.Identity)
	}
}

// logTransformFamily is the transform on the numbers of a finer ladder's rungs.
var logTransformFamily = &family{
	name: "log-transform", widest: widestLogTransform, render: renderLogTransform, appendBase: appendLogTransform, method: methodLogTransform,
}

const (
	// fineRungs is how many rungs of the finer ladder a value may be within: its own, and as many on either side.
	fineRungs = 7
	// rungsPerTolerance leaves room for the transform's rounding.
	rungsPerTolerance = fineRungs/2.0 - 0x1p-5
)

func widestLogTransform(e *Encoder) float64 {
	if !e.chunk.Type.IsFloat() || e.n < leastTransformed {
		return 0
	}
	return widestLadder(e)
}

func renderLogTransform(e *Encoder, s setting) bool {
	if !e.buildLadder(s.step, fineRungs) {
		return false
	}
	e.findHoles(e.limits.keepsZeros)
	e.transform(pyramid.Largest, e.loadTiles(func(dst []float32, x []float64) {
		e.ladder.encode(dst, x)
		for i := range dst {
			dst[i] /= rungsPerTolerance
		}
	}), e.ladder.scaledStore(e.y, e.chunk.Type, &e.source.y))
	return true
}

// scaledStore returns store for what the transform gives.
func (l *ladder) scaledStore(data []byte, t element.Type, buffer *[tile.Size]float64) pyramid.Rows {
	return func(first int, values []float32) {
		for i := range values {
			values[i] *= rungsPerTolerance
		}
		l.store(data, t, first, values, buffer)
	}
}

func appendLogTransform(e *Encoder, dst []byte) []byte { return e.pyramid.Append(e.ladder.append(dst)) }

func (d *decoder) logTransform(a block.Array, r *wire.Reader) error {
	d.ladder.read(r, a.Type)
	return d.decodePyramid(a, r, d.ladder.scaledStore(a.Data, a.Type, &d.tile))
}
