package codecs

import (
	"slices"

	"github.com/gridpress/gridpress/codecs/internal/mapping/dictionary"
	"github.com/gridpress/gridpress/codecs/internal/mapping/levels"
	"github.com/gridpress/gridpress/internal/coding/loggrid"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/wire"
)

// appendMapped appends the words as numbers on a scale, or as ranks in a dictionary where that is shorter.
func (e *encoder[F, W]) appendMapped(dst []byte) []byte {
	start, s := len(dst), &e.survey
	if rungs := s.logGrid(); rungs > 0 {
		return e.appendOnLogGrid(dst, rungs)
	}
	method, unit := e.mapWords()
	if rungs := e.logGridOfStrays(method); rungs > 0 {
		return e.appendOnLogGrid(dst, rungs)
	}
	if method == byFloatBits && e.looksLikeCodes() {
		if e.mapDictionary(0) {
			return e.appendField(dst, byDictionary)
		}
		method, _ = e.mapWords()
	}
	if method != byRaw {
		dst = e.appendField(dst, method)
	}
	if s.mayBeFew() && (unit == 0 || e.top >= levels.MaxLevels && s.isSparse(unit)) {
		if e.tactics().ranksDominant {
			s.take(e.words, e.t)
			e.masked = 0
		}
		if middle := len(dst); e.mapDictionary(0) {
			dst = wire.Shorter(e.appendField(dst, byDictionary), start, middle)
		}
	}
	return dst
}

// looksLikeCodes reports whether a few values recur that use their last bit. As floats, each would pay for all its bits each time.
func (e *encoder[F, W]) looksLikeCodes() bool {
	s := &e.survey
	return !e.tactics().ranksDominant && 3*s.distinct < s.total && s.total >= 256 &&
		slices.ContainsFunc(s.ordinary(), func(word W) bool { return word&1 == 1 })
}

func (e *encoder[F, W]) appendOnLogGrid(dst []byte, rungs int) []byte {
	// Zero lies many rungs below its neighbours, so it is worth a mask even where it is rare.
	if word, _ := e.survey.commonest(); word == 0 && e.tactics().masksDominant {
		e.survey.addDominant(1)
	}
	e.mapDictionary(rungs) // on a grid it takes any words
	return e.appendField(dst, byDictionary)
}

// logGridOfStrays finds a log grid that the survey missed, because most values are the multiples of a step.
func (e *encoder[F, W]) logGridOfStrays(method byte) int {
	missed, strays := e.lattice.Missed()
	if method != byLattice || strays == 0 {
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

func (e *encoder[F, W]) mapDictionary(rungs int) (ok bool) {
	e.startField()
	e.mapping, ok = dictionary.Rank(&e.dictionary, e.mapping, e.values, e.words, e.field.Holes, e.t, rungs)
	if ok {
		_, e.top = ints.Bounds(e.values)
	}
	return ok
}
