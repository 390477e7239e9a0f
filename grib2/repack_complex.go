package grib2

import (
	"slices"

	"github.com/gridpress/gridpress/grib2/internal/choices"
	"github.com/gridpress/gridpress/grib2/internal/grouping"
	"github.com/gridpress/gridpress/grib2/internal/pack"
	"github.com/gridpress/gridpress/grib2/internal/unpack"
	"github.com/gridpress/gridpress/internal/ints"
)

// The kinds of choice in complex packing.
const (
	chooseOnce          = iota // the placeholders, the method, and the last group's entry in the list of lengths
	chooseLength               // of a group
	chooseBase                 // of a group
	chooseWidth                // of a group that is not constant
	chooseConstantWidth        // encoders differ on whether a constant group leaves room for markers
	chooseKindOfHole           // 0 for the primary missing value and 1 for the secondary
)

// groupPacker writes one field in complex packing. Its slices are kept for the next.
type groupPacker struct {
	complexLayout
	log       *choices.Log
	values    []uint32 // what the groups hold: the integers, or their differences less the least
	predictor grouping.Predictor
	ends      grouping.EndCoder

	list []unpack.Group // the groups: in a recording the source's, and in a replay those found so far
	// lastEntry is the last entry of the list of lengths, which no decoder reads.
	lastEntry              uint32
	firstBit               int      // where the source's groups start
	bases, widths, lengths []uint32 // the three lists as they are stored
	spans                  []grouping.Span
	batch                  [2 + batchSize]uint32 // the values that went before a batch, and the batch
}

// complex writes templates 5.2 and 5.3.
func (p *packer) complex(packing *Packing, count int, read integerReader) error {
	g := &p.groups
	g.complexLayout = packing.complexLayout()
	g.log = p.log
	defer func() { g.log = nil }()
	if err := g.check(count); err != nil {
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
	var descriptors []byte
	if g.log.Recording() {
		descriptors = g.readSource()
	}
	descriptors = g.log.Keep(descriptors)
	if g.log.Guessing {
		return g.guess(count)
	}
	p.out.Bytes(descriptors)

	g.values = p.readAll(count, read)
	if g.order > 0 {
		var minimum uint32
		if g.descriptorSize > 0 {
			minimum = uint32(octets(descriptors).signed(1+g.order*g.descriptorSize, g.descriptorSize))
		}
		g.differentiate(minimum)
	}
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
	p.out.Groups(g.values, g.list)
	return nil
}

// readSource reads the source's lists, and returns the descriptors before them.
func (g *groupPacker) readSource() (descriptors []byte) {
	source := g.log.Source
	bit := 0
	if g.order > 0 {
		bit = 8 * (g.order + 1) * g.descriptorSize
	}
	descriptors = source[:min(bit/8, len(source))]
	read := func(dst []uint32, width int) {
		var list bitList
		list, bit = nextList(bit, width, g.groups)
		list.read(dst[:g.groups+unpack.Slack], source, 0, g.groups)
	}
	read(g.bases, g.baseBits)
	read(g.widths, g.widthBits)
	read(g.lengths, g.lengthBits)
	g.firstBit = bit
	for i := range g.list {
		g.list[i] = unpack.Group{
			Base:   g.bases[i],
			Width:  uint32(g.leastWidth) + g.widths[i],
			Length: uint32(g.leastLength) + uint32(g.lengthStep)*g.lengths[i],
		}
	}
	g.lastEntry = g.lengths[g.groups-1]
	g.list[g.groups-1].Length = uint32(g.lastLength)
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

// differentiate replaces the integers with their differences less the minimum, passing over holes. The first ones have
// no difference; a placeholder that decoders ignore stands in for each.
func (g *groupPacker) differentiate(minimum uint32) {
	buffer := &g.batch
	known := 0
	for at := 0; at < len(g.values); {
		batch := g.values[at:min(at+batchSize, len(g.values))]
		if g.markers > 0 {
			if batch[0] == pack.Hole {
				at = grouping.EndOfRun(g.values, at, pack.Hole)
				continue
			}
			if hole := slices.Index(batch, pack.Hole); hole >= 0 {
				batch = batch[:hole]
			}
		}
		if known < g.order {
			buffer[known] = batch[0]
			batch[0] = g.log.Lists[chooseOnce].Choose(0, g.sourceValue(at))
			known++
			at++
			continue
		}
		sequence := append(buffer[:known], batch...)
		var latest [2]uint32
		copy(latest[:], sequence[len(batch):])
		for range g.order {
			ints.Subtract(sequence[:len(sequence)-1], sequence[1:], sequence)
			sequence = sequence[:len(sequence)-1]
		}
		ints.Widen(batch, sequence, minimum)
		copy(buffer[:], latest[:])
		at += len(batch)
	}
}

// findBasesAndWidths expects each group to be as narrow as it can be.
func (g *groupPacker) findBasesAndWidths() error {
	grouping.Spans(g.spans, g.values, g.lengths)
	lists := &g.log.Lists
	markers := uint32(g.markers)
	baseOfHoles := uint32(1)<<g.baseBits - 1
	rest := g.values
	var constantWidth uint32
	for i, span := range g.spans {
		group := &g.list[i]
		group.Length = g.lengths[i]
		group.Base = lists[chooseBase].Choose(min(span.Low, baseOfHoles), group.Base)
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
	write := func(list []uint32, width int) {
		out.Fixed(list, width)
		out.Align()
	}
	write(g.bases, g.baseBits)
	write(g.widths, g.widthBits)
	write(g.lengths, g.lengthBits)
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
