package grib2

import "github.com/gridpress/gridpress/grib2/internal/unpack"

// groupBatch is how many groups are read from their three lists at once.
const groupBatch = 256

// holeInteger marks missing values among signed integers.
const holeInteger = 1 << 31

// groupLists is the scratch memory for a field that is packed in groups.
type groupLists struct {
	bases, widths, lengths [groupBatch + unpack.Slack]uint32
	pending                [batchSize]unpack.Group // the groups, or parts of groups, of the batch being gathered
}

// bitList is a list of integers of one width among the packed data.
type bitList struct {
	start, width int // in bits
}

// nextList returns the list of count entries that starts at a bit, and the first whole byte after it, in bits.
func nextList(bit, width, count int) (bitList, int) {
	return bitList{bit, width}, bit + (count*width+7)&^7
}

// read unpacks count entries from the first on.
func (l bitList) read(dst []uint32, src []byte, first, count int) {
	unpack.Fixed(dst, src, l.start+first*l.width, l.width, count)
}

const lengthAsListed = -1

// groupTable says where to find the base, width and length of each group.
type groupTable struct {
	count                   int
	bases, widths, lengths  bitList
	leastWidth              int // is added to each listed width
	leastLength, lengthStep int // a group's length is leastLength + lengthStep * its entry
	lastLength              int // the last group's length in place of its entry, or lengthAsListed

	// length takes the place of the listed lengths if it is not nil. It is called once for each group, in order.
	length func(group int) int
}

// groupDecoder unpacks groups of values, each with a base, width and length of its own. The values may be differences,
// and may mark missing points.
type groupDecoder struct {
	*decoder
	src      []byte
	baseBits int    // the width of a group's base
	markers  uint32 // how many of the highest values of a width mean missing

	order   int              // of the differences; 0 if the values are stored as they are
	minimum uint32           // is added to every difference
	starts  []uint32         // the first values, which stand in place of differences, until they are used
	latest  [maxOrder]uint32 // the latest value, the latest first difference, and so on
}

// decode emits the count values of the groups, whose bits start at a bit of the source.
func (g *groupDecoder) decode(table *groupTable, bit, count int) error {
	if bit > 8*len(g.src) {
		return damaged("%d bytes for %d groups", len(g.src), table.count)
	}
	g.baseBits = table.bases.width
	lists := &g.groups
	pending := 0    // groups in the batch being gathered
	filled := 0     // values in that batch
	batchBit := bit // where that batch starts
	for first := 0; first < table.count; first += groupBatch {
		groups := min(table.count-first, groupBatch)
		table.bases.read(lists.bases[:], g.src, first, groups)
		table.widths.read(lists.widths[:], g.src, first, groups)
		table.lengths.read(lists.lengths[:], g.src, first, groups)
		for i := range groups {
			base := lists.bases[i] + g.minimum
			width := table.leastWidth + int(lists.widths[i])
			length := table.leastLength + table.lengthStep*int(lists.lengths[i])
			if table.length != nil {
				length = table.length(first + i)
			} else if first+i == table.count-1 && table.lastLength != lengthAsListed {
				length = table.lastLength
			}
			count -= length
			bit += width * length
			if width > integerBits || count < 0 || bit > 8*len(g.src) {
				return damaged("group %d, of %d values of %d bits, does not fit the field", first+i, length, width)
			}
			// A group that crosses the end of a batch is cut in parts.
			for length > 0 {
				part := min(length, batchSize-filled)
				lists.pending[pending] = unpack.Group{Base: base, Width: uint32(width), Length: uint32(part)}
				pending++
				filled += part
				length -= part
				if filled == batchSize {
					g.flush(lists.pending[:pending], batchBit, filled)
					pending, filled = 0, 0
					batchBit = bit - width*length
				}
			}
		}
	}
	if count > 0 {
		return damaged("the groups fall short by %d values", count)
	}
	g.flush(lists.pending[:pending], batchBit, filled)
	return nil
}

// flush emits a batch of count values, whose groups start at a bit of the source.
func (g *groupDecoder) flush(groups []unpack.Group, bit, count int) {
	unpack.Groups(g.integers[:], g.src, bit, groups)
	values := g.integers[:count]
	if g.markers == 0 {
		g.integrate(values)
	} else {
		g.integrateAroundHoles(values, groups)
	}
	g.emit(values)
}

// integrate turns differences into values.
func (g *groupDecoder) integrate(values []uint32) {
	for len(g.starts) > 0 && len(values) > 0 {
		values[0] = g.starts[0]
		difference := values[0]
		for i := range g.order {
			g.latest[i], difference = difference, difference-g.latest[i]
		}
		g.starts, values = g.starts[1:], values[1:]
	}
	for i := g.order - 1; i >= 0; i-- {
		g.latest[i] = unpack.Accumulate(values, g.latest[i])
	}
}

// integrateAroundHoles marks missing values, and integrates the runs between them. A group of width 0 is missing as a
// whole if its base has the mark.
func (g *groupDecoder) integrateAroundHoles(values []uint32, groups []unpack.Group) {
	markers := g.markers
	runStart, at := 0, 0
	for _, group := range groups {
		end := at + int(group.Length)
		highest := group.Base + uint32(uint64(1)<<group.Width-1)
		if group.Width == 0 {
			highest = g.minimum + uint32(uint64(1)<<g.baseBits-1)
		}
		for ; at < end; at++ {
			if highest-values[at] >= markers {
				continue
			}
			if runStart < at {
				g.integrate(values[runStart:at])
			}
			if group.Width == 0 {
				unpack.Fill(values[at:end], holeInteger)
				at = end - 1
			}
			values[at] = holeInteger
			runStart = at + 1
		}
	}
	g.integrate(values[runStart:])
}
