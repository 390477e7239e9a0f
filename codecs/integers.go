package codecs

import (
	"encoding/binary"
	"math"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/wire"
)

// mapIntegers counts integers from their least, in steps of their greatest common divisor. It returns that step, or 0
// where they span too many, and the place of a stray or -1.
func (e *encoder[F, W]) mapIntegers() (unit float64, stray int) {
	typical, _ := e.survey.commonest()
	origin, step := element.Order(typical, e.t), uint64(0)
	for _, word := range e.survey.ordinary() {
		if step = ints.GCD(distance(element.Order(word, e.t), origin), step); step == 1 {
			break
		}
	}
	step = max(step, 1)
	for step > 1 || e.t.Size() == 8 {
		if stray = e.divide(origin, step); stray < 0 {
			break
		}
		finer := ints.GCD(distance(element.Order(e.words[stray], e.t), origin), step)
		if finer == step {
			return 0, stray
		}
		step = finer
	}
	base := typical
	if step == 1 && e.t.Size() < 8 {
		if e.t.Size() < 4 {
			base = element.Unorder(W(0), e.t)
		}
		if ints.Widen(ints.Unsigned(e.values), e.words, base); e.field.Holes != nil {
			ints.SetHoles(ints.Unsigned(e.values), e.holes, uint32(typical-base))
		}
	}
	low, high := ints.Bounds(e.values)
	ints.Lower(e.values, low)
	if stray = e.farthest(int64(low), int64(high)); int64(high)-int64(low) > math.MaxInt32 {
		return 0, stray
	}
	e.top = high - low
	e.mapping = binary.AppendUvarint(wire.AppendWord(e.mapping, uint64(base+W(low)*W(step)), e.t.Size()), step)
	return float64(step), stray
}

func distance[W element.Word](a, b W) uint64 { return uint64(max(a, b) - min(a, b)) }

// divide counts each word's steps from origin. It returns the place of one that is off the steps or too far, or -1.
func (e *encoder[F, W]) divide(origin W, step uint64) int {
	flip, holes := element.Order(W(0), e.t), e.field.Holes
	for i, word := range e.words {
		if e.values[i] = 0; holes != nil && holes[i] != 0 {
			continue
		}
		length := distance(word^flip, origin)
		steps := length / step
		if steps*step != length || steps > math.MaxInt32 {
			return i
		}
		if e.values[i] = int32(steps); word^flip < origin {
			e.values[i] = -int32(steps)
		}
	}
	return -1
}

func readIntegerMapping(r *wire.Reader, t element.Type) (offset, step uint64) {
	return r.Word(t.Size()), r.Uvarint()
}
