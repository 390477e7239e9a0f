package codecs

import (
	"slices"

	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/internal/coding/mask"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/wire"
)

const (
	// dominantPercent is the share of points from which the commonest value gets a mask, though it is on the lattice.
	dominantPercent = 5
	// dominantFloatPercent is that share for floats without a lattice, where each repeat would cost its raw bits.
	dominantFloatPercent = 2
	// maxCategories is the most distinct values that count as classes and not as a quantity.
	maxCategories = 16
)

// appendAsField appends the words as masks and a field of integers. It appends nothing where no mapping gives integers,
// or where the field is sure to take more than e.sizeToBeat.
func (e *encoder[F, W]) appendAsField(dst []byte) []byte {
	if !e.policy().masksDominant {
		return e.appendMapped(dst)
	}
	start := len(dst)
	// Whether a mask suits a few categories shows only by trying with it and without.
	if e.survey.distinct <= maxCategories {
		dst = e.appendMapped(dst)
		if !e.survey.addDominant(dominantPercent) {
			return dst
		}
	}
	e.survey.addDominant(dominantPercent)
	middle := len(dst)
	return wire.Shorter(e.appendMapped(dst), start, middle)
}

// appendMapped appends the words as numbers on a scale, or as ranks in a dictionary where that is shorter.
func (e *encoder[F, W]) appendMapped(dst []byte) []byte {
	start := len(dst)
	perOctave := e.survey.logGrid()
	if perOctave > 0 {
		return e.appendOnLogGrid(dst, perOctave)
	}
	method, unit := e.mapWords()
	perOctave = e.logGridOfOutliers(method)
	if perOctave > 0 {
		return e.appendOnLogGrid(dst, perOctave)
	}
	if method == byFloatBits && !e.policy().ranksDominant && e.survey.mayBeFew() {
		return e.appendFewFloats(dst)
	}
	if method != byRaw {
		dst = e.appendField(dst, method)
	}
	if !e.dictionaryMayBeat(unit) {
		return dst
	}
	if e.policy().ranksDominant {
		e.survey.take(e.words, e.t)
		e.masked = 0
	}
	if !e.mapDictionary(noGrid) {
		return dst
	}
	middle := len(dst)
	dst = e.appendField(dst, byDictionary)
	return wire.Shorter(dst, start, middle)
}

// mapWords fills e.field and e.mapping. It returns the method, or byRaw for none, and its unit if it has one.
// A rare fill value, which the survey missed, shows here; it is masked and the words are mapped again.
func (e *encoder[F, W]) mapWords() (method byte, unit float64) {
	for {
		e.startField()
		var outlier int
		if e.t.IsFloat() {
			method = byLattice
			unit, outlier = e.mapLattice()
		} else {
			method = byIntegers
			unit, outlier = e.mapIntegers()
		}
		switch {
		case unit != 0:
			// The mapping holds.
		case !e.t.IsFloat():
			method = byRaw
		case e.survey.addDominant(dominantFloatPercent):
			continue
		default:
			method = byFloatBits
			outlier = e.mapFloatBits()
		}
		if outlier < 0 || !e.survey.add(e.words[outlier]) {
			return method, unit
		}
	}
}

// startField masks the specials, and makes room for the integers.
func (e *encoder[F, W]) startField() {
	e.field = e.shape
	// The predictors of this level store how far they look back.
	if e.uniqueLag > 0 && e.options.Level == Default {
		e.field.Lag = e.uniqueLag
	}
	if isSeries(&e.shape) {
		e.field = flatten(e.shape)
	}
	e.values = element.Resize(e.values, len(e.words))
	e.mapping = e.mapping[:0]
	for ; e.masked < len(e.survey.specials); e.masked++ {
		if e.masked == 0 {
			e.holes = element.Resize(e.holes, len(e.words))
			clear(e.holes)
		}
		e.runs[e.masked] = mask.Find(e.runs[e.masked], e.words, e.survey.specials[e.masked])
		e.bitmap = e.runs[e.masked].Bitmap(e.bitmap, len(e.words))
		ints.Paint(e.holes, e.bitmap, 1)
	}
	e.field.Values = e.values
	if e.masked > 0 {
		e.field.Holes = e.holes
	}
}

// farthest returns the place of a value that lies so far outside the rest that it would cost them all bits, or -1.
// The integers ran from low to high before they were lowered to start at 0.
func (e *encoder[F, W]) farthest(low, high int64) int {
	const (
		harmlessRange = 1 << 20 // the fitted predictor takes this range whole
		sample        = 256
		farFactor     = 4 // an outlier lies this many times the sample's range outside it
	)
	if high-low < harmlessRange {
		return -1
	}
	count := min(len(e.values), sample)
	least, greatest := high, low
	for i := range count {
		value := low + int64(uint32(e.values[ints.Spread(i, count, 1, len(e.values))]))
		least = min(least, value)
		greatest = max(greatest, value)
	}
	below, above := least-low, high-greatest
	if max(below, above) < farFactor*(greatest-least+1) {
		return -1
	}
	far := high
	if below > above {
		far = low
	}
	return slices.Index(ints.Unsigned(e.values), uint32(far-low))
}

// These are the flags in a field's first byte. Below them is the number of masks (docs/format.md, "Fields").
const (
	flattened = 4 // each plane is a row
	ranked    = 8 // the integers are ranks in tables of levels
)

// appendField appends the result of the last mapping, which was by that method. It gives up, and appends nothing, where
// the mapping and the masks alone take more than e.sizeToBeat.
func (e *encoder[F, W]) appendField(dst []byte, method byte) []byte {
	start := len(dst)
	e.method = method
	arrangement := byte(e.masked)
	if isSeries(&e.shape) {
		arrangement |= flattened
	}
	isRanked := false
	if method == byIntegers || method == byLattice {
		e.section, e.top, isRanked = e.levels.Rank(e.section[:0], &e.field, e.top, e.policy().leastSpacing)
	}
	if isRanked {
		arrangement |= ranked
	}
	dst = append(dst, method, arrangement)
	dst = wire.AppendSection(dst, e.mapping)
	if isRanked {
		dst = wire.AppendSection(dst, e.section)
	}
	dst = e.appendMasks(dst)
	if len(dst)-start > e.sizeToBeat {
		return dst[:start]
	}
	return e.model.Append(dst, &e.field, e.top, len(dst)-start, e.options)
}

func (e *encoder[F, W]) appendMasks(dst []byte) []byte {
	shape := maskShape(&e.field)
	coder := e.policy().maskCoder
	for i, special := range e.survey.specials[:e.masked] {
		e.section = e.mask.AppendShortest(e.section[:0], e.runs[i], shape, coder)
		// The next mask is painted over this one, which may so take in its points where that leaves far fewer edges.
		if i+1 < e.masked && len(e.section)*8 > len(e.runs[i]) {
			e.union = mask.Union(e.union, e.runs[i], e.runs[i+1])
			if len(e.union) < len(e.runs[i])*3/4 {
				middle := len(e.section)
				e.section = wire.Shorter(e.mask.AppendShortest(e.section, e.union, shape, coder), 0, middle)
			}
		}
		dst = wire.AppendWord(dst, uint64(special), e.t.Size())
		dst = wire.AppendSection(dst, e.section)
	}
	return dst
}

func maskShape(f *field.Field) mask.Shape {
	return mask.Shape{Planes: f.Planes, Rows: f.Rows, Cols: f.Cols}
}
