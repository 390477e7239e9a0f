package grib2

import (
	"slices"

	"github.com/gridpress/gridpress/grib2/internal/choices"
	"github.com/gridpress/gridpress/grib2/internal/grouping"
	"github.com/gridpress/gridpress/grib2/internal/pack"
	"github.com/gridpress/gridpress/grib2/internal/unpack"
)

// The kinds of choice in complex packing.
const (
	chooseOnce          = iota // the placeholders, the method, and the last group's entry in the list of lengths
	chooseLength               // of a group
	chooseBase                 // of a group
	chooseWidth                // of a group that is not constant
	chooseConstantWidth        // encoders differ on whether a constant group leaves room for markers
	chooseKindOfHole           // 0 for the primary missing value and 1 for the secondary
	chooseJoined               // 1 for a group in second-order packing that is a further piece of the one before
)

// groupPacker writes one field in complex or second-order packing. Its slices are kept for the next.
type groupPacker struct {
	complexLayout
	secondOrder *secondOrderLayout // nil in complex packing
	log         *choices.Log
	aim         Aim      // of a recording
	values      []uint32 // what the groups hold: the integers, or their differences less the least
	predictor   grouping.Predictor
	ends        grouping.EndCoder

	list []unpack.Group // the groups: in a recording the source's, and in a replay those found so far
	// lastEntry is the last entry of the list of lengths, which complex packing does not use.
	lastEntry              uint32
	firstBit               int      // where the source's groups start
	bases, widths, lengths []uint32 // the three lists as they are stored
	spans                  []grouping.Span
	batch                  [maxOrder + batchSize]uint32 // the values that went before a batch, and the batch
}

// start prepares for a field of count values.
func (g *groupPacker) start(packing *Packing, count int) (err error) {
	g.secondOrder = packing.secondOrder
	if g.secondOrder != nil {
		g.complexLayout, err = g.secondOrder.asComplex(count)
	} else {
		g.complexLayout = packing.complexLayout()
		err = g.check(count)
	}
	if err != nil {
		return err
	}
	if g.groups > count+1 {
		return damaged("%d groups for %d values", g.groups, count)
	}
	g.list = slices.Grow(g.list[:0], g.groups)[:g.groups]
	g.spans = slices.Grow(g.spans[:0], g.groups)[:g.groups]
	for _, list := range []*[]uint32{&g.bases, &g.widths, &g.lengths} {
		*list = slices.Grow((*list)[:0], g.groups+unpack.Slack)[:g.groups]
	}
	return nil
}

// complex writes templates 5.2 and 5.3, and the extended form of second-order packing.
func (p *packer) complex(packing *Packing, count int, read integerReader) error {
	g := &p.groups
	if err := g.start(packing, count); err != nil {
		return err
	}
	g.log = p.log
	defer func() { g.log = nil }()
	var descriptors []byte
	if g.log.Recording() {
		descriptors = g.readSource()
	}
	descriptors = g.log.Keep(descriptors)
	p.integers = slices.Grow(p.integers[:0], count)[:count]
	g.values = p.integers
	if g.log.Guessing {
		if guessed, err := g.guess(); guessed {
			return err
		}
	}
	p.out.Bytes(descriptors)
	g.readDifferences(read, descriptors)
	if err := g.findLengths(); err != nil {
		return err
	}
	if err := g.findBasesAndWidths(); err != nil {
		return err
	}
	g.writeLists(&p.out)
	if g.markers == 2 {
		g.markKindsOfHole()
	}
	if !g.log.Guessing {
		p.out.Groups(g.values, g.list)
	}
	return nil
}

// storedList is one of the three lists, and the width of its entries.
type storedList struct {
	entries []uint32
	width   int
}

// storedLists returns the lists in the order of the data.
func (g *groupPacker) storedLists() [3]storedList {
	bases := storedList{g.bases, g.baseBits}
	widths := storedList{g.widths, g.widthBits}
	lengths := storedList{g.lengths, g.lengthBits}
	if g.secondOrder != nil {
		return [...]storedList{widths, lengths, bases}
	}
	return [...]storedList{bases, widths, lengths}
}

// readSource reads the source's lists, and returns the descriptors before them.
func (g *groupPacker) readSource() (descriptors []byte) {
	source := g.log.Source
	bit := 0
	if g.order > 0 {
		bit = 8 * (g.order + 1) * g.descriptorSize
	}
	descriptors = source[:min(bit/8, len(source))]
	for _, stored := range g.storedLists() {
		var list bitList
		list, bit = nextList(bit, stored.width, g.groups)
		list.read(stored.entries[:g.groups+unpack.Slack], source, 0, g.groups)
	}
	g.firstBit = bit
	for i := range g.list {
		g.list[i] = unpack.Group{
			Base:   g.bases[i],
			Width:  uint32(g.leastWidth) + g.widths[i],
			Length: uint32(g.leastLength) + uint32(g.lengthStep)*g.lengths[i],
		}
	}
	g.lastEntry = g.lengths[g.groups-1]
	if g.secondOrder == nil {
		g.list[g.groups-1].Length = uint32(g.lastLength)
	}
	return descriptors
}

// sourceValue returns what the source's groups hold at an index, or 0 in a replay.
func (g *groupPacker) sourceValue(index int) uint32 {
	if !g.log.Recording() {
		return 0
	}
	bit := g.firstBit
	for _, group := range g.list {
		if index < int(group.Length) {
			return group.Base + peekField(g.log.Source, bit+index*int(group.Width), group.Width)
		}
		index -= int(group.Length)
		bit += int(group.Length) * int(group.Width)
	}
	return 0
}

func peekField(src []byte, bit int, width uint32) uint32 {
	return uint32(unpack.Peek(src, bit) >> 32 >> ((32 - width) & 63))
}

// findBasesAndWidths expects each group to be as narrow as it can be.
func (g *groupPacker) findBasesAndWidths() error {
	grouping.Spans(g.spans, g.values, g.lengths)
	if g.secondOrder != nil {
		g.joinPieces()
	}
	lists := &g.log.Lists
	markers := uint32(g.markers)
	baseOfHoles := uint32(1)<<g.baseBits - 1
	rest := g.values
	var constantWidth uint32
	for i, span := range g.spans {
		group := &g.list[i]
		group.Length = g.lengths[i]
		base := span.Low
		if g.secondOrder != nil {
			base = span.LowestBase()
		}
		group.Base = lists[chooseBase].Choose(min(base, baseOfHoles), group.Base)
		if markers > 0 && span.Constant() && !slices.Contains(rest[:group.Length], pack.Hole) {
			constantWidth = lists[chooseConstantWidth].Choose(constantWidth, group.Width)
			group.Width = constantWidth
		} else {
			group.Width = lists[chooseWidth].Choose(uint32(span.Width(markers)), group.Width)
		}
		if group.Width > integerBits {
			return damaged("a group of %d bits", group.Width)
		}
		rest = rest[group.Length:]
	}
	return nil
}

// joinPieces gives the pieces of a group the span of the whole. ECMWF's encoder cuts long groups into pieces with one
// base and width, so that the list of lengths can be narrower.
func (g *groupPacker) joinPieces() {
	first := 0 // piece of the present group
	for i := 1; i < len(g.list); i++ {
		var joined uint32
		if g.list[i].Base == g.list[i-1].Base && g.list[i].Width == g.list[i-1].Width {
			joined = 1
		}
		if g.log.Lists[chooseJoined].Choose(0, joined) != 0 {
			g.spans[first] = g.spans[first].Join(g.spans[i])
			continue
		}
		unpack.Fill(g.spans[first:i], g.spans[first])
		first = i
	}
	unpack.Fill(g.spans[first:], g.spans[first])
}

func (g *groupPacker) writeLists(out *pack.Writer) {
	for i, group := range g.list {
		g.bases[i] = group.Base
		g.widths[i] = group.Width - uint32(g.leastWidth)
		g.lengths[i] = group.Length - uint32(g.leastLength)
		if g.lengthStep > 1 {
			g.lengths[i] /= uint32(g.lengthStep)
		}
	}
	g.lengths[len(g.list)-1] = g.log.Lists[chooseOnce].Choose(0, g.lastEntry)
	for _, stored := range g.storedLists() {
		out.Fixed(stored.entries, stored.width)
		out.Align()
	}
}

// markKindsOfHole gives each hole its marker. Both kinds are NaN among the values, so the log tells them apart.
func (g *groupPacker) markKindsOfHole() {
	rest, bit := g.values, g.firstBit
	var kind uint32
	for _, group := range g.list {
		ones := uint32(1)<<group.Width - 1
		for i, value := range rest[:group.Length] {
			if value == pack.Hole && group.Width > 0 {
				var actual uint32
				if g.log.Recording() {
					actual = ones - peekField(g.log.Source, bit, group.Width)
				}
				kind = g.log.Lists[chooseKindOfHole].Choose(kind, actual)
				rest[i] = group.Base + ones - kind
			}
			bit += int(group.Width)
		}
		rest = rest[group.Length:]
	}
}
