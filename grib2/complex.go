package grib2

import "github.com/gridpress/gridpress/grib2/internal/unpack"

// groupBatch groups are read from their three lists at once.
const groupBatch = 256

// groupLists is the scratch memory for complex packing.
type groupLists struct {
	bases, widths, lengths [groupBatch + unpack.Slack]uint32
	pending                [batchSize]unpack.Group
}

// holeInteger marks missing values among signed integers.
const holeInteger = 1 << 31

// complexField decodes templates 5.2 and 5.3: groups of values, each with a base, width and length of its own, which
// may be first or second differences and may mark missing values.
type complexField struct {
	*decoder
	src      []byte
	bit      int    // where the pending groups start
	baseBits int    // the width of a group's base
	markers  uint32 // how many of the highest values of a width mean missing

	order       int
	minimum     uint32 // of the differences
	starts      []uint32
	last, slope uint32
}

func (d *decoder) complex(f *Field, src []byte, count int) error {
	p, s := &f.Packing, f.Packing.section
	c := complexField{decoder: d, src: src, baseBits: p.Bits, markers: uint32(s.at(23))}
	groups, widthBits, lengthBits := s.unsigned(32, 4), s.at(37), s.at(47)
	if c.markers > 2 {
		return unsupported("missing value management %d", c.markers)
	}
	rowLength, err := d.rowsAsGroups(f, groups)
	if err != nil {
		return err
	}
	if groups > count+1 && rowLength == nil || widthBits > 32 || lengthBits > 32 {
		return damaged("%d groups, with widths of %d and lengths of %d bits", groups, widthBits, lengthBits)
	}
	if p.Template == packingDifferences {
		if err := c.readStarts(s.at(48), s.at(49)); err != nil {
			return err
		}
	}
	if c.order > 0 || c.markers > 0 {
		d.scaling.Bias = 0
	}
	if c.markers > 0 {
		d.scaling.Hole = -holeInteger
	}
	list := func(width int) int {
		start := c.bit
		c.bit += (groups*width + 7) &^ 7
		return start
	}
	basesAt, widthsAt, lengthsAt := list(p.Bits), list(widthBits), list(lengthBits)
	if c.bit > 8*len(src) {
		return damaged("%d bytes for %d groups", len(src), groups)
	}

	lists, leastWidth, leastLength, lengthStep := &d.groups, s.at(36), s.unsigned(38, 4), s.at(42)
	pending, filled, end := 0, 0, c.bit
	for first := 0; first < groups; first += groupBatch {
		n := min(groups-first, groupBatch)
		unpack.Fixed(lists.bases[:], src, basesAt+first*p.Bits, p.Bits, n)
		unpack.Fixed(lists.widths[:], src, widthsAt+first*widthBits, widthBits, n)
		unpack.Fixed(lists.lengths[:], src, lengthsAt+first*lengthBits, lengthBits, n)
		for i := range n {
			width, length := leastWidth+int(lists.widths[i]), leastLength+lengthStep*int(lists.lengths[i])
			if rowLength != nil {
				length = rowLength(first + i)
			} else if first+i == groups-1 {
				length = s.unsigned(43, 4)
			}
			count, end = count-length, end+width*length
			if width > 32 || count < 0 || end > 8*len(src) {
				return damaged("group %d, of %d values of %d bits, does not fit the field", first+i, length, width)
			}
			for length > 0 {
				part := min(length, batchSize-filled)
				lists.pending[pending] = unpack.Group{Base: lists.bases[i] + c.minimum, Width: uint32(width), Length: uint32(part)}
				pending, filled, length = pending+1, filled+part, length-part
				if filled == batchSize {
					c.flush(lists.pending[:pending], filled)
					pending, filled, c.bit = 0, 0, end-width*length
				}
			}
		}
	}
	if count > 0 {
		return damaged("the groups fall short by %d values", count)
	}
	c.flush(lists.pending[:pending], filled)
	return nil
}

// rowsAsGroups returns how many values each row stores if the field is split row by row, which lists no lengths, or else nil.
func (d *decoder) rowsAsGroups(f *Field, groups int) (length func(row int) int, err error) {
	const rowByRow = 0 // code table 5.4
	s := f.Packing.section
	if s.at(22) != rowByRow || s.at(47) != 0 || s.unsigned(38, 4) != 0 || groups == 1 && s.unsigned(43, 4) != 0 {
		return nil, nil
	}
	if groups != f.Grid.Rows {
		return nil, damaged("%d groups, one a row, on a grid of %d rows", groups, f.Grid.Rows)
	}
	bitmap, err := f.file.read(f.bitmap, &d.bitmap)
	return func(row int) int {
		start, end := f.Grid.rowExtent(row)
		if f.bitmap.offset == 0 {
			return end - start
		}
		return countOnes(bitmap, start, end)
	}, err
}

// readStarts reads the values from which the differences start, and their minimum.
func (c *complexField) readStarts(order, size int) error {
	if order > 2 || size > 8 {
		return unsupported("spatial differencing of order %d with descriptors of %d bytes", order, size)
	}
	if c.order = order; order == 0 {
		return nil
	}
	c.starts = make([]uint32, order)
	if size > 0 {
		for i := range c.starts {
			c.starts[i] = uint32(octets(c.src).unsigned(1+i*size, size))
		}
		c.minimum, c.bit = uint32(octets(c.src).signed(1+order*size, size)), 8*(order+1)*size
	}
	return nil
}

func (c *complexField) flush(groups []unpack.Group, count int) {
	unpack.Groups(c.integers[:], c.src, c.bit, groups)
	values := c.integers[:count]
	if c.markers == 0 {
		c.integrate(values)
	} else {
		c.integrateAroundHoles(values, groups)
	}
	c.emit(values)
}

// integrate turns differences into values.
func (c *complexField) integrate(values []uint32) {
	for ; len(c.starts) > 0 && len(values) > 0; c.starts, values = c.starts[1:], values[1:] {
		values[0], c.slope, c.last = c.starts[0], c.starts[0]-c.last, c.starts[0]
	}
	if c.order == 2 {
		c.slope = unpack.Accumulate(values, c.slope)
	}
	if c.order > 0 {
		c.last = unpack.Accumulate(values, c.last)
	}
}

// integrateAroundHoles marks missing values, and integrates the runs between them. A group of width 0 is missing as a
// whole if its base has the mark.
func (c *complexField) integrateAroundHoles(values []uint32, groups []unpack.Group) {
	start, at := 0, 0
	for _, group := range groups {
		end, highest := at+int(group.Length), group.Base+uint32(uint64(1)<<group.Width-1)
		if group.Width == 0 {
			highest = c.minimum + uint32(uint64(1)<<c.baseBits-1)
		}
		for markers := c.markers; at < end; at++ {
			if highest-values[at] >= markers {
				continue
			}
			if start < at {
				c.integrate(values[start:at])
			}
			if group.Width == 0 {
				unpack.Fill(values[at:end], holeInteger)
				at = end - 1
			}
			values[at], start = holeInteger, at+1
		}
	}
	c.integrate(values[start:])
}
