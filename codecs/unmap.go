package codecs

import (
	"math"

	"github.com/gridpress/gridpress/codecs/internal/entropy/stripes"
	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/codecs/internal/mapping/dictionary"
	"github.com/gridpress/gridpress/codecs/internal/mapping/floatbits"
	"github.com/gridpress/gridpress/codecs/internal/mapping/lattice"
	"github.com/gridpress/gridpress/codecs/internal/mapping/levels"
	"github.com/gridpress/gridpress/codecs/internal/model"
	"github.com/gridpress/gridpress/internal/coding/mask"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/wire"
)

// fieldDecoder decodes the methods that have a field of integers. It turns those into words a piece at a time, as soon as
// the model has settled them.
type fieldDecoder[F lattice.Float, W element.Word] struct {
	fieldParts
	method byte
	words  []W
	field  field.Field
	done   int // words
	settle func(n int)

	offset, step W   // of integers
	table        []W // each integer's word, where the mapping is a table
	composed     []W
	lattice      lattice.Decoder[F, W]
	levels       levels.Coder
	dictionary   dictionary.Coder
	floatBits    floatbits.Decoder

	runs    mask.Runs
	bitmaps [maxSpecials]mask.Bitmap
	holes   []byte
	mask    mask.Coder
	values  []int32
	steps   []float32
	model   model.Decoder
}

func (d *fieldDecoder[F, W]) decode(words []W, t element.Type, shape *field.Field, method byte, r *wire.Reader) (err error) {
	defer func() { d.words, d.field.Values, d.fieldParts = nil, nil, fieldParts{} }()
	if d.fieldParts, err = readFieldParts(r, t, shape); err != nil {
		return err
	}
	if d.settle == nil {
		d.settle = d.unmapFirst
	}
	d.method, d.words, d.done, d.field = method, words, 0, d.shape
	if d.field.Settled = d.settle; t.Size() == 4 {
		d.field.Values = element.View[int32](element.AsBytes(words))
	} else {
		d.values = element.Resize(d.values, len(words))
		d.field.Values = d.values
	}
	if err := d.readMasks(); err != nil {
		return err
	}
	if err := d.readMapping(t); err != nil {
		return err
	}
	if err := d.readLevels(); err != nil {
		return err
	}
	if err := d.model.Decode(&d.field, d.integers); err != nil {
		return err
	}
	switch d.unmapFirst(len(words)); method {
	case byLattice:
		return d.lattice.Patch(words, &d.mapping)
	case byFloatBits:
		return d.floatBits.Finish()
	}
	return nil
}

func (d *fieldDecoder[F, W]) readMasks() (err error) {
	needsHoles := d.masked > 0 && (d.method == byFloatBits || model.NeedsHoles(d.integers))
	if needsHoles {
		d.holes = element.Resize(d.holes, d.field.Len())
		clear(d.holes)
		d.field.Holes = d.holes
	}
	for i, section := range d.masks[:d.masked] {
		r := wire.NewReader(section)
		if d.runs, err = d.mask.Decode(d.runs, &r, maskShape(&d.field)); err != nil {
			return err
		}
		if d.bitmaps[i] = d.runs.Bitmap(d.bitmaps[i], d.field.Len()); needsHoles {
			ints.Paint(d.holes, d.bitmaps[i], 1)
		}
	}
	return nil
}

func (d *fieldDecoder[F, W]) readMapping(t element.Type) (err error) {
	r := &d.mapping
	switch d.table = nil; d.method {
	case byIntegers:
		offset, step := readIntegerMapping(r, t)
		d.offset, d.step = W(offset), W(step)
		return r.Err()
	case byLattice:
		if err = d.lattice.Read(r, len(d.words)); err == nil {
			d.table, d.steps = d.lattice.Table, setSteps(&d.field, d.lattice.Lattices, d.steps)
		}
		return err
	case byDictionary:
		d.table, err = dictionary.Read[W](&d.dictionary, len(d.words), t, r)
		return err
	}
	return d.floatBits.Read(r, len(d.words), mantissaBits(t), t == element.Float64)
}

// readLevels makes one table of two, where the levels and the mapping are each one.
func (d *fieldDecoder[F, W]) readLevels() error {
	if !d.ranked {
		return nil
	}
	if err := d.levels.Read(&d.field, &d.fieldParts.levels); err != nil {
		return err
	}
	if levels := d.levels.Only(); len(d.table) > 0 && levels != nil {
		d.composed = element.Resize(d.composed, len(levels))
		ints.LookUp(d.composed, d.table, levels)
		d.table, d.ranked = d.composed, false
	}
	return nil
}

// piece is how many words are made at once: they stay in the first-level cache, and floatbits takes no more.
const piece = stripes.Tile

// unmapFirst makes those of the first n words that fill whole words of a bitmap, or else all.
func (d *fieldDecoder[F, W]) unmapFirst(n int) {
	if n < len(d.words) {
		n &^= 63
	}
	for ; d.done < n; d.done = min(d.done+piece, n) {
		d.unmap(d.done, min(d.done+piece, n))
	}
}

func (d *fieldDecoder[F, W]) unmap(start, end int) {
	words, values := d.words[start:end], d.field.Values[start:end]
	if d.ranked {
		d.levels.Restore(values, start)
	}
	switch {
	case len(d.table) > 0:
		ints.LookUp(words, d.table, values)
	case d.method == byIntegers:
		ints.Narrow(words, ints.Unsigned(values), d.offset, d.step)
	case d.method == byLattice:
		d.lattice.Rebuild(words, values, start)
	default:
		holes := d.field.HolesFrom(start)
		if d.floatBits.Join(ints.Unsigned(values), holes); uint64(^W(0)) > math.MaxUint32 {
			d.floatBits.Double(element.View[uint64](element.AsBytes(words)), ints.Unsigned(values), holes)
		}
	}
	for i, special := range d.specials[:d.masked] {
		ints.Paint(words, d.bitmaps[i][start/64:], W(special))
	}
}
