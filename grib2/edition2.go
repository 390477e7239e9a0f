package grib2

// Bitmap indicators (code table 6.0).
const (
	bitmapFollows  = 0
	bitmapAsBefore = 254
	bitmapNone     = 255
)

// maxHeader is more than any known template needs with its lists.
const maxHeader = 1 << 20

func (p *parser) parseEdition2(f *Field) error {
	steps := []struct {
		number       int
		least, limit int64
		parse        func(*parser, *Field, octets, span) error
	}{
		{1, 21, 26, (*parser).parseIdentification},
		{2, 5, 32, (*parser).parseLocalUse},
		{3, 14, maxHeader, (*parser).parseGridSection},
		{4, 11, maxHeader, (*parser).parseProduct},
		{5, 11, maxHeader, (*parser).parsePacking},
		{6, 6, 6, (*parser).parseBitmap},
		{7, 5, 32, (*parser).parseData},
	}
	for _, step := range steps {
		if step.number == 2 && f.Address.Sections[2] == 0 {
			continue
		}
		section, extent, err := p.header(f, step.number, step.least, step.limit)
		if err == nil {
			err = step.parse(p, f, section, extent)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (*parser) parseIdentification(f *Field, s octets, _ span) error {
	f.Centre, f.SubCentre = s.unsigned(6, 2), s.unsigned(8, 2)
	f.ReferenceTime, f.Product.err = s.date(13)
	f.Product.fail(calendarFault(s))
	f.Product.keys.read(s, 10, "tablesVersion", "localTablesVersion", "significanceOfReferenceTime")
	f.Product.keys.read(s, 20, "productionStatusOfProcessedData", "typeOfProcessedData")
	return nil
}

const centreECMWF = 98

// parseLocalUse reads the labels of ECMWF's archive, with which all its local definitions start.
func (*parser) parseLocalUse(f *Field, s octets, _ span) error {
	if f.Centre == centreECMWF && len(s) >= 17 {
		f.Product.keys.add("marsClass", s.unsigned(8, 2))
		f.Product.keys.add("marsType", s.unsigned(10, 2))
		f.Product.keys.add("marsStream", s.unsigned(12, 2))
		f.Product.Experiment = printable(s[13:17])
	}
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
	case f.bitmap.offset != 0 && f.bitmap.size < int64(points+7)/8:
		return damaged("a bitmap of %d bytes for %d points", f.bitmap.size, points)
	case p.count > points || f.bitmap.offset == 0 && p.count != points:
		return damaged("%d values for %d points", p.count, points)
	case p.fixedWidth() && f.data.size < (int64(p.count)*int64(p.Bits)+7)/8:
		return damaged("%d bytes for %d values of %d bits", f.data.size, p.count, p.Bits)
	}
	return nil
}
