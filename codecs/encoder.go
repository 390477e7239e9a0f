package codecs

import (
	"bytes"
	"math"

	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/codecs/internal/mapping/copies"
	"github.com/gridpress/gridpress/codecs/internal/mapping/dictionary"
	"github.com/gridpress/gridpress/codecs/internal/mapping/floatbits"
	"github.com/gridpress/gridpress/codecs/internal/mapping/lattice"
	"github.com/gridpress/gridpress/codecs/internal/mapping/levels"
	"github.com/gridpress/gridpress/codecs/internal/model"
	"github.com/gridpress/gridpress/codecs/internal/prediction/extrapolate"
	"github.com/gridpress/gridpress/codecs/internal/prediction/lorenzo"
	"github.com/gridpress/gridpress/internal/coding/mask"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/wire"
)

// encoder encodes blocks whose elements are words of type W, which may be floats of type F.
type encoder[F lattice.Float, W element.Word] struct {
	// These fields describe the block in work.
	options Options
	t       element.Type
	words   []W
	shape   field.Field // only its planes, rows, columns and lag are set

	// These fields describe the block's special values.
	survey survey[W]
	masked int                    // how many of the survey's specials are in runs and holes already
	runs   [maxSpecials]mask.Runs // where each special value is
	holes  []byte                 // nonzero at each point that has a special value

	outcome    outcome
	recurrence recurrence // of the block, while it is coded as it is
	sizeToBeat int        // the bytes that another method takes, or is sure to stay below

	// These fields hold the result of the last mapping.
	method  byte
	field   field.Field // the integers
	top     int32       // the greatest of them
	mapping []byte      // what the decoder needs to turn them back into words

	// These buffers and stages are kept, so that the next block allocates nothing.
	transposed  []W
	bitmap      mask.Bitmap
	union       mask.Runs
	halves      []W
	integerWork lorenzo.Work[uint32]
	wordRuns    runs[W]
	values      []int32
	steps       []float32
	axes        [4]int
	gridAxes    [4]int
	partAxes    [3]int
	literalAxes [2]int
	divisors    []int
	parts       []int
	part        []byte
	copies      copies.Coder[W]
	probe       copies.Coder[W] // for samples, while copies holds the literals in work
	extrapolate extrapolate.Encoder[F, W]
	narrow      []uint32
	section     []byte
	unfolding   unfolding[W]
	repeats     repeats
	uniqueLag   int // the Lag among the planes that do not repeat, which a decoder does not know
	lattice     lattice.Encoder[F, W]
	levels      levels.Coder
	dictionary  dictionary.Coder
	floatBits   floatbits.Encoder
	mask        mask.Coder
	model       model.Encoder
	bytePlanes  bytePlanes[W]
}

// append appends a block's payload. Each step below deals with one way to arrange the block, and passes it on:
// append unfolds or reshapes, appendParts splits, appendCopiedOrPlain takes out copies, and appendPlain transposes and
// drops repeated planes. appendPlanes then codes the values.
func (e *encoder[F, W]) append(dst []byte, a Array, o Options) []byte {
	if o.Model != "" || a.Type == element.Bytes || isConstant(a) {
		return e.appendPlain(dst, a, o)
	}
	start := len(dst)
	shape := stack(a.Shape)
	cols := e.findGrid(element.View[W](a.Data), &shape)
	if o.Level != Fast {
		if grid := e.findSphere(a, &shape, cols, o.Rows); grid != nil {
			return orRaw(e.appendUnfolded(dst, a, &shape, grid, o), start, a.Data)
		}
	}
	if cols > 0 {
		dst = wire.AppendCount(append(dst, byReshaping), cols)
		a.Shape = reshaped(&shape, cols, &e.gridAxes)
	}
	return orRaw(e.appendParts(dst, a, o), start, a.Data)
}

// orRaw replaces the payload from start on by the data itself, where that is no longer.
func orRaw(dst []byte, start int, data []byte) []byte {
	if len(dst)-start <= len(data) {
		return dst
	}
	dst = append(dst[:start], byRaw)
	return append(dst, data...)
}

// mayTryMethods reports whether the options leave the choice and the time to try the methods for unusual data.
func (e *encoder[F, W]) mayTryMethods() bool {
	return e.options.Level != Fast && e.options.Model == "" && e.options.Coder == ""
}

// outcome is what appendPlanes found at the default level, or zeros where appendPlain did not get that far. Level max
// decides by it too, so that it tries all that the default level does.
type outcome struct {
	size        int
	method      byte
	twins       int // as in a survey
	mostlyHoles bool
}

// outcomeOf returns the outcome of the block in work, which takes size bytes.
func (e *encoder[F, W]) outcomeOf(size int) outcome {
	holes := 0
	for _, runs := range e.runs[:e.masked] {
		holes += runs.Count()
	}
	return outcome{size, e.method, e.survey.twins, 2*holes > len(e.words)}
}

func (e *encoder[F, W]) appendPlain(dst []byte, a Array, o Options) []byte {
	e.outcome = outcome{}
	start := len(dst)
	size := a.Type.Size()
	if isConstant(a) {
		dst = append(dst, byConstant)
		return append(dst, a.Data[:size]...)
	}
	e.t = a.Type
	e.shape = stack(a.Shape)
	e.words = element.View[W](a.Data)
	e.options = o
	e.uniqueLag = 0
	if o.Model == "" && needsTransposing(e.words, e.t, &e.shape) {
		e.transposed = element.Resize(e.transposed, e.shape.Len())
		transpose(e.transposed, e.words, e.shape.Cols)
		e.words = e.transposed
		e.shape = transposed(&e.shape)
		dst = append(dst, byTransposing)
	}
	if e.repeats.find(element.AsBytes(e.words), e.shape.Planes) {
		dst = e.repeats.append(dst)
		e.words = element.View[W](e.repeats.unique)
		e.shape.Planes = len(e.words) / (e.shape.Rows * e.shape.Cols)
		e.uniqueLag = e.repeats.uniqueLag(e.shape.Lag)
		e.shape.Lag = 0
	}
	switch {
	case e.t == element.Float64 && e.narrowWords():
		dst = e.appendNarrowed(dst)
	case o.Level == Max:
		dst = e.appendSmallest(dst)
	default:
		dst = e.appendPlanes(dst)
	}
	e.words = nil // An idle encoder must not keep the caller's array alive.
	return orRaw(dst, start, a.Data)
}

// isConstant reports whether each value equals the one before it.
func isConstant(a Array) bool {
	size := a.Type.Size()
	return bytes.Equal(a.Data[size:], a.Data[:len(a.Data)-size])
}

// appendShortest tries each method that shows a sign of winning. smooth counts only where it is promising.
func (e *encoder[F, W]) appendShortest(dst []byte, smooth extrapolate.Estimate, promising bool) []byte {
	start := len(dst)
	runs := e.tryRuns()
	if runs.isSure() {
		return e.appendRunsThoroughly(dst, runs)
	}
	if runs.count > 0 {
		e.sizeToBeat = runs.size
	}
	if promising {
		e.sizeToBeat = min(e.sizeToBeat, mostExtrapolated(smooth, len(e.words)))
	}
	if e.t != element.Bytes {
		dst = e.appendAsField(dst)
	}
	if promising && (len(dst) == start || extrapolationMayBeat(smooth, len(e.words), len(dst)-start)) {
		middle := len(dst)
		dst = wire.Shorter(e.appendExtrapolated(dst, smooth.Orders), start, middle)
	}
	return e.appendBytesIfShorter(dst, start, runs)
}

// appendPlanes appends e.words, in which no plane repeats, by the best method.
func (e *encoder[F, W]) appendPlanes(dst []byte) []byte {
	start := len(dst)
	e.survey.take(e.words, e.t)
	e.masked = 0
	e.method = byRaw
	e.sizeToBeat = math.MaxInt
	smooth, promising := e.estimateExtrapolation()
	if promising && e.options.Level == Default && e.extrapolationIsSure(smooth) {
		dst = e.appendExtrapolated(dst, smooth.Orders)
	} else {
		dst = e.appendShortest(dst, smooth, promising)
	}
	if e.options.Level == Default {
		e.outcome = e.outcomeOf(len(dst) - start)
	}
	return dst
}
