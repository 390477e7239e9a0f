package grib2

import (
	"math"
	"time"
)

// locateEdition1 finds the sections of an edition 1 message, which has one field.
func (p *parser) locateEdition1(offset, size int64) ([]Address, int64, error) {
	address, at, flags := Address{Sections: [8]int64{offset}}, offset+8, 0
	var length int64
	for number := 1; number <= 4; number++ {
		if number == 2 && flags&0x80 == 0 || number == 3 && flags&0x40 == 0 {
			continue
		}
		head, err := p.peek(at+length, 8)
		if err != nil {
			return nil, 0, err
		}
		at += length
		address.Sections[number], length = at, int64(head.unsigned(1, 3))
		if number == 1 {
			flags = head.at(8)
		}
	}
	// ECMWF counts a message of over 8 MB in units of 120 bytes, and puts the excess where the data's length was.
	const large, unit = 1 << 23, 120
	if size >= large && length < unit {
		size = (size-large)*unit - length + 4
		length = offset + size - 4 - at
	}
	if length < 11 || at+length > offset+size-4 {
		return nil, 0, damaged("its sections do not fit its length of %d bytes", size)
	}
	address.Sections[5] = at + length
	return []Address{address}, offset + size, p.checkEnd(offset + size)
}

func (p *parser) parseEdition1(f *Field) error {
	definition, _, err := p.header(f, 1, 28, 256)
	if err != nil {
		return err
	}
	f.parseProduct1(definition)
	f.Packing.DecimalScale = definition.signed(27, 2)
	if f.Address.Sections[2] == 0 {
		f.Grid, _ = shared(p.grids, definition[4:7], func(octets) (*Grid, error) {
			return &Grid{Type: "unknown", err: unsupported("edition 1 grid %d from a centre's catalogue", definition.at(7))}, nil
		})
	} else if err := p.parseGridSection1(f); err != nil {
		return err
	}
	f.Packing.count = f.Grid.Points
	if f.Address.Sections[3] != 0 {
		head, extent, err := p.header(f, 3, 6, 6)
		if err != nil {
			return err
		}
		if f.bitmap, f.Packing.count = extent.from(7), countFromBitmap; head.unsigned(5, 2) != 0 {
			f.Packing.err = unsupported("predefined bitmap %d", head.unsigned(5, 2))
		}
	}
	data := span{f.Address.Sections[4], f.Address.Sections[5] - f.Address.Sections[4]}
	head, err := p.peek(data.offset, 11)
	if err != nil {
		return err
	}
	f.data = data.from(12)
	f.Packing.BinaryScale, f.Packing.Reference, f.Packing.Bits = head.signed(5, 2), head.ibm(7), head.at(11)
	const spectral, secondOrder, moreFlags = 0x80, 0x40, 0x10
	if flags := head.at(4) & (spectral | secondOrder | moreFlags); flags != 0 {
		f.Packing.Template, f.Packing.err = -1, unsupported("edition 1 spectral, second-order or matrix packing (flags %#x)", flags)
	}
	f.Packing.checkWidth()
	return f.checkSizes()
}

func (p *parser) parseGridSection1(f *Field) error {
	s, _, err := p.header(f, 2, 32, maxHeader)
	if err != nil {
		return err
	}
	// Vertical coordinates lie between the grid and its list of row lengths, and differ among fields of one grid.
	fixed, rows := s, octets(nil)
	if count, at := s.at(4), s.at(5); (count > 0 || s.missing(7, 2)) && at > 32 && at != 255 && at-1+4*count <= len(s) {
		fixed, rows = s[:at-1], s[at-1+4*count:]
		f.Product.Coefficients = p.parseCoefficients(s[at-1:][:4*count], octets.ibm)
	}
	key := append(append(octets{0, 0, 0, 0, 0}, fixed[5:]...), rows...)
	f.Grid, err = shared(p.grids, key, func(octets) (*Grid, error) { return parseGrid1(fixed, rows) })
	return err
}

func (f *Field) parseProduct1(s octets) {
	f.Centre, f.SubCentre = s.at(5), s.at(26)
	p := &f.Product
	p.Template, p.Member = -1, -1
	f.ReferenceTime, p.err = date((s.at(25)-1)*100+s.at(13), s.at(14), s.at(15), s.at(16), s.at(17), 0)
	p.keys.add("table2Version", s.at(4))
	p.keys.add("generatingProcessIdentifier", s.at(6))
	p.keys.read(s, 9, "indicatorOfParameter", "indicatorOfTypeOfLevel")
	p.keys.add("timeRangeIndicator", s.at(21))
	p.parseLevel1(s)
	f.parseStep1(s)
	const centreNCEP = 7
	switch {
	case len(s) >= 52 && (f.Centre == centreECMWF || f.SubCentre == centreECMWF):
		p.parseLabels1(s)
	case len(s) >= 45 && f.Centre == centreNCEP && s.at(41) == 1: // its ensemble extension
		p.keys.add("typeOfEnsembleForecast", s.at(42))
		p.keys.add("productIdentifier", s.at(44))
		p.Member = s.at(43)
	}
}

// parseLevel1 reads code table 3, in which a layer's two surfaces take an octet each.
func (p *Product) parseLevel1(s octets) {
	p.Level = Level{Surface: s.at(10), Value: float64(s.unsigned(11, 2)), Bottom: math.NaN()}
	switch p.Level.Surface {
	case 101, 104, 106, 108, 110, 112, 114, 116, 120, 121, 128, 141:
		p.Level.Value, p.Level.Bottom = float64(s.at(11)), float64(s.at(12))
		p.keys.read(s, 11, "topLevel", "bottomLevel")
	}
	p.keys.add("level", int(p.Level.Value))
}

// parseStep1 reads code tables 4 and 5.
func (f *Field) parseStep1(s octets) {
	p, unit, first, second := &f.Product, s.at(18), s.at(19), s.at(20)
	switch unit { // to edition 2's numbers
	case 13, 14:
		unit += unitQuarterHour - 13
	case 254:
		unit = unitSecond
	}
	switch indicator := s.at(21); {
	case indicator == 10:
		first = s.unsigned(19, 2)
		second = first
	case indicator < 2 || indicator > 5:
		// Means over many forecasts or analyses start from the first one's step; the keys keep the rest.
		if indicator > 10 {
			p.keys.add("P2", second)
			p.keys.add("numberIncludedInAverage", s.unsigned(22, 2))
		}
		second = first
	}
	var start time.Duration
	start, p.Step = p.duration(f.ReferenceTime, unit, first), p.duration(f.ReferenceTime, unit, second)
	p.Window = p.Step - start
}

// parseLabels1 reads ECMWF's local definitions.
func (p *Product) parseLabels1(s octets) {
	p.keys.read(s, 42, "marsClass", "marsType")
	p.keys.add("marsStream", s.unsigned(44, 2))
	p.Experiment = printable(s[45:49])
	switch s.at(41) {
	case 1, 17, 18, 19, 26, 27, 28, 30, 31, 36, 37, 40, 49, 50:
		p.Member = s.at(50)
		p.keys.add("numberOfForecastsInEnsemble", s.at(51))
	case 13: // wave spectra
		p.Member = s.at(50)
		p.keys.read(s, 52, "directionNumber", "frequencyNumber")
	case 12, 15, 16, 23: // seasonal forecasts
		p.Member = s.unsigned(50, 2)
		p.keys.add("systemNumber", s.unsigned(52, 2))
		p.keys.add("methodNumber", s.unsigned(54, 2))
	}
}
