package search

import (
	"math"

	"github.com/gridpress/gridpress/lossy/internal/check"
	"github.com/gridpress/gridpress/lossy/internal/finite"
	"github.com/gridpress/gridpress/lossy/internal/tile"
)

const (
	// A family gives up where more than one point in repairShare would go to the repair layer.
	repairShare = 8
	// mostRefinements is how often the step is halved for a point that breaks a term, before it is kept as it is.
	mostRefinements = 12
)

// repairAndCheck mends the points of the last trial that break a pointwise rule, sums up the errors of each level, and
// reports whether every rule then holds.
func (e *Encoder) repairAndCheck() bool {
	b, decoded := &e.block, e.last.decoded
	guarded := b.Guarded()
	// Without a method of its own, a family's mended points go to the exact coder like all the others.
	hasRepairLayer := e.last.Family.Traits().Method != 0
	faults := 0
	count := func(check.Fault) { faults++ }
	mend := func(f check.Fault) {
		faults++
		if hasRepairLayer || f.Clause == nil || !e.refine(f) {
			e.repairs.Keep(b, decoded, f.Index)
		}
	}
	for at := range b.Spans() {
		level := &b.Levels[at.Level]
		if guarded && level.HasFewValues() {
			// Only a level that stays as it is keeps all its values, whatever other chunks hold.
			for index := at.Start; index < at.Start+at.Len; index++ {
				e.repairs.Keep(b, decoded, index)
			}
		}
		x := b.Original(at)
		y := b.Decoded(decoded, at)
		errors := b.Compare(&b.Judge, at, x, y, decoded, mend)
		if faults > 0 {
			faults = 0
			y = b.Decoded(decoded, at)
			errors = b.Compare(&b.Judge, at, x, y, decoded, count)
		}
		if !hasRepairLayer {
			e.repairs.Reset()
		}
		if faults > 0 || e.repairs.Len() > b.Len/repairShare {
			return false
		}
		level.Errors.Merge(errors)
		if guarded {
			level.CountDecoded(x, y)
		}
	}
	return true
}

// refine gives a point a value that holds there and that other points will share, so that it is cheap to store.
// That is the limit which the point passed, or the nearest value on a finer grid. It reports whether it found one.
func (e *Encoder) refine(f check.Fault) bool {
	t := f.Clause[0]
	passedLimit := t.Kind.NamesValue() && math.Abs(t.Value-f.Original) <= math.Abs(f.Decoded-f.Original)
	if passedLimit && e.storeIfAccepted(f, t.Value) {
		return true
	}
	step := e.last.Step
	for range mostRefinements {
		step /= 2
		if e.storeIfAccepted(f, math.RoundToEven(f.Original/step)*step) {
			return true
		}
	}
	return false
}

// storeIfAccepted gives a point the candidate value, if every term holds once that is rounded to the block's type.
func (e *Encoder) storeIfAccepted(f check.Fault, candidate float64) bool {
	b := &e.block
	var buffer [8]byte
	stored := buffer[:b.Chunk.Type.Size()]
	y := [1]float64{candidate}
	tile.Narrow(stored, y[:], b.Chunk.Type, tile.Identity)
	tile.Widen(y[:], stored, b.Chunk.Type)
	if !finite.Is(y[0]) || !b.Judge.Accepts(f.Original, y[0]) {
		return false
	}
	copy(b.Bytes(e.last.decoded, check.Point(f.Index)), stored)
	return true
}
