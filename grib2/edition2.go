package grib2

// The sections of edition 2. A message with several fields repeats them from section 2, 3 or 4 on.
const (
	sectionIdentification = 1
	sectionLocalUse       = 2
	sectionGrid           = 3
	sectionProduct        = 4
	sectionPacking        = 5
	sectionBitmap         = 6
	sectionData           = 7
)

// Bitmap indicators (code table 6.0).
const (
	bitmapFollows  = 0
	bitmapAsBefore = 254
	bitmapNone     = 255
)

// maxHeader is more than any known template needs with its lists.
const maxHeader = 1 << 20

// locateEdition2 is [parser.locateFields] for a message of edition 2.
func (p *parser) locateEdition2(offset, size int64) (addresses []Address, next int64, err error) {
	const sectionHeadSize = 5 // its length and number
	next = offset + int64(len(startMarker))
	if size < 0 || size > p.Size-offset {
		return nil, next, errCutShort
	}
	end := offset + size
	address := Address{Sections: [8]int64{offset}}
	previous := 0        // the number of the section before
	var lastBitmap int64 // the offset of the latest section 6 that held a bitmap
	for at := offset + indicatorSize; at != end-endSize; {
		head, err := p.peek(at, sectionHeadSize+1)
		if err != nil {
			return nil, next, err
		}
		length, number := int64(head.unsigned(1, 4)), head.at(5)
		if !mayFollow(number, previous) || length < sectionHeadSize || length > end-endSize-at {
			return nil, next, damaged("a section %d of %d bytes follows section %d", number, length, previous)
		}
		address.Sections[number] = at
		switch {
		case number == sectionBitmap && head.at(6) == bitmapFollows:
			lastBitmap = at
		case number == sectionBitmap && head.at(6) == bitmapAsBefore && lastBitmap != 0:
			address.Sections[sectionBitmap] = lastBitmap
		case number == sectionData:
			address.End = at + length
			addresses = append(addresses, address)
		}
		next, previous = at, number
		at += length
	}
	if previous != sectionData {
		return nil, next, damaged("it ends after section %d", previous)
	}
	if err := p.checkEnd(end); err != nil {
		return nil, next, err
	}
	return addresses, end, nil
}

// mayFollow reports whether a section may come straight after another.
func mayFollow(number, previous int) bool {
	switch previous {
	case sectionIdentification:
		return number == sectionLocalUse || number == sectionGrid
	case sectionData:
		return number >= sectionLocalUse && number <= sectionProduct
	}
	return number == previous+1
}

// sections2 has, for each section, its least length, how much of it is header, and its parser.
var sections2 = []struct {
	number       int
	least, limit int64
	parse        func(*parser, *Field, octets, span) error
}{
	{sectionIdentification, 21, maxHeader, (*parser).parseIdentification},
	{sectionLocalUse, 5, maxHeader, (*parser).parseLocalUse},
	{sectionGrid, 14, maxHeader, (*parser).parseGridSection},
	{sectionProduct, 11, maxHeader, (*parser).parseProduct},
	{sectionPacking, 11, maxHeader, (*parser).parsePacking},
	{sectionBitmap, 6, 6, (*parser).parseBitmap},
	{sectionData, 5, 32, (*parser).parseData}, // the first values make the check notice other data
}

func (p *parser) parseEdition2(f *Field) error {
	for _, step := range sections2 {
		if step.number == sectionLocalUse && f.Address.Sections[sectionLocalUse] == 0 {
			continue
		}
		section, extent, err := p.header(f, step.number, step.least, step.limit)
		if err != nil {
			return err
		}
		if err := step.parse(p, f, section, extent); err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) parseIdentification(f *Field, s octets, _ span) error {
	r := p.keys.start(f, s, 6)
	f.Centre = r.unsigned(2)
	f.SubCentre = r.unsigned(2)
	r.keys("tablesVersion", "localTablesVersion", "significanceOfReferenceTime")
	f.ReferenceTime, f.Product.err = r.date()
	r.keys("productionStatusOfProcessedData", "typeOfProcessedData")
	r.finish(sectionIdentification)
	f.Product.fail(calendarFault(s))
	return nil
}

func (p *parser) parseGridSection(f *Field, s octets, _ span) (err error) {
	f.Grid, err = shared(p.grids, s, parseGrid)
	return err
}

func (*parser) parseBitmap(f *Field, s octets, extent span) error {
	switch s.at(6) {
	case bitmapNone:
	case bitmapFollows:
		f.bitmap = extent.from(7)
	case bitmapAsBefore:
		return damaged("it refers to an earlier bitmap, but has none")
	default:
		f.Packing.err = unsupported("predefined bitmap %d", s.at(6))
	}
	return nil
}

func (*parser) parseData(f *Field, _ octets, extent span) error {
	f.data = extent.from(6)
	return f.checkSizes()
}

// checkSizes refuses headers that contradict each other, before anything is allocated for them.
func (f *Field) checkSizes() error {
	p, points := &f.Packing, f.Grid.Points
	switch {
	case f.Grid.err != nil || p.err != nil:
	case f.hasBitmap() && f.bitmap.size < int64(points+7)/8:
		return damaged("a bitmap of %d bytes for %d points", f.bitmap.size, points)
	case p.count > points || !f.hasBitmap() && p.count != points:
		return damaged("%d values for %d points", p.count, points)
	case p.fixedWidth() && f.data.size < (int64(p.count)*int64(p.Bits)+7)/8:
		return damaged("%d bytes for %d values of %d bits", f.data.size, p.count, p.Bits)
	}
	return nil
}
