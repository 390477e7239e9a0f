package grib2

import (
	"bytes"
	"io"
)

// MaxPoints is the most points that a field may have.
const MaxPoints = 1 << 28

// Parse returns the fields of a file in memory, in their order. They borrow data, which must not change.
//
// Bulletin headers and padding between messages are passed over. At a damaged message Parse stops, and returns the
// fields before it with a [*MessageError].
func Parse(data []byte) ([]*Field, error) {
	return newParser(&source{data: data, size: int64(len(data))}).scan()
}

// Scan is [Parse] for a file of any size behind a reader, from which its fields read their packed values when asked.
func Scan(file io.ReaderAt, size int64) ([]*Field, error) {
	return newParser(&source{reader: file, size: size}).scan()
}

// Sniff reports whether the first bytes of a file look like GRIB. A kilobyte leaves room for bulletin headers.
func Sniff(head []byte) bool {
	for _, magic := range []string{"\x89HDF", "CDF\x01", "CDF\x02", "CDF\x05", "PK\x03\x04", "\x1f\x8b"} {
		if bytes.HasPrefix(head, []byte(magic)) {
			return false
		}
	}
	at := indexMessage(head)
	return at >= 0 && at+8 <= len(head)
}

// indexMessage returns where the first message starts, or might if data went on, or -1.
func indexMessage(data []byte) int {
	for from := 0; ; {
		at := bytes.Index(data[from:], []byte("GRIB"))
		if at < 0 {
			return -1
		}
		if at += from; at+8 > len(data) || data[at+7] == 1 || data[at+7] == 2 {
			return at
		}
		from = at + 1
	}
}

type parser struct {
	window
	grids        map[string]*Grid // by their section, so that fields on one grid share it
	coefficients map[string][]float64
	kinds        map[string]*Kind

	kind Kind // of the field being parsed
	text []byte
}

func newParser(file *source) *parser {
	return &parser{window: window{source: file}, grids: map[string]*Grid{}, coefficients: map[string][]float64{}, kinds: map[string]*Kind{}}
}

func (p *parser) scan() (fields []*Field, err error) {
	for offset := int64(0); ; {
		if offset, err = p.findMessage(offset); err != nil {
			return fields, &MessageError{offset, err}
		}
		if offset == p.size {
			break
		}
		addresses, end, err := p.locateFields(offset)
		for i := 0; err == nil && i < len(addresses); i++ {
			var field *Field
			if field, err = p.parseField(addresses[i]); err == nil {
				fields = append(fields, field)
			}
		}
		if err != nil {
			return fields, &MessageError{offset, err}
		}
		offset = end
	}
	if len(fields) == 0 {
		return nil, damaged("the file holds no GRIB message (if it is compressed, unpack it first)")
	}
	return fields, nil
}

// findMessage returns where the next message starts, or the size of the file. What it passes over must not be the
// remains of a message whose start is damaged, which would otherwise vanish without a word.
func (p *parser) findMessage(start int64) (int64, error) {
	const overlap = 8
	for offset, size := start, int64(overlap); offset < p.size; size = windowSize {
		gap, err := p.peek(offset, min(size, p.size-offset))
		if err != nil {
			return start, err
		}
		at, last := indexMessage(gap), offset+int64(len(gap)) == p.size
		found := at >= 0 && (last || at+overlap <= len(gap))
		if found {
			gap = gap[:at]
		}
		switch {
		case holdsEndMarker(gap):
			return start, damaged("it ends in 7777, but does not start with GRIB and edition 1 or 2")
		case found:
			return offset + int64(at), nil
		case last && start > 0 && len(gap) < 4 && bytes.HasPrefix([]byte("GRIB"), gap):
			return start, errCutShort
		case last:
			return p.size, nil
		}
		offset += max(size-overlap, 0)
	}
	return p.size, nil
}

// holdsEndMarker looks for a 7777 that is not just part of a number in the text of a bulletin header.
func holdsEndMarker(gap []byte) bool {
	const headerText = 8 // a header has at least this much text before a number of four digits ends
	at := bytes.LastIndex(gap, []byte("7777"))
	if at < 0 {
		return false
	}
	binary := func(r rune) bool { return r > '~' || r < ' ' && r != '\r' && r != '\n' && r != 1 && r != 3 }
	return bytes.ContainsFunc(gap[max(0, at+4-headerText):at], binary)
}

// locateFields walks the sections of a message, and returns its fields' addresses and its end.
func (p *parser) locateFields(offset int64) (addresses []Address, end int64, err error) {
	indicator, err := p.peek(offset, 16)
	if err != nil {
		return nil, 0, err
	}
	if indicator.at(8) == 1 {
		return p.locateEdition1(offset, int64(indicator.unsigned(5, 3)))
	}
	size := int64(indicator.unsigned(9, 8))
	if size < 0 || size > p.size-offset {
		return nil, 0, errCutShort
	}
	end = offset + size
	address, previous, lastBitmap := Address{Sections: [8]int64{offset}}, 0, int64(0)
	for at := offset + 16; at != end-4; {
		head, err := p.peek(at, 6)
		if err != nil {
			return nil, 0, err
		}
		length, number := int64(head.unsigned(1, 4)), head.at(5)
		follows := number == previous+1 && number <= 7 || previous == 1 && number == 3 || previous == 7 && number >= 2 && number <= 4
		if !follows || length < 5 || length > end-4-at {
			return nil, 0, damaged("a section %d of %d bytes follows section %d", number, length, previous)
		}
		address.Sections[number] = at
		switch {
		case number == 6 && head.at(6) == bitmapFollows:
			lastBitmap = at
		case number == 6 && head.at(6) == bitmapAsBefore && lastBitmap != 0:
			address.Sections[6] = lastBitmap
		case number == 7:
			addresses = append(addresses, address)
		}
		at, previous = at+length, number
	}
	if previous != 7 {
		return nil, 0, damaged("it ends after section %d", previous)
	}
	return addresses, end, p.checkEnd(end)
}

func (p *parser) checkEnd(end int64) error {
	marker, err := p.peek(end-4, 4)
	if err == nil && string(marker) != "7777" {
		return damaged("it does not end in 7777")
	}
	return err
}
