package model

import (
	"math/bits"

	"github.com/gridpress/gridpress/codecs/internal/entropy/history"
	"github.com/gridpress/gridpress/codecs/internal/entropy/stripes"
	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/codecs/internal/prediction/lorenzo"
	"github.com/gridpress/gridpress/codecs/internal/prediction/predict"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/simd"
	"github.com/gridpress/gridpress/internal/wire"
)

// These are the predictors, as docs/format.md numbers them under "The integers". Those of level max are in max.go.
const (
	byLorenzo = 0
	byFitted  = 1
	byCentre  = 5
	byStacked = 6 // the fitted predictor in its stacked form
)

// StepBits is how wide a zig-zagged step between neighbours may be for the fitted predictor to see it.
const StepBits = 16

// Encoder keeps the buffers that encoding needs.
type Encoder struct {
	sinks
	fitted  predict.Encoder
	work    lorenzo.Work[uint32]
	coarse  field.Field // the field without the low bits that the fitted predictor cannot take
	widths  [stripes.Tile]byte
	lows    stripes.Writer
	holes   holeFlags
	stacked bool // the fitted predictor takes its stacked form
	byPlane bool // rANS takes its contexts from the plane before
}

// Append appends f, whose greatest value is top. It overwrites the values at holes. spent is how many bytes the block
// takes besides, which makes a few more for the sake of speed matter less.
func (e *Encoder) Append(dst []byte, f *field.Field, top int32, spent int, o Options) []byte {
	e.stacked = predict.SuitsStacks(f) && (o.Model == "fitted" || o.Level == Default)
	e.fillHoles(f, o)
	if o.Level == Max && o.Model == "" && o.Coder == "" {
		return appendMax(dst, f)
	}
	automatic := o.Model == "" && o.entropy().knowsRows()
	estimate := ChooseMode(&e.work, ints.Unsigned(f.Values), f, o)
	if o.Level == Fast && o.Coder == "" && estimate.isSpiky() {
		o.Level = Default // This level's coders charge a zero among large residuals less.
	}
	e.byPlane = o.entropy().knowsRows() && planeIsCloser(&e.work, f, estimate.Mode)
	e.adaptive.spent = spent
	switch {
	case o.Model == "fitted":
		drop := dropBits(f, top)
		return e.appendFitted(dst, f, drop, estimate.typical()>>drop, o)
	case !automatic:
		return e.appendLorenzo(dst, f, estimate, o)
	}
	return e.appendBest(dst, f, top, estimate, o)
}

// fillHoles gives each hole the value that the predictors expect of it, so that it costs nothing or little.
func (e *Encoder) fillHoles(f *field.Field, o Options) {
	switch {
	case f.Holes == nil:
	case e.stacked:
		predict.FillStackedHoles(f)
	case f.Planes*f.Rows == 1 && o.Model != "fitted":
		ints.FillHoles(ints.Unsigned(f.Values), f.Holes, 1)
	default:
		ints.FillHoles(ints.Unsigned(f.Values), f.Holes, f.Cols)
	}
}

// appendBest codes f by the predictor that usually wins, and then by each other one that looks about as good.
func (e *Encoder) appendBest(dst []byte, f *field.Field, top int32, lorenzo Estimate, o Options) []byte {
	start := len(dst)
	lorenzoSpread := lorenzo.Bits * f.Len()
	centred := centring{spread: hopeless, present: f.Len()}
	if o.Coder == "" {
		centred = chooseCentre(f, lorenzoSpread+lorenzoSpread/2)
	}
	if centred.isSure(lorenzoSpread) {
		return e.appendCentred(dst, f, centred)
	}
	tryLorenzo := true
	if suitsFitted(f) {
		drop := dropBits(f, top)
		dst = e.appendFitted(dst, f, drop, lorenzo.typical()>>drop, o)
		// Only the adaptive sink keeps residuals to compare with.
		// Lorenzo codes every hole, so it has no chance where most points are holes.
		hasChance := 3*centred.present > f.Len() && lorenzoSpread < centred.spread
		tryLorenzo = o.entropy() != byChoice || hasChance && e.isCloseCall(f, lorenzo.Mode, drop)
	}
	if tryLorenzo {
		middle := len(dst)
		dst = wire.Shorter(e.appendLorenzo(dst, f, lorenzo, o), start, middle)
	}
	if !centred.mayBeat(len(dst) - start) {
		return dst
	}
	middle := len(dst)
	dst = e.appendCentred(dst, f, centred)
	if (len(dst)-middle)*100 > (middle-start)*centredPercent {
		return dst[:middle]
	}
	return append(dst[:start], dst[middle:]...)
}

// centredPercent is how large a block may be without a predictor, beside one with it, for the sake of decoding faster.
const centredPercent = 104

// closeCall is how large, in percent of the fitted predictor's, Lorenzo's residuals may look and still be tried in
// full.
const closeCall = 101

// isCloseCall reports whether Lorenzo's residuals look about as small as those that the fitted predictor just made. The
// two are compared at the same points, since residuals differ far more from place to place than between predictors.
func (e *Encoder) isCloseCall(f *field.Field, mode lorenzo.Mode, drop int) bool {
	const longestRun, valuesPerRun, leastRuns, mostRuns = 8, 2048, 64, 384
	runs := min(max(f.Len()/valuesPerRun, leastRuns), mostRuns)
	run := min(longestRun, f.Cols)
	padded := e.adaptive.rice.Residuals()
	fitted, plain := 0, 0
	for k := range runs {
		row := ints.Spread(k, min(runs, f.Planes*f.Rows), 1, f.Planes*f.Rows) % (f.Planes * f.Rows)
		col := ints.Scatter(k, f.Cols-run+1)
		start := row*f.Cols + col
		cells := padded[predict.Cell(f, row, col):]
		for i, z := range e.work.Residuals(mode, ints.Unsigned(f.Values), start, start+run) {
			plain += ints.Log2(uint64(z))
			if f.Holes == nil || f.Holes[start+i] == 0 {
				fitted += ints.Log2(uint64(cells[i])) + drop<<8
			}
		}
	}
	return plain*100 <= fitted*closeCall
}

// suitsFitted reports whether f is large enough for the fitted predictor to pay for its weights and to decode fast.
func suitsFitted(f *field.Field) bool {
	const minRows, minCols, minPoints = 4, simd.Lanes / 2, 512
	return f.Rows >= minRows && f.Cols >= minCols && f.Len() >= minPoints
}

func (e *Encoder) appendLorenzo(dst []byte, f *field.Field, estimate Estimate, o Options) []byte {
	values := ints.Unsigned(f.Values)
	sink := e.sink(o)
	sink.Reset(history.Layout{
		Count: len(values), Row: f.Cols, Plane: f.Rows * f.Cols, Typical: estimate.typical(), ByPlane: e.byPlane,
	})
	for start := 0; start < len(values); start += lorenzo.Tile {
		e.work.Fill(sink.Next(min(lorenzo.Tile, len(values)-start)), estimate.Mode, values, start)
	}
	coderAt := len(dst) + 1
	dst = append(dst, byLorenzo, 0)
	dst = estimate.Append(dst)
	dst = sink.Append(dst)
	dst[coderAt] = byte(e.coderUsed(o))
	return dst
}

// dropBits returns how many low bits must go for the values, and nearly all their steps, to fit the fitted predictor.
func dropBits(f *field.Field, top int32) int {
	drop := max(0, bits.Len32(uint32(top))-predict.ValueBits)
	if top < 1<<StepBits || f.Len() <= f.Cols {
		return drop
	}
	const sample, rareShare = 256, 16
	var byLength [33]int
	count := min(f.Len()-f.Cols, sample)
	for k := range count {
		i := f.Cols + ints.Spread(k, count, 1, f.Len()-f.Cols)
		if i%f.Cols == 0 || i/f.Cols%f.Rows == 0 {
			continue
		}
		across := ints.Zigzag(uint32(f.Values[i] - f.Values[i-1]))
		down := ints.Zigzag(uint32(f.Values[i] - f.Values[i-f.Cols]))
		byLength[bits.Len32(across|down)]++
	}
	return max(drop, ints.HighestBin(byLength[:], count/rareShare)-StepBits)
}

func (e *Encoder) appendFitted(dst []byte, f *field.Field, drop int, typical uint32, o Options) []byte {
	coderAt := len(dst) + 1
	predictor := byte(byFitted)
	if e.stacked {
		predictor = byStacked
	}
	dst = append(dst, predictor, 0, byte(drop))
	if drop > 0 {
		dst = e.appendLows(dst, f, drop)
		f = &e.coarse
	}
	dst = e.fitted.Append(dst, f, e.sink(o), predict.Hints{Typical: typical, ByPlane: e.byPlane, Stacked: e.stacked})
	dst[coderAt] = byte(e.coderUsed(o))
	return dst
}

// appendLows appends the low bits of all but the holes, and fills e.coarse.
func (e *Encoder) appendLows(dst []byte, f *field.Field, drop int) []byte {
	buffer := element.Resize(e.coarse.Values, f.Len())
	e.coarse = *f
	e.coarse.Values = buffer
	e.lows.Reset(f.Len())
	ints.Fill(e.widths[:], byte(drop))
	for start, end := range stripes.Backward(f.Len()) {
		values := ints.Unsigned(f.Values[start:end])
		ints.ShiftDown(ints.Unsigned(buffer[start:end]), values, uint32(drop))
		e.lows.Prepend(values, e.widths[:], f.HolesFrom(start), 0)
	}
	return e.lows.Append(dst)
}
