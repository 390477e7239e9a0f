package codecs

import (
	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/codecs/internal/mapping/copies"
	"github.com/gridpress/gridpress/codecs/internal/mapping/lattice"
	"github.com/gridpress/gridpress/codecs/internal/prediction/extrapolate"
	"github.com/gridpress/gridpress/internal/coding/bytecoder"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/wire"
)

// decoder decodes blocks whose elements are words of type W, which may be floats of type F.
type decoder[F lattice.Float, W element.Word] struct {
	transposed  []W
	unfolding   unfolding[W]
	repeats     repeats
	runs        runs[W]
	narrow      []uint32 // the float32 words of a narrowed block
	literals    []W
	axes        [4]int
	gridAxes    [4]int
	partAxes    [3]int
	literalAxes [2]int
	copies      copies.Coder[W]
	extrapolate extrapolate.Decoder[F, W]
	fields      fieldDecoder[F, W]
	planes      bytecoder.Planes[W]
}

// decode undoes the steps of encoder.append, from the outermost in.
func (d *decoder[F, W]) decode(a Array, src []byte) (err error) {
	if isUnfolded(src) {
		return d.decodeUnfolded(a, src)
	}
	a.Shape, src, err = readReshaped(a.Shape, src, &d.gridAxes)
	if err != nil {
		return err
	}
	return d.decodeParts(a, src)
}

func (d *decoder[F, W]) decodePlain(a Array, src []byte) error {
	r := wire.NewReader(src)
	shape := stack(a.Shape)
	words := element.View[W](a.Data)
	method := r.Byte()
	if method != byTransposing {
		return d.decodeRepeats(words, a.Type, shape, method, &r)
	}
	d.transposed = element.Resize(d.transposed, len(words))
	if err := d.decodeRepeats(d.transposed, a.Type, transposed(&shape), r.Byte(), &r); err != nil {
		return err
	}
	transpose(words, d.transposed, len(words)/shape.Cols)
	return nil
}

// decodeRepeats decodes a payload that may start with references to repeated planes.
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

// checkMethod returns an error unless the method can hold that type, once the block's arrangement is dealt with.
func checkMethod(method byte, t element.Type) error {
	var fits bool
	switch method {
	case byRaw, byConstant, byBytes, byIntegers, byDictionary, byRuns:
		fits = true
	case byLattice, byFloatBits:
		fits = t.IsFloat()
	case byNarrowing:
		fits = t == element.Float64
	case byExtrapolation:
		fits = canExtrapolate(t)
	case byTransposing, byRepeats, byInterpolation, byReshaping, byUnfolding, bySplitting, byCopies:
		fits = false
	default:
		return wire.Unsupported("unknown method %d", method)
	}
	if !fits {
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
	case byRuns:
		return d.decodeRuns(words, r)
	case byExtrapolation:
		return d.decodeExtrapolated(words, t, shape, r)
	default:
		return d.fields.decode(words, t, shape, method, r)
	}
	return r.Err()
}

// fieldParts is a field's payload, taken apart (docs/format.md, "Fields").
type fieldParts struct {
	shape    field.Field
	mapping  wire.Reader
	ranked   bool // the integers are ranks in tables of levels
	levels   wire.Reader
	masked   int                 // the number of masks
	specials [maxSpecials]uint64 // the word that each mask stands for
	masks    [maxSpecials][]byte
	integers []byte
}

func readFieldParts(r *wire.Reader, t element.Type, shape *field.Field) (parts fieldParts, err error) {
	arrangement := r.Count(ranked | flattened | maxSpecials)
	parts.shape = *shape
	if arrangement&flattened != 0 {
		parts.shape = flatten(*shape)
	}
	parts.mapping = wire.NewReader(r.Section())
	parts.masked = arrangement & maxSpecials
	parts.ranked = arrangement&ranked != 0
	if parts.ranked {
		parts.levels = wire.NewReader(r.Section())
	}
	for i := range parts.masked {
		parts.specials[i] = r.Word(t.Size())
		parts.masks[i] = r.Section()
	}
	parts.integers = r.Rest()
	return parts, r.Err()
}
