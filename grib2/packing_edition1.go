package grib2

// Flags in octet 4 of section 4 (code table 11). The low four bits count the unused bits at the section's end.
const (
	flagSpectral   = 0x80
	flagComplex    = 0x40
	flagIntegers   = 0x20
	flagMoreFlags  = 0x10
	unusedBitsMask = 0x0f
)

// allMissingScale is the binary scale factor by which ECMWF marks a field without any value.
const allMissingScale = -32767

// parsePacking1 reads the head of section 4, and gives the packing the number of edition 2's equivalent. It returns
// how many values the section holds.
func (p *parser) parsePacking1(f *Field) (pointCount, error) {
	const longestHead = 26
	start := f.Address.Sections[section1Data]
	section := span{start, f.Address.Sections[section1End] - start}
	head, err := p.peek(start, max(dataHeadSize1, min(longestHead, section.size)))
	if err != nil {
		return pointCount{}, err
	}
	packing := &f.Packing
	packing.BinaryScale = head.signed(5, 2)
	packing.Reference = head.ibm(7)
	packing.Bits = head.at(11)
	flags := head.at(4)
	f.data = section.from(12)
	floats := 0 // values that are stored as floats before the packed ones
	switch {
	case packing.BinaryScale == allMissingScale:
		packing.allMissing, packing.Bits = true, 0
	case flags&flagSpectral != 0 && flags&flagComplex != 0:
		packing.Template = packingSpectralComplex
		packing.spectral = spectralLayout1(head)
		floats = coefficientCount(packing.spectral.subset)
		f.data = section.from(19)
	case flags&flagSpectral != 0:
		packing.Template = packingSpectralSimple
		packing.spectral = &spectralLayout{mean: head.ibm(12)}
		f.data = section.from(16)
	case flags&flagComplex != 0:
		f.data = section
		return p.parseSecondOrder1(f)
	case flags&flagMoreFlags != 0 && flags&flagIntegers != 0: // ECMWF's mark of IEEE floats
		packing.Template = packingIEEE
		packing.Reference, packing.BinaryScale, packing.DecimalScale = 0, 0, 0
		packing.setPrecision(head.at(12))
		f.data = section.from(13)
	case flags&flagMoreFlags != 0:
		f.data = section.from(packing.skipMatrixHead(head))
	}
	packing.checkWidth()
	if f.data.size < 0 {
		return pointCount{}, damaged("section 4 has only %d bytes", section.size)
	}
	stored := pointsIn(f.data.size-4*int64(floats), flags&unusedBitsMask, packing.Bits)
	if packing.Template == packingSpectralSimple {
		floats = 1
	}
	if stored.likely > 0 {
		stored = pointCount{stored.likely + floats, stored.least + floats, stored.most + floats}
	}
	return stored, nil
}

// skipMatrixHead returns the octet at which values start that have the head of a matrix before them. ECMWF's wave
// model wrote that head before plain values.
func (p *Packing) skipMatrixHead(head octets) int64 {
	const matrixAtEachPoint = 0x08
	if head.at(14)&matrixAtEachPoint != 0 {
		p.err = unsupported("edition 1 packing with a matrix at each point")
	}
	coefficients := head.at(20) + head.at(22)
	return int64(25 + 4*coefficients)
}
