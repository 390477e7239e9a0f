package grib2

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/gridpress/gridpress/internal/foreign"
)

// MaxPoints is the most points that a field may have.
const MaxPoints = 1 << 28

// Parse returns the fields of a file in memory, in their order. They borrow data, which must not change.
//
// Bulletin headers, padding and other stray bytes between messages are passed over. If messages are damaged, Parse
// returns the fields of all the others, with a [*MessageError] for the first.
func Parse(data []byte) ([]*Field, error) {
	return newParser().scan(memorySource(data))
}

// Scan is [Parse] for a file of any size behind a reader, from which its fields read their packed values when asked.
func Scan(file io.ReaderAt, size int64) ([]*Field, error) {
	return ScanAll([]Source{{Reader: file, Size: size}})
}

// ScanAll is [Scan] for many files as one. The fields of each file keep their order, and the files are sorted by what
// they hold, so that the order in which they are given does not matter. [Field.SourceIndex] tells a field's file.
func ScanAll(sources []Source) ([]*Field, error) {
	p := newParser()
	var files [][]*Field
	var firstErr error
	for i, one := range sources {
		fields, err := p.scan(&source{Source: one, index: i})
		firstErr = cmp.Or(firstErr, err)
		if len(fields) > 0 {
			files = append(files, fields)
		}
	}
	slices.SortStableFunc(files, func(a, b []*Field) int {
		return cmp.Or(slices.CompareFunc(a, b, compareFields), cmp.Compare(a[0].file.Name, b[0].file.Name))
	})
	return slices.Concat(files...), firstErr
}

// compareFields orders fields by time, step and member, and beyond that in some way that depends on the headers alone.
func compareFields(a, b *Field) int {
	return cmp.Or(
		a.ReferenceTime.Compare(b.ReferenceTime),
		cmp.Compare(a.Product.Step, b.Product.Step),
		cmp.Compare(a.Product.Member, b.Product.Member),
		cmp.Compare(a.Address.Check, b.Address.Check),
	)
}

// Sniff reports whether the first bytes of a file look like GRIB. A kilobyte leaves room for bulletin headers.
func Sniff(head []byte) bool {
	otherFormats := []string{"\x89HDF", "CDF\x01", "CDF\x02", "CDF\x05", "PK\x03\x04", gzipMagic}
	for _, magic := range otherFormats {
		if bytes.HasPrefix(head, []byte(magic)) {
			return false
		}
	}
	at := indexMessage(head)
	return at >= 0 && at+editionOctet <= len(head)
}

// parser reads headers. It keeps what fields can share, in one file or in many.
type parser struct {
	window
	grids        map[string]*Grid     // by their section
	coefficients map[string][]float64 // by their octets
	kinds        map[string]*Kind     // by their text

	keys keyReader
	kind Kind   // of the field being parsed
	text []byte // of that kind
}

func newParser() *parser {
	return &parser{grids: map[string]*Grid{}, coefficients: map[string][]float64{}, kinds: map[string]*Kind{}}
}

// scan returns the fields of a file's whole messages, and its first fault.
func (p *parser) scan(file *source) (fields []*Field, err error) {
	p.window = window{source: file, scratch: p.scratch}
	if file.Messages != nil {
		for _, offset := range file.Messages {
			var fault error
			fields, _, fault = p.appendMessage(fields, offset)
			err = cmp.Or(err, fault)
		}
		return fields, err
	}
	for offset := int64(0); offset < p.Size; {
		next, fault := p.findMessage(offset)
		err = cmp.Or(err, fault)
		if next == p.Size {
			break
		}
		fields, offset, fault = p.appendMessage(fields, next)
		err = cmp.Or(err, fault)
		if fault != nil && !errors.Is(fault, ErrDamaged) {
			return fields, fault // the reader has failed
		}
	}
	if len(fields) > 0 {
		return fields, err
	}
	head, _ := p.peek(0, min(foreign.HeadSize, p.Size)) // the scan has met any failure already
	if advice := foreign.Advice(head); advice != "" {
		return nil, file.named(unsupported("%s", advice))
	}
	return nil, cmp.Or(err, file.named(damaged("the file holds no GRIB message")))
}

// appendMessage appends the fields of the message at an offset, unless it is damaged. It also returns where to look
// for the next message.
func (p *parser) appendMessage(fields []*Field, offset int64) ([]*Field, int64, error) {
	addresses, next, err := p.locateFields(offset)
	if err != nil {
		return fields, next, p.fault(offset, err)
	}
	before := len(fields)
	for _, address := range addresses {
		field, err := p.parseField(address)
		if err != nil {
			return fields[:before], next, p.fault(offset, err)
		}
		fields = append(fields, field)
	}
	return fields, next, nil
}

// locateFields walks the sections of a message, and returns its fields' addresses and its end. The lengths of a damaged
// message cannot be trusted, so in place of its end comes the last place that is known to lie within it.
func (p *parser) locateFields(offset int64) (addresses []Address, next int64, err error) {
	next = offset + int64(len(startMarker))
	indicator, err := p.peek(offset, indicatorSize)
	switch {
	case err != nil:
		return nil, next, err
	case indexMessage(indicator) != 0:
		return nil, next, damaged("no message starts there, so the index file is not this file's")
	case indicator.at(editionOctet) == 1:
		return p.locateEdition1(offset, statedSize(indicator, 1))
	}
	return p.locateEdition2(offset, statedSize(indicator, 2))
}

// checkEnd makes sure that a message ends where its length says.
func (p *parser) checkEnd(end int64) error {
	marker, err := p.peek(end-endSize, endSize)
	if err == nil && string(marker) != endMarker {
		return damaged("it does not end in 7777")
	}
	return err
}
