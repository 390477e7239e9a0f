package grib2

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/gridpress/gridpress/grib2/internal/ccsds"
	"github.com/gridpress/gridpress/grib2/internal/choices"
	"github.com/gridpress/gridpress/grib2/internal/jpeg2000"
	"github.com/gridpress/gridpress/grib2/internal/pack"
	"github.com/gridpress/gridpress/grib2/internal/pngrows"
	"github.com/gridpress/gridpress/internal/pool"
)

// Extent returns the part of the file that [Repack] makes: the field's sections 5 to 7, or 3 and 4 in edition 1.
func (f *Field) Extent() (offset, size int64) {
	sections := &f.Address.Sections
	switch {
	case f.Edition == 2:
		offset = sections[5]
	case f.hasBitmap():
		offset = sections[3]
	default:
		offset = sections[4]
	}
	return offset, f.data.end() - offset
}

// Aim says what a recipe should be where it cannot be both.
type Aim int

// The aims.
const (
	Quick Aim = iota // to find, and to make the bytes from
	Small
)

// Recipes yields recipes for a field, whose values are those of [Decode]. A recipe is what [Repack] needs beside the
// values: a few dozen bytes, where the field comes from one of the usual encoders. The caller takes the first of which
// Repack makes the field's bytes. If there is none, the bytes must be kept as they are, and an error may tell why.
func Recipes[T Float](f *Field, values []T, aim Aim) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		// Most fields hold no surprises, and are then packed only once: by the caller, who has to check them anyway.
		if guess, err := record(f, values, aim, true); err == nil && !yield(guess, nil) {
			return
		}
		recipe, err := record(f, values, aim, false)
		yield(recipe, f.fault(err))
	}
}

func record[T Float](f *Field, values []T, aim Aim, guessing bool) ([]byte, error) {
	if err := errors.Join(f.Grid.err, f.Packing.err); err != nil {
		return nil, err
	}
	p := packers.Get()
	defer packers.Put(p)
	offset, size := f.Extent()
	source, err := f.file.read(span{offset, size}, &p.source)
	if err != nil {
		return nil, err
	}
	r, err := newRecipe(f, source)
	if err != nil {
		return nil, err
	}
	r.log.Guessing = guessing
	p.groups.aim = aim
	if guessing && !r.packing.keepsBytes() {
		return r.append(nil), nil
	}
	p.made, err = repack(p, p.made[:0], r, values, len(source))
	if err != nil {
		return nil, err
	}
	if !guessing {
		r.tail = source[commonPrefix(source, p.made):]
	}
	if len(r.tail) > maxPadding && len(r.tail) > len(source)/2 {
		return nil, unsupported("%s in a form that cannot be made again", f.Packing.Name())
	}
	return r.append(nil), nil
}

// keepsBytes reports whether the packing's recipe holds some of the packed data, however usual the field is.
func (p *Packing) keepsBytes() bool {
	return p.grouped() || p.secondOrder != nil || p.Template == packingPNG || p.Template == packingJPEG2000
}

// maxPadding is more than encoders put after the packed data.
const maxPadding = 128

// Repack appends to dst the size bytes that a recipe makes of a field's values. Any recipe is safe to give it.
func Repack[T Float](dst, recipe []byte, values []T, size int) ([]byte, error) {
	r, err := parseRecipe(recipe)
	if err != nil {
		return nil, err
	}
	if len(r.tail) > size || len(values) > MaxPoints {
		return nil, errTooLong
	}
	p := packers.Get()
	defer packers.Put(p)
	dst, err = repack(p, dst, r, values, size)
	if err != nil {
		return nil, err
	}
	copy(dst[len(dst)-len(r.tail):], r.tail)
	return dst, nil
}

var errTooLong = errors.New("the field takes more bytes than it did")

// packer is the scratch memory for packing one field.
type packer struct {
	out pack.Writer
	log *choices.Log

	source, made []byte // the field's bytes in the file and as they were made, while a recipe is recorded
	stored       []byte // the stored values, where they differ from the field's
	bitmap       []byte
	integers     []uint32
	groups       groupPacker
	png          pngrows.Encoder
	jpeg         jpeg2000.Encoder
}

var packers pool.Of[packer]

// An integerReader fills dst with the next of a field's stored integers.
type integerReader func(dst []uint32)

// repack makes all of a field's bytes but the recipe's tail. It records or replays the recipe's log.
func repack[T Float](p *packer, dst []byte, r *recipe, values []T, size int) ([]byte, error) {
	p.out = pack.NewWriter(dst, size)
	p.log = r.log
	defer func() { p.out, p.log = pack.Writer{}, nil }()

	values = turnRows(p, values, r.columns)
	p.out.Bytes(r.headers[:r.bitmapAt])
	if r.holesLeftOut {
		// The bitmap's last few bits are among the headers, with their padding.
		wholeBytes := len(values) / 8
		values = withoutHoles(p, values)
		if r.bitmapAt > 0 {
			p.out.Bytes(p.bitmap[:wholeBytes])
		}
	}
	p.out.Bytes(r.headers[r.bitmapAt:])
	if r.packing.Template == packingIEEE {
		putIEEE(&p.out, values, r.packing.Bits)
	} else if len(values) > 0 && !r.packing.constant() {
		rounding := r.packing.rounding()
		read := func(dst []uint32) {
			pack.Round(dst, values[:len(dst)], &rounding)
			values = values[len(dst):]
		}
		if err := p.packIntegers(&r.packing, len(values), read); err != nil {
			return nil, err
		}
	}
	if p.out.Overflowed() {
		return nil, errTooLong
	}
	return p.out.Finish(), nil
}

// packIntegers writes the data of a packing of integers.
func (p *packer) packIntegers(packing *Packing, count int, read integerReader) error {
	switch packing.Template {
	case packingSimple:
		p.eachBatch(count, read, func(batch []uint32) { p.out.Fixed(batch, packing.Bits) })
		return nil
	case packingComplex, packingDifferences, packingOldSecondOrder, packingSecondOrder:
		return p.complex(packing, count, read)
	case packingRunLength:
		return p.runLength(packing, count, read)
	case packingJPEG2000:
		return p.jpeg.Encode(&p.out, p.log, count, read)
	case packingPNG:
		return p.png.Encode(&p.out, p.log, count, read)
	case packingCCSDS:
		return ccsds.Encode(&p.out, p.log, count, packing.ccsdsOptions(), read)
	}
	return fmt.Errorf("%w: %s cannot be made again", ErrUnsupported, packing.Name())
}

func (p *packer) readAll(count int, read integerReader) []uint32 {
	p.integers = slices.Grow(p.integers[:0], count)[:count]
	read(p.integers)
	return p.integers
}

func (p *packer) eachBatch(count int, read integerReader, use func([]uint32)) {
	for ; count > 0; count -= batchSize {
		use(p.readAll(min(count, batchSize), read))
	}
}

// rounding is the inverse of [Packing.scaling].
func (p *Packing) rounding() pack.Rounding {
	return pack.Rounding{
		Factor: divideByPowerOfTen(math.Ldexp(1, -p.BinaryScale), -p.DecimalScale),
		Offset: math.Ldexp(p.Reference, -p.BinaryScale),
	}
}

func commonPrefix(a, b []byte) int {
	const stride = 256 // compared at once
	length := 0
	for length+stride <= len(a) && bytes.Equal(a[length:length+stride], b[length:length+stride]) {
		length += stride
	}
	for length < len(a) && a[length] == b[length] {
		length++
	}
	return length
}
