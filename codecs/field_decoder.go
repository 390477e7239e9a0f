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

// fieldDecoder decodes the methods that have a field of integers. It turns those into words a piece at a time, as soon
// as the model has settled them and while they are still in cache.
type fieldDecoder[F lattice.Float, W element.Word] struct {
	fieldParts
	method byte
	words  []W
	field  field.Field
	use    func(values []int32, start int) // unmapPieces, kept because making a method value allocates

	offset, step W   // the mapping of method integers
	table        []W // each integer's word, where the mapping is a table
	composed     []W // a table of levels and the mapping's table in one
	lattice      lattice.Decoder[F, W]
	levels       levels.Coder
	dictionary   dictionary.Coder
	floatBits    floatbits.Decoder

	bitmaps [maxSpecials]mask.Bitmap
	holes   []byte
	mask    mask.Coder
	values  []int32
	steps   []float32
	model   model.Decoder
}

// release lets go of the caller's memory, which an idle decoder must not keep alive.
func (d *fieldDecoder[F, W]) release() {
	d.words = nil
	d.field.Values = nil
	d.fieldParts = fieldParts{}
}

func (d *fieldDecoder[F, W]) decode(words []W, t element.Type, shape *field.Field, method byte, r *wire.Reader) error {
	defer d.release()
	var err error
	d.fieldParts, err = readFieldParts(r, t, shape)
	if err != nil {
		return err
	}
	if d.use == nil {
		d.use = d.unmapPieces
	}
	d.method = method
	d.words = words
	d.field = d.shape
	d.field.Use = d.use
	if t.Size() == 4 {
		// The integers have the words' size, so they can be turned into words in place.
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
	switch method {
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
		d.bitmaps[i], err = d.mask.DecodeBitmap(d.bitmaps[i], &r, maskShape(&d.field))
		if err != nil {
			return err
		}
		if needsHoles {
			ints.Paint(d.holes, d.bitmaps[i], 1)
		}
	}
	return nil
}

func (d *fieldDecoder[F, W]) readMapping(t element.Type) (err error) {
	r := &d.mapping
	d.table = nil
	switch d.method {
	case byIntegers:
		offset, step := readIntegerMapping(r, t)
		d.offset, d.step = W(offset), W(step)
		return r.Err()
	case byLattice:
		err = d.lattice.Read(r, len(d.words))
		if err == nil {
			d.table = d.lattice.Table
			d.steps = setSteps(&d.field, d.lattice.Lattices, d.steps)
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
	levels := d.levels.Only()
	if len(d.table) > 0 && levels != nil {
		d.composed = element.Resize(d.composed, len(levels))
		ints.LookUp(d.composed, d.table, levels)
		d.table, d.ranked = d.composed, false
	}
	return nil
}

// piece is how many words are made at once: they stay in the first-level cache, and floatbits takes no more.
const piece = stripes.Tile

// unmapPieces finishes the words from start on, whose integers are given.
func (d *fieldDecoder[F, W]) unmapPieces(values []int32, start int) {
	for len(values) > 0 {
		n := min(len(values), piece)
		words := d.words[start:][:n]
		if !d.field.AllHoles(start, n) {
			d.unmap(words, values[:n], start)
		}
		for i, special := range d.specials[:d.masked] {
			ints.Paint(words, d.bitmaps[i][start/field.PieceUnit:], W(special))
		}
		values = values[n:]
		start += n
	}
}

func (d *fieldDecoder[F, W]) unmap(words []W, values []int32, start int) {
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
	case uint64(^W(0)) == math.MaxUint32:
		d.floatBits.Join(element.View[uint32](element.AsBytes(words)), values, d.field.HolesFrom(start))
	default:
		upper := ints.Unsigned(values)
		holes := d.field.HolesFrom(start)
		d.floatBits.Join(upper, values, holes)
		d.floatBits.Double(element.View[uint64](element.AsBytes(words)), upper, holes)
	}
}
