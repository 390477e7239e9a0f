package grib2

import (
	"encoding/binary"
	"slices"

	"github.com/gridpress/gridpress/grib2/internal/choices"
	"github.com/gridpress/gridpress/internal/wire"
)

// A recipe is what rebuilds a field's bytes from its values. docs/format-restore.md describes how it is stored.
type recipe struct {
	edition      int
	holesLeftOut bool   // whether missing values are not stored, because a bitmap applies
	columns      int    // the length of a row if rows run in alternating directions, or else 0
	headers      []byte // the bytes before the packed data, without the whole bytes of the bitmap
	bitmapAt     int    // where the bitmap belongs among them, or 0 if the field has none of its own
	// secondOrderHead is how many of the headers belong to section 4, in edition 1's second-order packing, or else 0.
	secondOrderHead int
	tail            []byte // takes the place of the last bytes that are made
	log             *choices.Log

	packing Packing // what the headers say; only edition 1's decimal scale is stored apart
}

// The bits of a recipe's first byte.
const (
	recipeEdition1 = 1 << iota
	recipeHolesLeftOut
	recipeSecondOrder1
	recipeFlagsEnd
)

// newRecipe starts the recipe of a field whose extent holds source.
func newRecipe(f *Field, source []byte) (*recipe, error) {
	offset, _ := f.Extent()
	secondOrderHead := 0
	if l := f.Packing.secondOrder; l != nil {
		secondOrderHead = int(min(int64(l.listsAt), f.data.size))
	}
	dataAt := f.data.offset - offset + int64(secondOrderHead)
	r := &recipe{
		edition:      f.Edition,
		holesLeftOut: f.hasBitmap(),
		headers:      source[:dataAt],
		log:          choices.Record(source[dataAt:]),
		packing:      Packing{DecimalScale: f.Packing.DecimalScale},

		secondOrderHead: secondOrderHead,
	}
	if f.alternating() {
		r.columns = f.Grid.Columns
	}
	if f.bitmap.offset > offset {
		r.bitmapAt = int(f.bitmap.offset - offset)
		r.headers = slices.Concat(source[:r.bitmapAt], source[r.bitmapAt+f.Grid.Points/8:dataAt])
	}
	if f.Edition == 1 && f.Packing.Template != packingSimple && secondOrderHead == 0 {
		return nil, unsupported("%s cannot be made again", f.Packing.Name())
	}
	return r, r.parseHeaders()
}

func (r *recipe) append(dst []byte) []byte {
	var flags byte
	if r.edition == 1 {
		flags |= recipeEdition1
	}
	if r.holesLeftOut {
		flags |= recipeHolesLeftOut
	}
	if r.secondOrderHead > 0 {
		flags |= recipeSecondOrder1
	}
	dst = append(dst, flags)
	if r.edition == 1 {
		dst = binary.AppendVarint(dst, int64(r.packing.DecimalScale))
	}
	dst = wire.AppendCount(dst, r.columns)
	dst = wire.AppendSection(dst, r.headers)
	dst = wire.AppendCount(dst, r.bitmapAt)
	if r.secondOrderHead > 0 {
		dst = wire.AppendCount(dst, r.secondOrderHead)
	}
	dst = wire.AppendSection(dst, r.tail)
	return r.log.Append(dst)
}

func parseRecipe(data []byte) (*recipe, error) {
	in := wire.NewReader(data)
	flags := in.Count(recipeFlagsEnd - 1)
	r := &recipe{edition: 2, holesLeftOut: flags&recipeHolesLeftOut != 0}
	if flags&recipeEdition1 != 0 {
		r.edition = 1
		r.packing.DecimalScale = int(int16(in.Varint()))
	}
	r.columns = in.Count(MaxPoints)
	r.headers = in.Section()
	r.bitmapAt = in.Count(len(r.headers))
	if flags&recipeSecondOrder1 != 0 {
		r.secondOrderHead = in.Count(len(r.headers))
	}
	r.tail = in.Section()
	r.log = choices.Replay(&in)
	if in.Err() != nil {
		return nil, in.Err()
	}
	return r, r.parseHeaders()
}

// parseHeaders finds the packing in the headers.
func (r *recipe) parseHeaders() error {
	const shortest = 11 // edition 1's header of its data, and the part of section 5 that all templates have
	if len(r.headers) < shortest {
		return damaged("%d bytes of headers before the packed data", len(r.headers))
	}
	p := &r.packing
	if r.edition == 1 {
		head := octets(r.headers[len(r.headers)-max(r.secondOrderHead, shortest):])
		p.BinaryScale = head.signed(5, 2)
		p.Reference = head.ibm(7)
		p.Bits = head.at(11)
		if r.secondOrderHead > 0 {
			p.parseSecondOrderHead(head)
		}
	} else {
		size := min(octets(r.headers).unsigned(1, 4), len(r.headers))
		var field Field
		if err := new(parser).parsePacking(&field, r.headers[:size], span{}); err != nil {
			return err
		}
		*p = field.Packing
	}
	if p.Bits > integerBits && p.Template != packingIEEE {
		return unsupported("%d bits a value cannot be made again", p.Bits)
	}
	return p.err
}
