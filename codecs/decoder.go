package codecs

import (
	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/codecs/internal/mapping/lattice"
	"github.com/gridpress/gridpress/internal/coding/bytecoder"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/wire"
)

// decoder decodes blocks whose elements are words of type W, which may be floats of type F.
type decoder[F lattice.Float, W element.Word] struct {
	turned  []W
	repeats repeats
	values  []int32 // narrowed words
	axes    [4]int
	fields  fieldDecoder[F, W]
	planes  bytecoder.Planes[W]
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
		return d.fields.decode(words, t, shape, method, r)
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
