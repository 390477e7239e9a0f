package families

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
	"github.com/gridpress/gridpress/lossy/internal/check"
	"github.com/gridpress/gridpress/lossy/internal/finite"
	"github.com/gridpress/gridpress/lossy/internal/pyramid"
	"github.com/gridpress/gridpress/lossy/internal/tile"
)

// A payload starts with its method. The numbers are part of the format: see "Payload" in docs/format-lossy.md.
const (
	methodConstant = codecs.FirstLossyMethod + iota
	methodTransform
	methodScaledGrid
	methodLogTransform
	methodDeadZoneTransform

	// flagUnsigned, added to a method, says that signed integers stand for unsigned ones.
	flagUnsigned = 64
	// flagSigned says that unsigned integers stand for signed ones.
	flagSigned = 32
)

// methods lists the methods in the order of their numbers.
var methods = []struct {
	name       string
	decodeBase func(d *decoder, a codecs.Array, r *wire.Reader) error
}{
	{"constant", (*decoder).constant},
	{"transform", (*decoder).transform},
	{"scaled-grid", (*decoder).scaledGrid},
	{"log-transform", (*decoder).logTransform},
	{"transform", (*decoder).deadZoneTransform},
}

// ownMethod is a family that has a Method. It appends the base of the payload for what it rendered last.
type ownMethod interface {
	appendBase(dst []byte, b *Block) []byte
}

// AppendPayload appends the payload of what f rendered last, which is decoded once the repairs are made.
func AppendPayload(dst []byte, b *Block, f Family, decoded []byte, repairs *Repairs) []byte {
	own, hasMethod := f.(ownMethod)
	if !hasMethod {
		return codecs.Append(dst, b.Array(decoded), b.Options)
	}
	method := f.Traits().Method
	if b.Chunk.Type != b.StoredType && b.Unsigned {
		method += flagUnsigned
	} else if b.Chunk.Type != b.StoredType {
		method += flagSigned
	}
	dst = append(dst, method)

	// The base is a section, whose length is known only afterwards.
	start := len(dst)
	dst = own.appendBase(dst, b)
	dst = slices.Insert(dst, start, wire.AppendCount(nil, len(dst)-start)...)

	dst = b.holes.append(dst, b.Array(decoded), b.Options.Level)
	return repairs.append(dst, b.Chunk.Type, decoded)
}

// decoder keeps its buffers from one block to the next.
type decoder struct {
	pyramid pyramid.Decoder
	scale   logScale
	holes   holes
	patches patches.List
	scratch [tile.Size]float64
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
	if err := methods[method].decodeBase(d, a, &base); err != nil {
		return err
	}
	d.holes.fill(a.Data, a.Type)
	return wordsOf(a.Type).applyPatches(&d.patches, a.Data, &r)
}

// readMethod returns a payload's index in methods, and changes t to the type that its values stand for.
func readMethod(r *wire.Reader, t *element.Type) (int, error) {
	first := r.Byte()
	method := int(first&^(flagUnsigned|flagSigned) - codecs.FirstLossyMethod)
	if method >= len(methods) {
		return 0, wire.Unsupported("unknown method %d", first)
	}
	if *t == element.Bytes {
		return 0, wire.Damaged("a lossy method on plain bytes")
	}
	if first&flagUnsigned != 0 {
		*t = check.UnsignedType(*t)
	} else if first&flagSigned != 0 {
		*t = check.SignedType(*t)
	}
	return method, nil
}

// Describe reads how a payload that [Decode] takes was coded.
func Describe(t element.Type, payload []byte) (codecs.Description, error) {
	r := wire.NewReader(payload)
	method, err := readMethod(&r, &t)
	if err != nil {
		return codecs.Description{}, err
	}
	r.Section() // The base says nothing that a description has.
	masked := r.Count(mostHoleValues) > 0
	return codecs.Description{Method: methods[method].name, Masked: masked}, r.Err()
}

// appendNumbers appends floats with their bytes reversed, as LEB128, which is short where their mantissas are short.
func appendNumbers(dst []byte, numbers ...float64) []byte {
	for _, number := range numbers {
		dst = binary.AppendUvarint(dst, bits.ReverseBytes64(math.Float64bits(number)))
	}
	return dst
}

func readNumbers(r *wire.Reader, numbers ...*float64) {
	for _, number := range numbers {
		*number = math.Float64frombits(bits.ReverseBytes64(r.Uvarint()))
		if !finite.Is(*number) {
			r.Fail("a parameter is not finite")
			*number = 0
		}
	}
}
