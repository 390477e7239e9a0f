package grib2

import (
	"encoding/binary"
	"slices"
)

// The sections of edition 1. Its address keeps, as section 5, where the data ends.
const (
	section1Product = 1
	section1Grid    = 2
	section1Bitmap  = 3
	section1Data    = 4
	section1End     = 5
)

// dataHeadSize1 is the part of section 4 that all packings of edition 1 share.
const dataHeadSize1 = 11

// locateEdition1 is [parser.locateFields] for a message of edition 1, which has one field.
func (p *parser) locateEdition1(offset, size int64) (addresses []Address, next int64, err error) {
	const hasGrid, hasBitmap = 0x80, 0x40 // code table 1
	next = offset + int64(len(startMarker))
	address := Address{Sections: [8]int64{offset}}
	flags := 0
	at := offset + editionOctet
	var length int64 // of the section that starts there
	for number := section1Product; number <= section1Data; number++ {
		if number == section1Grid && flags&hasGrid == 0 || number == section1Bitmap && flags&hasBitmap == 0 {
			continue
		}
		at += length
		head, err := p.peek(at, 8)
		if err != nil {
			return nil, next, err
		}
		address.Sections[number] = at
		length = int64(head.unsigned(1, 3))
		if number == section1Product {
			flags = head.at(8)
		}
	}
	// ECMWF counts a message of over 8 MB in units of 120 bytes, and puts the excess where the data's length was.
	const large, unit = 1 << 23, 120
	if size >= large && length < unit {
		size = (size-large)*unit - length + endSize
		length = offset + size - endSize - at
	}
	if length < dataHeadSize1 || at+length > offset+size-endSize {
		return nil, next, damaged("its sections do not fit its length of %d bytes", size)
	}
	if err := p.checkEnd(offset + size); err != nil {
		return nil, next, err
	}
	address.End = at + length
	address.Sections[section1End] = address.End
	return []Address{address}, offset + size, nil
}

func (p *parser) parseEdition1(f *Field) error {
	product, _, err := p.header(f, section1Product, 28, maxHeader)
	if err != nil {
		return err
	}
	p.parseProduct1(f, product)
	f.Packing.DecimalScale = product.signed(27, 2)
	catalogueNumber := product.at(7)

	stored, err := p.parsePacking1(f)
	if err != nil {
		return err
	}
	if f.Address.Sections[section1Bitmap] != 0 {
		stored, err = p.parseBitmap1(f)
		if err != nil {
			return err
		}
	}
	if f.Address.Sections[section1Grid] == 0 {
		f.Grid, _ = shared(p.grids, stored.appendText(octets{byte(catalogueNumber)}), func(octets) (*Grid, error) {
			return catalogueGrid(catalogueNumber, stored), nil
		})
	} else if err := p.parseGridSection1(f, stored); err != nil {
		return err
	}
	f.Packing.count = f.Grid.Points
	if f.hasBitmap() {
		f.Packing.count = countFromBitmap
	}
	return f.checkSizes()
}

// pointCount is how many points a message has by its bitmap or its data. Edition 1 states that number nowhere, and
// padding leaves a little doubt about it. The zero value says that nothing is known, as of a constant field.
type pointCount struct {
	likely, least, most int
}

// pointsIn returns the count for some bytes of entries of one width, of which a few last bits are said to be unused.
func pointsIn(size int64, unusedBits, width int) pointCount {
	const mostPadding = 15 // bits: a section has an even length
	if width == 0 {
		return pointCount{}
	}
	bits := 8 * int(size)
	return pointCount{likely: max(bits-unusedBits, 0) / width, least: (bits - mostPadding) / width, most: bits / width}
}

func exactly(points int) pointCount { return pointCount{points, points, points} }

func (c pointCount) allows(points int) bool {
	return c.likely == 0 || points >= c.least && points <= c.most
}

func (c pointCount) appendText(text []byte) []byte { return binary.AppendVarint(text, int64(c.likely)) }

func (p *parser) parseBitmap1(f *Field) (pointCount, error) {
	head, extent, err := p.header(f, section1Bitmap, 6, 6)
	if err != nil {
		return pointCount{}, err
	}
	f.bitmap = extent.from(7)
	if predefined := head.unsigned(5, 2); predefined != 0 {
		f.Packing.err = unsupported("predefined bitmap %d", predefined)
	}
	return pointsIn(f.bitmap.size, head.at(4), 1), nil
}

func (p *parser) parseGridSection1(f *Field, stored pointCount) error {
	const leastSize, noList = 32, 255
	s, _, err := p.header(f, section1Grid, leastSize, maxHeader)
	if err != nil {
		return err
	}
	// Vertical coordinates lie between the grid and its list of row lengths, and differ among fields of one grid.
	fixed := s
	var rowLengths octets
	coefficientsSize, listsAt := 4*s.at(4), s.at(5)
	hasLists := coefficientsSize > 0 || s.missing(7, 2)
	if hasLists && listsAt > leastSize && listsAt != noList && listsAt-1+coefficientsSize <= len(s) {
		fixed = s[:listsAt-1]
		rowLengths = s[listsAt-1+coefficientsSize:]
		f.Product.Coefficients = p.parseCoefficients(s[listsAt-1:][:coefficientsSize], octets.ibm)
	}
	// The first five octets count those coefficients, so they are left out of what tells grids apart.
	key := slices.Concat(make(octets, 5), fixed[5:], rowLengths)
	f.Grid, err = shared(p.grids, key, func(octets) (*Grid, error) {
		return parseGrid1(fixed, rowLengths, pointCount{})
	})
	if err != nil || !f.Grid.undecided || f.Grid.Points > 0 && stored.allows(f.Grid.Points) {
		return err
	}
	// The grid is unknown or a part of a reduced one, so it has to be worked out again with the message's count.
	f.Grid, err = shared(p.grids, stored.appendText(key), func(octets) (*Grid, error) {
		return parseGrid1(fixed, rowLengths, stored)
	})
	return err
}
