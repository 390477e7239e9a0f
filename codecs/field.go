package codecs

import (
	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/internal/coding/mask"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/wire"
)

// dominantPercent is the share of points from which the commonest value gets a mask, though it lies on the lattice.
const dominantPercent = 5

// appendAsField appends nothing where no method gives integers.
func (e *encoder[F, W]) appendAsField(dst []byte) []byte {
	const categories = 16
	start, s := len(dst), &e.survey
	if few := s.distinct <= categories; few || !e.tactics().masksDominant {
		// Whether a mask suits a few categories shows only by trying.
		if dst = e.appendMapped(dst); !e.tactics().masksDominant || !s.addDominant(dominantPercent) {
			return dst
		}
	}
	s.addDominant(dominantPercent)
	middle := len(dst)
	if dst = e.appendMapped(dst); len(dst) == middle {
		return dst
	}
	return wire.Shorter(dst, start, middle)
}

// mapWords fills e.field and e.mapping. It returns the method, or byRaw for none, and its unit if it has one.
// A rare fill value, which the survey missed, shows here; it is masked and the words are mapped again.
func (e *encoder[F, W]) mapWords() (method byte, unit float64) {
	for {
		e.startField()
		var stray int
		if e.t.IsFloat() {
			method = byLattice
			unit, stray = e.mapLattice()
		} else {
			method = byIntegers
			unit, stray = e.mapIntegers()
		}
		switch {
		case unit != 0:
		case !e.t.IsFloat():
			method = byRaw
		case e.survey.addDominant(2):
			continue
		default:
			method, stray = byFloatBits, e.mapFloatBits()
		}
		if stray < 0 || !e.survey.add(e.words[stray]) {
			return method, unit
		}
	}
}

// startField masks the specials, and makes room for the integers.
func (e *encoder[F, W]) startField() {
	if e.field = e.shape; isSeries(&e.shape) {
		e.field = flatten(e.shape)
	}
	e.values, e.mapping = element.Resize(e.values, len(e.words)), e.mapping[:0]
	for ; e.masked < len(e.survey.specials); e.masked++ {
		if e.masked == 0 {
			e.holes = element.Resize(e.holes, len(e.words))
			clear(e.holes)
		}
		e.runs[e.masked] = mask.Find(e.runs[e.masked], e.words, e.survey.specials[e.masked])
		e.bitmap = e.runs[e.masked].Bitmap(e.bitmap, len(e.words))
		ints.Paint(e.holes, e.bitmap, 1)
	}
	if e.field.Values = e.values; e.masked > 0 {
		e.field.Holes = e.holes
	}
}

// farthest returns the place of a value that lies so far outside the rest that it would cost them all bits, or -1.
func (e *encoder[F, W]) farthest(low, high int64) int {
	if high-low < 1<<20 {
		return -1
	}
	count := min(len(e.values), 256)
	least, greatest := high, low
	for i := range count {
		value := low + int64(uint32(e.values[ints.Spread(i, count, 1, len(e.values))]))
		least, greatest = min(least, value), max(greatest, value)
	}
	far := high
	if least-low > high-greatest {
		far = low
	}
	if max(least-low, high-greatest) < 4*(greatest-least+1) {
		return -1
	}
	for i, value := range ints.Unsigned(e.values) {
		if int64(value) == far-low {
			return i
		}
	}
	return -1
}

// The bits of a field's second byte. Below them is the number of masks.
const (
	flattened = 4 // each plane is a row
	ranked    = 8 // the integers are ranks in tables of levels
)

func (e *encoder[F, W]) appendField(dst []byte, method byte) []byte {
	start, arrangement := len(dst), byte(e.masked)
	if isSeries(&e.shape) {
		arrangement |= flattened
	}
	dst = wire.AppendSection(append(dst, method, arrangement), e.mapping)
	if method == byIntegers || method == byLattice {
		var isRanked bool
		if e.section, e.top, isRanked = e.levels.Rank(e.section[:0], &e.field, e.top, e.tactics().leastSpacing); isRanked {
			dst[start+1] |= ranked
			dst = wire.AppendSection(dst, e.section)
		}
	}
	for i, special := range e.survey.specials[:e.masked] {
		e.section = e.mask.Append(e.section[:0], e.runs[i], maskShape(&e.field), e.tactics().maskCoder)
		dst = wire.AppendSection(wire.AppendWord(dst, uint64(special), e.t.Size()), e.section)
	}
	return e.model.Append(dst, &e.field, e.top, e.options)
}

func maskShape(f *field.Field) mask.Shape {
	return mask.Shape{Planes: f.Planes, Rows: f.Rows, Cols: f.Cols}
}
