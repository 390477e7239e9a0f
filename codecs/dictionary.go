package codecs

import (
	"slices"

	"github.com/gridpress/gridpress/codecs/internal/mapping/dictionary"
	"github.com/gridpress/gridpress/codecs/internal/mapping/levels"
	"github.com/gridpress/gridpress/codecs/internal/model"
	"github.com/gridpress/gridpress/internal/coding/loggrid"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/wire"
)

// noGrid stands for the steps in an octave where a dictionary's entries lie on no logarithmic grid.
const noGrid = 0

// appendFewFloats appends floats that have no lattice, but may have few distinct values. They have just been split
// into integers and raw bits. A dictionary usually wins by far, so it comes first, and the split is only estimated.
func (e *encoder[F, W]) appendFewFloats(dst []byte) []byte {
	start := len(dst)
	estimate := model.ChooseMode(&e.integerWork, ints.Unsigned(e.values), &e.field, e.options)
	// The estimate leaves out two bits a value for coding, which is more than a fitted predictor gains.
	splitAtLeast := len(e.mapping) + estimate.Bits*len(e.words)>>8/8
	if e.mapDictionary(noGrid) {
		dst = e.appendField(dst, byDictionary)
		if e.looksLikeCodes() || min(len(dst)-start, e.sizeToBeat) < splitAtLeast {
			return dst
		}
	}
	middle := len(dst)
	method, _ := e.mapWords()
	return wire.Shorter(e.appendField(dst, method), start, middle)
}

// dictionaryMayBeat reports whether a dictionary is worth trying after a mapping with that unit, which is 0 for none.
// Where the integers are few enough, tables of levels have closed their gaps already.
func (e *encoder[F, W]) dictionaryMayBeat(unit float64) bool {
	if !e.survey.mayBeFew() {
		return false
	}
	return unit == 0 || e.top >= levels.MaxLevels && e.survey.isSparse(unit)
}

// looksLikeCodes reports whether a few values recur that use their last bit. As floats, each would pay for all its bits
// each time.
func (e *encoder[F, W]) looksLikeCodes() bool {
	const minSample = 256
	s := &e.survey
	if s.total < minSample || 3*s.distinct >= s.total {
		return false
	}
	return slices.ContainsFunc(s.ordinary(), func(word W) bool { return word&1 == 1 })
}

func (e *encoder[F, W]) appendOnLogGrid(dst []byte, perOctave int) []byte {
	// Zero lies many grid steps below its neighbours, so it is worth a mask even where it is rare.
	word, _ := e.survey.commonest()
	if word == 0 && e.policy().masksDominant {
		e.survey.addDominant(1)
	}
	e.mapDictionary(perOctave) // On a grid, a dictionary never gives up.
	return e.appendField(dst, byDictionary)
}

// logGridOfOutliers finds a log grid that the survey missed, because most values are the multiples of a step.
func (e *encoder[F, W]) logGridOfOutliers(method byte) int {
	missed, outliers := e.lattice.Missed()
	if method != byLattice || outliers == 0 {
		return 0
	}
	var words [32]uint64
	count := min(len(words), len(missed))
	for i := range count {
		words[i] = uint64(e.words[missed[i*len(missed)/count]])
	}
	slices.Sort(words[:count])
	return loggrid.Detect(slices.Compact(words[:count]), e.t)
}

// mapDictionary fills e.field with ranks, and reports whether the distinct words were few enough.
func (e *encoder[F, W]) mapDictionary(perOctave int) (ok bool) {
	e.startField()
	e.mapping, ok = dictionary.Rank(&e.dictionary, e.mapping, e.values, e.words, e.field.Holes, e.t, perOctave)
	if ok {
		_, e.top = ints.Bounds(e.values)
	}
	return ok
}
