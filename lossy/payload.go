package lossy

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/gridpress/gridpress/codecs"
	"github.com/gridpress/gridpress/internal/coding/patches"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/pool"
	"github.com/gridpress/gridpress/internal/wire"
	"github.com/gridpress/gridpress/lossy/internal/pyramid"
	"github.com/gridpress/gridpress/lossy/internal/tile"
)

// A payload's first byte. The numbers are part of the format.
const (
	methodConstant = codecs.FirstLossyMethod + iota
	methodTransform
	methodScaledGrid
	methodLogTransform

	// flagUnsigned, added to a method, says that signed integers stand for unsigned ones.
	flagUnsigned = 64
)

// methods is indexed by method less the first.
var methods = []struct {
	name   string
	decode func(d *decoder, a codecs.Array, r *wire.Reader) error
}{
	{"constant", (*decoder).constant},
	{"transform", (*decoder).transform},
	{"scaled-grid", (*decoder).scaledGrid},
	{"log-transform", (*decoder).logTransform},
}

// appendPayload appends the method, the base, the holes and the repair layer.
func (e *Encoder) appendPayload(dst []byte, f *family) []byte {
	if dst = append(dst, f.method); e.chunk.Type != e.storedType {
		dst[len(dst)-1] += flagUnsigned
	}
	start := len(dst)
	dst = f.appendBase(e, dst)
	dst = slices.Insert(dst, start, wire.AppendCount(nil, len(dst)-start)...)
	dst = e.appendHoles(dst)
	slices.SortFunc(e.patches, func(a, b patch) int { return a.index - b.index })
	e.list.Reset()
	for _, p := range e.patches {
		wordsOf(e.chunk.Type).addPatch(&e.list, p.index, e.word(e.y, p.index), p.found)
	}
	return e.list.Append(dst)
}

// decoder keeps its buffers from one block to the next.
type decoder struct {
	pyramid pyramid.Decoder
	ladder  ladder
	holes   holes
	patches patches.List
	tile    [tile.Size]float64
}

var idleDecoders pool.Of[decoder]

// Decode fills a.Data, which is not empty, from a payload whose first byte is codecs.FirstLossyMethod or more.
func Decode(a codecs.Array, payload []byte) error {
	r := wire.NewReader(payload)
	method, err := readMethod(&r, &a.Type)
	if err != nil {
		return err
	}
	d := idleDecoders.Get()
	defer idleDecoders.Put(d)
	base := wire.NewReader(r.Section())
	if err := d.holes.read(&r, a); err != nil {
		return err
	}
	if err := methods[method-codecs.FirstLossyMethod].decode(d, a, &base); err != nil {
		return err
	}
	d.holes.fill(a.Data, a.Type)
	return wordsOf(a.Type).applyPatches(&d.patches, a.Data, &r)
}

// readMethod reads a payload's method, and changes t to the type that its values stand for.
func readMethod(r *wire.Reader, t *element.Type) (byte, error) {
	first := r.Byte()
	method := first &^ flagUnsigned
	if int(method-codecs.FirstLossyMethod) >= len(methods) {
		return 0, wire.Unsupported("unknown method %d", first)
	}
	if *t == element.Bytes {
		return 0, wire.Damaged("a lossy method on plain bytes")
	}
	if first != method {
		*t = unsigned(*t)
	}
	return method, nil
}

// DescribeBlock reads how a payload that [Decode] takes was coded.
func DescribeBlock(t element.Type, payload []byte) (codecs.Description, error) {
	r := wire.NewReader(payload)
	method, err := readMethod(&r, &t)
	if err != nil {
		return codecs.Description{}, err
	}
	r.Section()
	return codecs.Description{Method: methods[method-codecs.FirstLossyMethod].name, Masked: r.Count(mostHoleValues) > 0}, r.Err()
}

// appendNumbers appends floats with their bytes reversed, as LEB128, which is short where their mantissas are.
func appendNumbers(dst []byte, numbers ...float64) []byte {
	for _, number := range numbers {
		dst = binary.AppendUvarint(dst, bits.ReverseBytes64(math.Float64bits(number)))
	}
	return dst
}

func readNumbers(r *wire.Reader, numbers ...*float64) {
	for _, number := range numbers {
		if *number = math.Float64frombits(bits.ReverseBytes64(r.Uvarint())); !finite(*number) {
			r.Fail("a parameter is not finite")
			*number = 0
		}
	}
}
