package block

import (
	"github.com/gridpress/gridpress/codecs/bytecoder"
	"github.com/gridpress/gridpress/codecs/dictionary"
	"github.com/gridpress/gridpress/codecs/element"
	"github.com/gridpress/gridpress/codecs/field"
	"github.com/gridpress/gridpress/codecs/floatbits"
	"github.com/gridpress/gridpress/codecs/ints"
	"github.com/gridpress/gridpress/codecs/lattice"
	"github.com/gridpress/gridpress/codecs/levels"
	"github.com/gridpress/gridpress/codecs/mask"
	"github.com/gridpress/gridpress/codecs/model"
	"github.com/gridpress/gridpress/codecs/wire"
)

// decoder decodes blocks whose elements are words of type W, which may be floats of type F.
type decoder[F lattice.Float, W element.Word] struct {
	turned     []W
	repeats    repeats
	runs       mask.Runs
	bitmaps    [maxSpecials]mask.Bitmap
	holes      []byte
	field      field.Field
	values     []int32
	steps      []float32
	axes       [4]int
	lattice    lattice.Decoder
	levels     levels.Coder
	dictionary dictionary.Coder
	floatBits  floatbits.Coder
	mask       mask.Coder
	model      model.Decoder
	planes     bytecoder.Planes[W]
}

func (d *decoder[F, W]) decode(a Array, src []byte) error {
	r, shape, words := wire.NewReader(src), stack(a.Shape), element.View[W](a.Data)
	method := r.Byte()
	if method != byTurning {
		return d.decodeRepeats(words, a.Type, shape, method, &r)
	}
	d.turned = element.Resize(d.turned, len(words))
	if err := d.decodeRepeats(d.turned, a.Type, turned(&shape), r.Byte(), &r); err != nil {
		return err
	}
	transpose(words, d.turned, len(words)/shape.Cols)
	return nil
}

func (d *decoder[F, W]) decodeRepeats(words []W, t element.Type, shape field.Field, method byte, r *wire.Reader) error {
	if method != byRepeats {
		return d.decodePlanes(words, t, &shape, method, r)
	}
	unique, err := d.repeats.read(r, shape.Planes)
	if err != nil {
		return err
	}
	shape.Planes, shape.Lag = unique, 0
	if err := d.decodePlanes(words[len(words)-shape.Len():], t, &shape, r.Byte(), r); err != nil {
		return err
	}
	d.repeats.restore(element.AsBytes(words), unique)
	return nil
}

// checkMethod returns an error unless the method can hold that type, once turning and repeats are dealt with.
func checkMethod(method byte, t element.Type) error {
	switch {
	case method > byTurning:
		return wire.Unsupported("unknown method %d", method)
	case method == byTurning, method == byRepeats, method == byNarrowing && t != element.Float64, (method == byLattice || method == byFloatBits) && !t.IsFloat():
		return wire.Damaged("method %d cannot hold %v here", method, t)
	}
	return nil
}

func (d *decoder[F, W]) decodePlanes(words []W, t element.Type, shape *field.Field, method byte, r *wire.Reader) error {
	if err := checkMethod(method, t); err != nil {
		return err
	}
	switch method {
	case byRaw:
		copy(element.AsBytes(words), r.Bytes(len(words)*t.Size()))
	case byConstant:
		ints.Fill(words, W(r.Word(t.Size())))
	case byBytes:
		return decodeBytes(&d.planes, words, r)
	case byNarrowing:
		return d.decodeNarrowed(words, shape, r.Rest())
	default:
		err := d.decodeField(words, t, shape, method, r)
		d.field.Values = nil
		return err
	}
	return r.Err()
}

// fieldParts is a field's payload, taken apart.
type fieldParts struct {
	shape    field.Field
	mapping  wire.Reader
	ranked   bool
	levels   wire.Reader
	masked   int
	specials [maxSpecials]uint64
	masks    [maxSpecials][]byte
	integers []byte
}

func readFieldParts(r *wire.Reader, t element.Type, shape *field.Field) (parts fieldParts, err error) {
	arrangement := r.Count(ranked | flattened | maxSpecials)
	if parts.shape = *shape; arrangement&flattened != 0 {
		parts.shape = flatten(*shape)
	}
	parts.mapping, parts.masked = wire.NewReader(r.Section()), arrangement&maxSpecials
	if parts.ranked = arrangement&ranked != 0; parts.ranked {
		parts.levels = wire.NewReader(r.Section())
	}
	for i := range parts.masked {
		parts.specials[i], parts.masks[i] = r.Word(t.Size()), r.Section()
	}
	parts.integers = r.Rest()
	return parts, r.Err()
}

func (d *decoder[F, W]) decodeField(words []W, t element.Type, shape *field.Field, method byte, r *wire.Reader) error {
	parts, err := readFieldParts(r, t, shape)
	if err != nil {
		return err
	}
	if d.field = parts.shape; t.Size() == 4 {
		d.field.Values = element.View[int32](element.AsBytes(words))
	} else {
		d.values = element.Resize(d.values, len(words))
		d.field.Values = d.values
	}
	if err := d.readMasks(&parts, method == byFloatBits || model.NeedsHoles(parts.integers)); err != nil {
		return err
	}
	if method == byLattice {
		if err := d.lattice.ReadLattices(&parts.mapping, len(words)); err != nil {
			return err
		}
		d.steps = setSteps(&d.field, d.lattice.Lattices, d.steps)
	}
	if parts.ranked {
		if err := d.levels.Read(&d.field, &parts.levels); err != nil {
			return err
		}
	}
	if err := d.model.Decode(&d.field, parts.integers); err != nil {
		return err
	}
	if parts.ranked {
		d.levels.Restore(&d.field)
	}
	if err := d.unmap(words, t, method, &parts.mapping); err != nil {
		return err
	}
	for i, special := range parts.specials[:parts.masked] {
		ints.Paint(words, d.bitmaps[i], W(special))
	}
	return nil
}

func (d *decoder[F, W]) readMasks(parts *fieldParts, needsHoles bool) (err error) {
	if parts.masked > 0 && needsHoles {
		d.holes = element.Resize(d.holes, d.field.Len())
		clear(d.holes)
		d.field.Holes = d.holes
	}
	for i, section := range parts.masks[:parts.masked] {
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

// unmap turns the field's integers into words.
func (d *decoder[F, W]) unmap(words []W, t element.Type, method byte, r *wire.Reader) error {
	integers := ints.Unsigned(d.field.Values)
	switch method {
	case byIntegers:
		offset, step := readIntegerMapping(r, t)
		ints.Narrow(words, integers, W(offset), W(step))
		return r.Err()
	case byLattice:
		return lattice.Rebuild[F, W](&d.lattice, element.View[F](element.AsBytes(words)), d.field.Values, r)
	case byDictionary:
		return dictionary.Look(&d.dictionary, words, d.field.Values, t, r)
	}
	if t == element.Float32 {
		return d.floatBits.Join(integers, d.field.Holes, mantissaBits(t), r)
	}
	lower := d.floatBits.ReadLowerHalves(r, len(words))
	if err := d.floatBits.Join(integers, d.field.Holes, mantissaBits(t), r); err != nil {
		return err
	}
	return floatbits.Double(element.View[uint64](element.AsBytes(words)), integers, lower, d.field.Holes)
}
