package families

import (
	"math"
	"slices"

	"github.com/gridpress/gridpress/codecs"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/wire"
	"github.com/gridpress/gridpress/lossy/internal/check"
	"github.com/gridpress/gridpress/lossy/internal/finite"
	"github.com/gridpress/gridpress/lossy/internal/pyramid"
	"github.com/gridpress/gridpress/lossy/internal/requirement"
	"github.com/gridpress/gridpress/lossy/internal/tile"
)

// transform is multilevel interpolation, which package pyramid does. Its step is twice the tolerance.
// With the goal Largest it spends all that the pointwise terms allow. With the goal Mean it serves where a mean term or
// the guard allows less.
type transform struct {
	goal    pyramid.Goal
	pyramid *pyramid.Encoder
	// scaling takes the pyramid's results to the block's values.
	scaling tile.Map
	// deadZone is how far from 0 a result is snapped to it, or 0.
	deadZone float32
}

const (
	// leastTransformed is the fewest values that can pay for the pyramid's side information.
	leastTransformed = 256
	// leastPlane is the fewest values that a plane counts for towards the size of a block, as its borders take memory.
	leastPlane = 32
	// mostTolerances is the widest range, in tolerances, over which float32 interpolates closely enough.
	mostTolerances = 1 << 18
	// interpolationError is what interpolating in float32 may add to an error, as a share of the range.
	interpolationError = 0x1p-23
	// plateauDepth is a little more than the tolerance, so that rounding in float32 keeps results on a plateau.
	plateauDepth = 1 + 0x1p-8
	// maxEffort is how many times the usual sample level max fits its predictors to.
	maxEffort = 16
	// The transform's mean error is so far under its tolerance that up to this many first steps may still pass.
	mostFirstSteps = 4
	// shiftRounds is how often the result is shifted against its bias, for each share of the tolerance kept for that.
	shiftRounds = 3
)

func (f *transform) Traits() Traits {
	traits := Traits{Name: "transform", Method: methodTransform, WidestOnly: true}
	if f.goal == pyramid.Mean {
		traits = Traits{Name: "mean-transform", Method: methodTransform}
	}
	if f.deadZone > 0 {
		traits.Method = methodDeadZoneTransform
	}
	return traits
}

func suitsTransform(s pyramid.Shape) bool {
	return s.Planes*s.Rows*s.Cols >= leastTransformed && s.Planes*leastPlane <= codecs.MaxValues
}

func (f *transform) Widest(b *Block) float64 {
	tolerance := b.uniformTolerance()
	if tolerance == 0 || !suitsTransform(b.Planes()) || f.goal == pyramid.Mean && !b.searchesStep() {
		return 0
	}
	if !b.isFloat() {
		return b.stepWithin(tolerance)
	}
	// Rounding the result to the type adds at most half an ULP to its error.
	return 2*tolerance - b.largestULP()
}

func (f *transform) Render(b *Block, s Setting, decoded []byte) bool {
	if f.goal == pyramid.Largest && s.Step > mostFirstSteps*b.FirstStep() {
		return false
	}
	tolerance := float64(s.Step/2*Margin) - float64(interpolationError*b.Field.Range())
	if b.Require.Has(requirement.Bias) {
		return f.renderUnbiased(b, tolerance, decoded)
	}
	return f.renderWithin(b, tolerance, 0, decoded)
}

// renderUnbiased keeps a part of the tolerance for shifting all values against their mean error.
func (f *transform) renderUnbiased(b *Block, tolerance float64, decoded []byte) bool {
	for _, share := range [...]float64{1.0 / 64, 1.0 / 8} {
		reserve := float64(tolerance * share)
		shift := 0.0
		for range shiftRounds {
			if !f.renderWithin(b, tolerance-reserve, shift, decoded) {
				return false
			}
			sum := 0.0
			for at := range b.Spans() {
				sum += tile.Compare(b.Original(at), b.Decoded(decoded, at), 0).Sum
			}
			overspent := func(budget Budget) bool { return budget.IsBias() && math.Abs(sum) > budget.Allowed }
			if !slices.ContainsFunc(b.Limits.Budgets, overspent) {
				return true
			}
			shift -= sum / float64(b.Field.Count)
			if !(math.Abs(shift) <= reserve) { // The sum may have overflowed.
				break
			}
		}
	}
	return true // The checker rejects the last result.
}

// renderWithin renders values that are within tolerance before shift is added to them.
func (f *transform) renderWithin(b *Block, tolerance, shift float64, decoded []byte) bool {
	tolerance = shorten(tolerance)
	middle := midpoint(b.Field.Min, b.Field.Max)
	if math.Abs(shorten(middle)-middle) < b.Field.Range()/64 {
		middle = shorten(middle)
	}
	low, high := b.clampsWithin(tolerance)
	depth := float32(shorten(plateauDepth + 4*interpolationError*b.Field.Range()/tolerance))
	f.deadZone = 0
	if b.isPlateau(b.Zero) && low < b.Zero && b.Zero < high {
		f.deadZone = depth
		middle = b.Zero
	}
	f.scaling = tile.Map{Scale: tolerance, Offset: middle + shift, Low: low, High: high}
	inverse := tile.Map{Scale: 1 / tolerance, Offset: -middle / tolerance, Low: -mostTolerances, High: mostTolerances}
	inReach := tolerance > 0 && b.Field.Range() <= mostTolerances*tolerance
	if !inReach || !finite.Is(inverse.Scale) || !finite.Is(inverse.Offset) || !finite.Is(f.scaling.Offset) {
		return false
	}
	load := b.loadScaled(inverse)
	if f.deadZone > 0 {
		load = openDeadZone(load, f.deadZone)
	}
	// The dead zone has moved both ends outwards.
	if b.isPlateau(low) {
		load = pushPastEnd(load, float32((low-middle)/tolerance)-f.deadZone, belowLow, depth)
	}
	if b.isPlateau(high) {
		load = pushPastEnd(load, float32((high-middle)/tolerance)+f.deadZone, aboveHigh, depth)
	}
	store := closeDeadZone(storeScaled(decoded, b.Chunk.Type, f.scaling), f.deadZone)
	b.runPyramid(f.pyramid, f.goal, load, store)
	b.holes.fill(decoded, b.Chunk.Type)
	return true
}

// clampsWithin returns the range to which results are clamped. A plateau that lies within the tolerance of an end
// becomes that end, as zero does for rain that has a few values of -1e-20.
func (b *Block) clampsWithin(tolerance float64) (low, high float64) {
	low, high = b.Limits.low, b.Limits.high
	if b.zeroIsInnerPlateau() && b.Zero-b.Field.Min <= tolerance {
		low = max(low, b.Zero)
	} else if b.zeroIsInnerPlateau() && b.Field.Max-b.Zero <= tolerance {
		high = min(high, b.Zero)
	}
	return low, high
}

// shorten rounds towards zero to a number that takes few bytes to store.
func shorten(x float64) float64 {
	const droppedBits = 40
	return math.Float64frombits(math.Float64bits(x) >> droppedBits << droppedBits)
}

// runPyramid quantizes what load gives, and passes the result to store. It leaves the holes for the caller to fill.
func (b *Block) runPyramid(e *pyramid.Encoder, goal pyramid.Goal, load, store pyramid.Rows) {
	e.Effort = 1
	if b.Options.Level == codecs.Max {
		e.Effort = maxEffort
	}
	e.Quantize(b.Planes(), b.findHoles().all(b.Len), goal, load, store)
}

// loadTiles returns a function that loads what convert makes of the block's values, which are NaN at holes.
func (b *Block) loadTiles(convert func(dst []float32, x []float64)) pyramid.Rows {
	blanks := b.findHoles().blanks
	return func(first int, values []float32) {
		for done := 0; done < len(values); done += tile.Size {
			at := check.Span{Start: first + done, Len: min(tile.Size, len(values)-done)}
			convert(values[done:][:at.Len], b.without(blanks, at))
		}
	}
}

func (b *Block) loadScaled(m tile.Map) pyramid.Rows {
	if b.Chunk.Type == element.Float32 && len(b.findHoles().words) == 0 {
		// The commonest case needs no detour through float64 tiles.
		original := element.View[float32](b.Chunk.Data)
		return func(first int, values []float32) {
			tile.Convert(element.AsBytes(values), original[first:][:len(values)], element.Float32, m)
		}
	}
	return b.loadTiles(func(dst []float32, x []float64) { tile.Narrow(element.AsBytes(dst), x, element.Float32, m) })
}

func storeScaled(data []byte, t element.Type, m tile.Map) pyramid.Rows {
	return func(first int, values []float32) { tile.Convert(data[first*t.Size():], values, t, m) }
}

func (f *transform) appendBase(dst []byte, _ *Block) []byte {
	if f.deadZone > 0 {
		dst = appendNumbers(dst, float64(f.deadZone))
	}
	m := f.scaling
	return f.pyramid.Append(appendNumbers(dst, m.Scale, m.Offset, m.Low, m.High))
}

func (d *decoder) transform(a codecs.Array, r *wire.Reader) error { return d.scaledPyramid(a, r, 0) }

func (d *decoder) deadZoneTransform(a codecs.Array, r *wire.Reader) error {
	var width float64
	readNumbers(r, &width)
	return d.scaledPyramid(a, r, float32(width))
}

func (d *decoder) scaledPyramid(a codecs.Array, r *wire.Reader, deadZone float32) error {
	var m tile.Map
	readNumbers(r, &m.Scale, &m.Offset, &m.Low, &m.High)
	return d.decodePyramid(a, r, closeDeadZone(storeScaled(a.Data, a.Type, m), deadZone))
}

func (d *decoder) decodePyramid(a codecs.Array, r *wire.Reader, store pyramid.Rows) error {
	shape := planesOf(a.Shape)
	if !suitsTransform(shape) {
		r.Fail("a transform of too few values, or too many planes")
	}
	if r.Err() != nil {
		return r.Err()
	}
	return d.pyramid.Decode(shape, d.holes.all(check.Len(a.Shape)), r.Rest(), store)
}
