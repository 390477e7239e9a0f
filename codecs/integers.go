package codecs

import (
	"encoding/binary"
	"math"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/wire"
)

// mapIntegers counts integers from their least, in steps of their greatest common divisor. It returns that step, or 0
// where they span too many steps, and the place of an outlier or -1.
func (e *encoder[F, W]) mapIntegers() (unit float64, outlier int) {
	typical, _ := e.survey.commonest()
	origin := element.Order(typical, e.t)
	step := e.sampleStep(origin)
	// The sample may suggest too wide a step. Each word that is off it makes the step finer.
	for step > 1 || e.t.Size() == 8 {
		outlier = e.divide(origin, step)
		if outlier < 0 {
			break
		}
		finer := ints.GCD(distance(element.Order(e.words[outlier], e.t), origin), step)
		if finer == step {
			return 0, outlier
		}
		step = finer
	}
	base := typical
	if step == 1 && e.t.Size() < 8 {
		base = e.widenIntegers(typical)
	}
	low, high := ints.Bounds(e.values)
	ints.Lower(e.values, low)
	outlier = e.farthest(int64(low), int64(high))
	if int64(high)-int64(low) > math.MaxInt32 {
		return 0, outlier
	}
	e.top = high - low
	e.mapping = wire.AppendWord(e.mapping, uint64(base+W(low)*W(step)), e.t.Size())
	e.mapping = binary.AppendUvarint(e.mapping, step)
	return float64(step), outlier
}

// sampleStep returns the greatest common divisor of the survey's distances from origin, and at least 1.
func (e *encoder[F, W]) sampleStep(origin W) uint64 {
	step := uint64(0)
	for _, word := range e.survey.ordinary() {
		step = ints.GCD(distance(element.Order(word, e.t), origin), step)
		if step == 1 {
			break
		}
	}
	return max(step, 1)
}

// widenIntegers fills e.values where the step is 1 and needs no division. It returns the word that they count from.
func (e *encoder[F, W]) widenIntegers(typical W) (base W) {
	base = typical
	if e.t.Size() < 4 {
		// Narrow differences would wrap, so narrow words count from the least value of their type.
		base = element.Unorder(W(0), e.t)
	}
	ints.Widen(ints.Unsigned(e.values), e.words, base)
	if e.field.Holes != nil {
		ints.SetHoles(ints.Unsigned(e.values), e.holes, uint32(typical-base))
	}
	return base
}

func distance[W element.Word](a, b W) uint64 { return uint64(max(a, b) - min(a, b)) }

// divide counts each word's steps from origin. It returns the place of one that is off the steps or too far, or -1.
func (e *encoder[F, W]) divide(origin W, step uint64) int {
	flip := element.Order(W(0), e.t)
	holes := e.field.Holes
	for i, word := range e.words {
		e.values[i] = 0
		if holes != nil && holes[i] != 0 {
			continue
		}
		length := distance(word^flip, origin)
		steps := length / step
		if steps*step != length || steps > math.MaxInt32 {
			return i
		}
		e.values[i] = int32(steps)
		if word^flip < origin {
			e.values[i] = -int32(steps)
		}
	}
	return -1
}

func readIntegerMapping(r *wire.Reader, t element.Type) (offset, step uint64) {
	return r.Word(t.Size()), r.Uvarint()
}
