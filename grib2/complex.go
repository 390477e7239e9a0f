package grib2

import "github.com/gridpress/gridpress/grib2/internal/unpack"

// Complex packing (templates 5.2 and 5.3) cuts a field into groups of values. Section 7 lists the groups' bases, then
// their widths, then their lengths, each list padded to a whole byte, and then every value less its group's base.
// Under template 5.3 the values are first or second differences, and the values that they start from come first.

// complexLayout is what section 5 says of the groups.
type complexLayout struct {
	groups                          int
	baseBits, widthBits, lengthBits int // the width of an entry in each list
	leastWidth                      int // is added to each listed width
	leastLength, lengthStep         int // a group's length is leastLength + lengthStep * its entry
	lastLength                      int // the last group's length, which its entry does not give
	splitting                       int // code table 5.4
	markers                         int // code table 5.5: how many of the highest values of a width mean missing
	order, descriptorSize           int // of the differences, and the bytes that each of their first values takes
}

func (p *Packing) complexLayout() complexLayout {
	s := p.section
	layout := complexLayout{
		baseBits:    p.Bits,
		splitting:   s.at(22),
		markers:     s.at(23),
		groups:      s.unsigned(32, 4),
		leastWidth:  s.at(36),
		widthBits:   s.at(37),
		leastLength: s.unsigned(38, 4),
		lengthStep:  s.at(42),
		lastLength:  s.unsigned(43, 4),
		lengthBits:  s.at(47),
	}
	if p.Template == packingDifferences {
		layout.order, layout.descriptorSize = s.at(48), s.at(49)
	}
	return layout
}

// splitByRows reports whether each row is a group. Some encoders set the code for that and list lengths all the same.
func (l *complexLayout) splitByRows() bool {
	const rowByRow = 0
	listsLengths := l.lengthBits != 0 || l.leastLength != 0 || l.groups == 1 && l.lastLength != 0
	return l.splitting == rowByRow && !listsLengths
}

// check refuses a layout that the decoder cannot follow.
func (l *complexLayout) check(count int) error {
	const mostMarkers, highestOrder, largestDescriptor = 2, 2, 8
	// One group more than values is allowed, because an encoder may end with an empty group.
	tooManyGroups := l.groups > count+1 && !l.splitByRows()
	switch {
	case l.markers > mostMarkers:
		return unsupported("missing value management %d", l.markers)
	case tooManyGroups || l.widthBits > integerBits || l.lengthBits > integerBits:
		return damaged("%d groups, with widths of %d and lengths of %d bits", l.groups, l.widthBits, l.lengthBits)
	case l.order > highestOrder || l.descriptorSize > largestDescriptor:
		return unsupported("spatial differencing of order %d with descriptors of %d bytes", l.order, l.descriptorSize)
	}
	return nil
}

// complex decodes templates 5.2 and 5.3.
func (d *decoder) complex(f *Field, src []byte, count int) error {
	layout := f.Packing.complexLayout()
	if err := layout.check(count); err != nil {
		return err
	}
	if layout.order > 0 || layout.markers > 0 {
		d.scaling.Bias = unpack.SignedBias
	}
	if layout.markers > 0 {
		d.scaling.Hole = -holeInteger
	}
	g := groupDecoder{decoder: d, src: src, markers: uint32(layout.markers)}
	lists := groupTable{
		count:       layout.groups,
		leastWidth:  layout.leastWidth,
		leastLength: layout.leastLength,
		lengthStep:  layout.lengthStep,
		lastLength:  layout.lastLength,
	}
	if layout.splitByRows() {
		var err error
		lists.length, err = d.rowLengths(f, layout.groups)
		if err != nil {
			return err
		}
	}
	bit := g.readDescriptors(layout.order, layout.descriptorSize)
	lists.bases, bit = nextList(bit, layout.baseBits, layout.groups)
	lists.widths, bit = nextList(bit, layout.widthBits, layout.groups)
	lists.lengths, bit = nextList(bit, layout.lengthBits, layout.groups)
	return g.decode(&lists, bit, count)
}

// rowLengths returns how many values each row stores, for a field whose groups are its rows.
func (d *decoder) rowLengths(f *Field, groups int) (func(row int) int, error) {
	if groups != f.Grid.Rows {
		return nil, damaged("%d groups, one a row, on a grid of %d rows", groups, f.Grid.Rows)
	}
	bitmap, err := f.file.read(f.bitmap, &d.bitmap)
	return func(row int) int {
		start, end := f.Grid.rowExtent(row)
		if !f.hasBitmap() {
			return end - start
		}
		return countOnes(bitmap, start, end)
	}, err
}

// readDescriptors reads the values from which the differences start, and the least difference. It returns the bit
// after them.
func (g *groupDecoder) readDescriptors(order, size int) int {
	g.order = order
	g.starts = make([]uint32, order)
	if order == 0 || size == 0 {
		return 0
	}
	for i := range g.starts {
		g.starts[i] = uint32(octets(g.src).unsigned(1+i*size, size))
	}
	g.minimum = uint32(octets(g.src).signed(1+order*size, size))
	return 8 * (order + 1) * size
}
