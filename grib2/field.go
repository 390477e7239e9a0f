package grib2

import (
	"io/fs"
	"slices"
	"time"

	"github.com/zeebo/xxh3"
)

// Field is one two-dimensional field: what it is, where its points lie, and how to get its values.
type Field struct {
	Address Address
	Edition int

	Centre, SubCentre int       // common code table C-11
	ReferenceTime     time.Time // in UTC; usually the start of the forecast
	Product           Product
	Grid              *Grid
	Packing           Packing

	file         *source
	bitmap, data span // bitmap is empty if every point has a value
}

// Offset returns where the field's message starts in its file.
func (f *Field) Offset() int64 { return f.Address.Sections[0] }

// SourceIndex returns the place of the field's file among those given to [OpenAll] or [ScanAll].
func (f *Field) SourceIndex() int { return f.file.index }

// PackedSize returns how many bytes the field's bitmap and values take in the file.
func (f *Field) PackedSize() int64 { return f.bitmap.size + f.data.size }

// ValidTime returns the time that the field describes, or the end of its window.
func (f *Field) ValidTime() time.Time { return f.ReferenceTime.Add(f.Product.Step) }

// dated reports whether the reference time is known. Idealised runs start at what is also Go's zero time.
func (f *Field) dated() bool { return f.Product.err == nil || !f.ReferenceTime.IsZero() }

// Err returns why the field's values cannot be read, if its headers already tell.
func (f *Field) Err() error {
	if f.Grid.err != nil {
		return f.fault(f.Grid.err)
	}
	if f.Packing.boustrophedonic && f.Grid.Rows == 0 {
		return f.fault(unsupported("values that are packed row by row in alternating directions, on unknown rows"))
	}
	return f.fault(f.Packing.err)
}

// fault adds to an error, unless it is nil, which message it is about.
func (f *Field) fault(err error) error { return f.file.fault(f.Offset(), err) }

func (s *source) fault(offset int64, err error) error {
	if err == nil {
		return nil
	}
	return s.named(&MessageError{offset, err})
}

// named adds the file's name to an error.
func (s *source) named(err error) error {
	if s.Name == "" {
		return err
	}
	return &fs.PathError{Op: "read", Path: s.Name, Err: err}
}

// parseField reads the headers of the field at an address, and completes the address with their hash.
func (p *parser) parseField(address Address) (*Field, error) {
	indicator, err := p.peek(address.Sections[0], editionOctet)
	if err != nil {
		return nil, err
	}
	f := &Field{Address: address, Edition: indicator.at(editionOctet), file: p.source}
	f.Address.Check = xxh3.Hash(indicator)
	// Most fields turn out to have a kind that is known already, so it is built in memory that is used again.
	p.kind = Kind{keys: p.kind.keys[:0], unread: p.kind.unread[:0]}
	f.Product.Kind = &p.kind
	if f.Edition == 1 {
		err = p.parseEdition1(f)
	} else {
		f.Product.keys.add("discipline", indicator.at(7))
		err = p.parseEdition2(f)
	}
	if f.Product.err != nil && f.Product.Step != 0 { // no coordinate will hold the step
		f.Product.keys.add("stepInSeconds", int(f.Product.Step.Seconds()))
	}
	p.text = p.kind.appendText(p.text[:0])
	f.Product.Kind, _ = shared(p.kinds, p.text, func(octets) (*Kind, error) {
		kind := p.kind
		kind.keys = slices.Clone(kind.keys)
		kind.unread = slices.Clone(kind.unread)
		return &kind, nil
	})
	return f, err
}

// locate returns the extent of a section of a field, which must have a least size.
func (p *parser) locate(f *Field, number int, least int64) (span, error) {
	offset := f.Address.Sections[number]
	head, err := p.peek(offset, 4)
	if err != nil {
		return span{}, err
	}
	size := int64(head.unsigned(1, 4))
	if f.Edition == 1 {
		size = int64(head.unsigned(1, 3))
	}
	if size < least {
		return span{}, damaged("section %d has only %d bytes", number, size)
	}
	return span{offset, size}, nil
}

// header returns up to limit bytes of a section, valid until the next read, and adds them to the field's check.
func (p *parser) header(f *Field, number int, least, limit int64) (octets, span, error) {
	extent, err := p.locate(f, number, least)
	if err != nil {
		return nil, extent, err
	}
	section, err := p.peek(extent.offset, min(extent.size, limit))
	f.Address.Check = xxh3.HashSeed(section, f.Address.Check)
	return section, extent, err
}

// shared returns what parse makes of a section, once for all equal ones.
func shared[T any](known map[string]T, section octets, parse func(octets) (T, error)) (T, error) {
	if value, found := known[string(section)]; found {
		return value, nil
	}
	value, err := parse(section)
	if err == nil {
		known[string(section)] = value
	}
	return value, err
}
