package grib2

import (
	"slices"

	"github.com/gridpress/gridpress/grib2/internal/unpack"
)

// Second-order packing is edition 1's forerunner of complex packing: groups of "second-order" values, each added to
// its group's "first-order" value. The WMO's three forms cut groups at the rows or at the marks of a secondary bitmap.
// ECMWF's extended form lists the groups' lengths and may store differences; edition 2 has it as 5.50001 and 5.50002.

// Flags in octet 14 of edition 1's section 4.
const (
	flagMatrix          = 0x40
	flagSecondaryBitmap = 0x20
	flagVaryingWidths   = 0x10
	flagExtended        = 0x08
	flagBoustrophedonic = 0x04
	differenceOrderMask = 0x03
)

// The octets of edition 1's section 4 before the first values or the lists.
const plainHeadSize, extendedHeadSize = 21, 25

// maxOrder is the highest order of differences.
const maxOrder = 3

// secondOrderLayout is what the headers say of the groups.
type secondOrderLayout struct {
	flags                           int // as in edition 1
	groups                          int
	baseBits, widthBits, lengthBits int
	listsAt                         int // the byte of the field's data at which the lists start

	starts  []uint32 // the values from which the differences start: as many as their order
	minimum uint32   // is added to every difference
}

// readStarts reads the first values and the least difference, of a width each, and returns the bytes that they take.
func (l *secondOrderLayout) readStarts(data []byte, order, width int) (int, error) {
	if order > maxOrder || width > integerBits+1 || width == 0 {
		return 0, unsupported("second-order packing with differences of order %d in %d bits", order, width)
	}
	at := func(i int) uint64 { return unpack.Peek(data, i*width) >> (64 - width) }
	for i := range order {
		l.starts = append(l.starts, uint32(at(i)))
	}
	sign := uint64(1) << (width - 1)
	l.minimum = uint32(at(order) &^ sign)
	if at(order)&sign != 0 {
		l.minimum = -l.minimum
	}
	return ((order+1)*width + 7) / 8, nil
}

// parseSecondOrder2 reads templates 5.50001 and 5.50002. Only the second has an octet of flags.
func (p *Packing) parseSecondOrder2(s octets) {
	const boustrophedonic = 0x80
	l := &secondOrderLayout{
		flags:      flagExtended,
		baseBits:   s.at(21),
		groups:     s.unsigned(22, 4),
		widthBits:  s.at(30),
		lengthBits: s.at(31),
	}
	p.secondOrder = l
	orderAt := 32
	if p.Template == packingSecondOrder {
		p.boustrophedonic = s.at(32)&boustrophedonic != 0
		orderAt++
	}
	if order := s.at(orderAt); order > 0 && l.groups > 0 {
		_, p.err = l.readStarts(s[min(orderAt+1, len(s)):], order, s.at(orderAt+1))
	}
}

// parseSecondOrder1 reads the head of edition 1's section 4, which is the field's data, and counts its values.
func (p *parser) parseSecondOrder1(f *Field) (pointCount, error) {
	const mostStarts = 1 + 4*5
	head, err := p.peek(f.data.offset, min(f.data.size, extendedHeadSize+mostStarts))
	if err != nil {
		return pointCount{}, err
	}
	f.Packing.parseSecondOrderHead(head)
	// The other forms have a count of two octets, which is of no use for a large field.
	if f.Packing.secondOrder.flags&(flagMatrix|flagExtended) != flagExtended {
		return pointCount{}, nil
	}
	return p.countSecondOrder(f)
}

// parseSecondOrderHead reads the octets of edition 1's section 4 that come before the lists.
func (p *Packing) parseSecondOrderHead(head octets) {
	l := &secondOrderLayout{
		flags:     head.at(14),
		baseBits:  head.at(11),
		groups:    head.unsigned(17, 2) + head.at(21)<<16,
		widthBits: 8,
		listsAt:   plainHeadSize,
	}
	p.Template = packingSecondOrder
	p.secondOrder = l
	if l.flags&flagMatrix != 0 {
		p.err = unsupported("edition 1 packing with a matrix at each point")
		return
	}
	p.boustrophedonic = l.flags&flagBoustrophedonic != 0 && l.flags&(flagExtended|flagSecondaryBitmap) != 0
	if l.flags&flagExtended == 0 {
		return
	}
	l.widthBits, l.lengthBits, l.listsAt = head.at(22), head.at(23), extendedHeadSize
	if order := l.flags & differenceOrderMask; order > 0 {
		var size int
		size, p.err = l.readStarts(head[min(extendedHeadSize+1, len(head)):], order, head.at(26))
		l.listsAt += 1 + size
	}
}

// asComplex describes the groups of a field of count values to the packer, which knows only the extended form.
func (l *secondOrderLayout) asComplex(count int) (complexLayout, error) {
	if l.flags&flagExtended == 0 {
		return complexLayout{}, unsupported("%s cannot be made again", l.name())
	}
	if l.groups == 0 || len(l.starts) > count || max(l.baseBits, l.widthBits, l.lengthBits) > integerBits {
		return complexLayout{}, damaged("%d groups with bases of %d bits, for %d values", l.groups, l.baseBits, count)
	}
	layout := complexLayout{groups: l.groups, lengthStep: 1, order: len(l.starts)}
	layout.baseBits, layout.widthBits, layout.lengthBits = l.baseBits, l.widthBits, l.lengthBits
	return layout, nil
}

// countSecondOrder adds up the lengths of the groups.
func (p *parser) countSecondOrder(f *Field) (pointCount, error) {
	l := f.Packing.secondOrder
	_, lengthsAt := nextList(8*l.listsAt, l.widthBits, l.groups)
	lengths := span{f.data.offset + int64(lengthsAt/8), int64(l.groups*l.lengthBits+7) / 8}
	if l.lengthBits > integerBits || lengths.end() > f.data.end() {
		return pointCount{}, damaged("%d groups with lengths of %d bits do not fit", l.groups, l.lengthBits)
	}
	list, err := p.peek(lengths.offset, lengths.size)
	if err != nil || l.lengthBits == 0 {
		return pointCount{}, err
	}
	count := len(l.starts)
	for group := range l.groups {
		count += int(unpack.Peek(list, group*l.lengthBits) >> (64 - l.lengthBits))
	}
	return exactly(count), nil
}

// name returns what ecCodes calls the form.
func (l *secondOrderLayout) name() string {
	switch {
	case l.flags&flagExtended != 0:
		return "grid_second_order"
	case l.flags&flagSecondaryBitmap == 0:
		return "grid_second_order_row_by_row"
	case l.flags&flagVaryingWidths == 0:
		return "grid_second_order_constant_width"
	}
	return "grid_second_order_general_grib1"
}

// secondOrder decodes every form of second-order packing.
func (d *decoder) secondOrder(f *Field, src []byte, count int) error {
	l := f.Packing.secondOrder
	if l.groups > max(count, f.Grid.Rows) || len(l.starts) > count ||
		max(l.baseBits, l.widthBits, l.lengthBits) > integerBits {
		return damaged("%d groups with bases of %d bits, for %d values", l.groups, l.baseBits, count)
	}
	table := groupTable{count: l.groups, lengthStep: 1, lastLength: lengthAsListed}
	bit := 8 * l.listsAt
	if l.flags&(flagExtended|flagVaryingWidths) == 0 { // one octet has the width of all groups
		table.leastWidth = octets(src).at(l.listsAt + 1)
		bit += 8
	} else {
		table.widths, bit = nextList(bit, l.widthBits, l.groups)
	}
	switch {
	case l.flags&flagExtended != 0:
		table.lengths, bit = nextList(bit, l.lengthBits, l.groups)
	case l.flags&flagSecondaryBitmap != 0:
		table.length = markedLengths(src[min(bit/8, len(src)):], count)
		_, bit = nextList(bit, 1, count)
	default:
		var err error
		table.length, err = d.rowLengths(f, l.groups)
		if err != nil {
			return err
		}
	}
	table.bases, bit = nextList(bit, l.baseBits, l.groups)

	// Unlike in complex packing, no group has a place for the first values.
	g := groupDecoder{decoder: d, src: src, order: len(l.starts), minimum: l.minimum, starts: l.starts}
	first := slices.Clone(l.starts)
	g.integrate(first)
	d.emit(first)
	return g.decode(&table, bit, count-len(first))
}

// markedLengths returns the length of one group after another, from a bitmap that marks the first value of each.
func markedLengths(marks []byte, count int) func(int) int {
	start := 0
	return func(int) int {
		if start >= count {
			return 0
		}
		length := 1 + runOfBits(marks, start+1, count, false)
		start += length
		return length
	}
}
