package lossy

import (
	"math"
	"slices"

	"github.com/gridpress/gridpress/codecs"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/wire"
	"github.com/gridpress/gridpress/lossy/internal/pyramid"
	"github.com/gridpress/gridpress/lossy/internal/tile"
)

// The families of multilevel interpolation. Their step is twice the tolerance. The first spends all that the pointwise
// terms allow; the second serves where a mean or the guard allows less.
var (
	transformFamily = &family{
		name: "transform", widest: widestTransform, appendBase: appendTransform, method: methodTransform, single: true,
		render: func(e *Encoder, s setting) bool {
			return s.step <= 4*e.firstStep() && renderTransform(e, s, pyramid.Largest)
		},
	}
	meanTransformFamily = &family{
		name: "mean-transform", widest: widestMeanTransform, appendBase: appendTransform, method: methodTransform,
		render: func(e *Encoder, s setting) bool { return renderTransform(e, s, pyramid.Mean) },
	}
)

const (
	// leastTransformed is the fewest values that can pay for the transform's side information.
	leastTransformed = 256
	// leastPlane is what a plane counts for at least, towards the size of a block, because its borders take memory too.
	leastPlane = 32
	// mostTolerances is the widest range, in tolerances, over which float32 interpolates closely enough.
	mostTolerances = 1 << 18
	// maxEffort is how many times the usual sample level max fits predictors to.
	maxEffort = 16
)

// scaling takes what the transform gives to a block's values.
type scaling = tile.Map

func suitsTransform(s pyramid.Shape) bool {
	return s.Planes*s.Rows*s.Cols >= leastTransformed && s.Planes*leastPlane <= codecs.MaxValues
}

func widestTransform(e *Encoder) float64 {
	tolerance := e.uniformTolerance()
	if !suitsTransform(e.shape()) || tolerance == 0 {
		return 0
	}
	if !e.chunk.Type.IsFloat() {
		return e.stepWithin(tolerance)
	}
	// The result is rounded to the type, by at most half its last place.
	_, exponent := math.Frexp(e.field.magnitude())
	return 2*tolerance - math.Ldexp(1, exponent-precision(e.chunk.Type))
}

func widestMeanTransform(e *Encoder) float64 {
	if !e.Require.guarded() {
		return 0
	}
	return widestTransform(e)
}

func renderTransform(e *Encoder, s setting, goal pyramid.Goal) bool {
	// Interpolation in float32 may add a few last places of the largest value.
	tolerance := float64(s.step/2*margin) - float64(0x1p-23*e.field.spread())
	if !e.Require.has(bias) {
		return e.transformWithin(tolerance, 0, goal)
	}
	// A part of the tolerance is kept for shifting all values against their mean error.
	for _, share := range [...]float64{1.0 / 64, 1.0 / 8} {
		reserve, shift := float64(tolerance*share), 0.0
		for range 3 {
			if !e.transformWithin(tolerance-reserve, shift, goal) {
				return false
			}
			sum := 0.0
			for at := range e.spans() {
				sum += tile.Compare(e.original(at), e.decoded(e.y, at), 0).Sum
			}
			if !slices.ContainsFunc(e.limits.budgets, func(b budget) bool { return b.term.kind == bias && math.Abs(sum) > b.allowed }) {
				return true
			}
			if shift -= sum / float64(e.field.Count); !(math.Abs(shift) <= reserve) {
				break
			}
		}
	}
	return true
}

// transformWithin sets e.y to values within tolerance, plus shift.
func (e *Encoder) transformWithin(tolerance, shift float64, goal pyramid.Goal) bool {
	tolerance, spread := shorten(tolerance), e.field.spread()
	middle := float64(e.field.Min/2) + float64(e.field.Max/2)
	if math.Abs(shorten(middle)-middle) < spread/64 {
		middle = shorten(middle)
	}
	e.scaling = scaling{Scale: tolerance, Offset: middle + shift, Low: e.limits.low, High: e.limits.high}
	inverse := tile.Map{Scale: 1 / tolerance, Offset: -middle / tolerance, Low: -mostTolerances, High: mostTolerances}
	if !(tolerance > 0 && spread <= mostTolerances*tolerance && finite(inverse.Scale) && finite(inverse.Offset) && finite(middle+shift)) {
		return false
	}
	e.findHoles()
	load := e.loadTiles(func(dst []float32, x []float64) { tile.Narrow(element.AsBytes(dst), x, element.Float32, inverse) })
	if e.chunk.Type == element.Float32 && len(e.holes.words) == 0 {
		load = func(first int, values []float32) {
			tile.Convert(element.AsBytes(values), element.View[float32](e.chunk.Data)[first:][:len(values)], element.Float32, inverse)
		}
	}
	e.transform(goal, load, storeScaled(e.y, e.chunk.Type, e.scaling))
	return true
}

// shorten rounds towards zero to a number that takes few bytes to store.
func shorten(x float64) float64 { return math.Float64frombits(math.Float64bits(x) >> 40 << 40) }

// transform quantizes what load gives, and has store write the result to e.y.
func (e *Encoder) transform(goal pyramid.Goal, load, store pyramid.Rows) {
	if e.pyramid.Effort = 1; e.options.Level == codecs.Max {
		e.pyramid.Effort = maxEffort
	}
	e.pyramid.Quantize(e.shape(), e.holes.all(e.n), goal, load, store)
	e.holes.fill(e.y, e.chunk.Type)
}

// loadTiles returns a loader of what convert makes of the block's values, which are NaN at holes.
func (e *Encoder) loadTiles(convert func(dst []float32, x []float64)) pyramid.Rows {
	return func(first int, values []float32) {
		for done := 0; done < len(values); done += tile.Size {
			at := span{start: first + done, n: min(tile.Size, len(values)-done)}
			convert(values[done:][:at.n], e.without(e.holes.blanks, at))
		}
	}
}

func storeScaled(data []byte, t element.Type, m scaling) pyramid.Rows {
	return func(first int, values []float32) { tile.Convert(data[first*t.Size():], values, t, m) }
}

func appendTransform(e *Encoder, dst []byte) []byte {
	m := e.scaling
	return e.pyramid.Append(appendNumbers(dst, m.Scale, m.Offset, m.Low, m.High))
}

func (d *decoder) transform(a codecs.Array, r *wire.Reader) error {
	var m scaling
	readNumbers(r, &m.Scale, &m.Offset, &m.Low, &m.High)
	return d.decodePyramid(a, r, storeScaled(a.Data, a.Type, m))
}

func (d *decoder) decodePyramid(a codecs.Array, r *wire.Reader, store pyramid.Rows) error {
	if !suitsTransform(shapeOf(a.Shape)) {
		r.Fail("a transform of too few values, or too many planes")
	}
	if r.Err() != nil {
		return r.Err()
	}
	return d.pyramid.Decode(shapeOf(a.Shape), d.holes.all(product(a.Shape)), r.Rest(), store)
}
