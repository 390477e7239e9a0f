package grib2

import (
	"slices"

	"github.com/gridpress/gridpress/grib2/internal/grouping"
	"github.com/gridpress/gridpress/grib2/internal/pack"
	"github.com/gridpress/gridpress/internal/ints"
)

// readDifferences fills g.values with what the groups hold. The first values of a field have no difference.
// Second-order packing leaves them out. In complex packing, a placeholder that decoders ignore stands in for each.
func (g *groupPacker) readDifferences(read integerReader, descriptors []byte) {
	if g.order == 0 {
		read(g.values)
		return
	}
	if g.secondOrder != nil {
		g.differentiate(read, g.secondOrder.minimum)
		g.values = g.values[g.order:]
		return
	}
	var minimum uint32
	if g.descriptorSize > 0 {
		minimum = uint32(octets(descriptors).signed(1+g.order*g.descriptorSize, g.descriptorSize))
	}
	if g.markers > 0 {
		read(g.values)
		g.differentiateAroundHoles(minimum)
		return
	}
	g.differentiate(read, minimum)
	for at := range min(g.order, len(g.values)) {
		g.values[at] = g.placeholder(at)
	}
}

func (g *groupPacker) placeholder(at int) uint32 {
	return g.log.Lists[chooseOnce].Choose(0, g.sourceValue(at))
}

// differentiate reads a batch at a time, so that the passes over it stay in the first-level cache.
func (g *groupPacker) differentiate(read integerReader, minimum uint32) {
	var latest [maxOrder]uint32
	for batch := range slices.Chunk(g.values, batchSize) {
		sequence := g.batch[:g.order+len(batch)]
		copy(sequence, latest[:g.order])
		read(sequence[g.order:])
		copy(latest[:], sequence[len(batch):])
		for range g.order {
			ints.Subtract(sequence[:len(sequence)-1], sequence[1:], sequence)
			sequence = sequence[:len(sequence)-1]
		}
		ints.Widen(batch, sequence, minimum)
	}
}

// differentiateAroundHoles takes one value at a time, since the runs between holes are often too short for vectors.
func (g *groupPacker) differentiateAroundHoles(minimum uint32) {
	values := g.values
	var latest, latestStep uint32
	var secondOrderMask uint32 // all ones if a step has the one before it taken off
	if g.order == 2 {
		secondOrderMask = ^secondOrderMask
	}
	at := 0
	for range g.order {
		at = grouping.EndOfRun(values, at, pack.Hole)
		if at == len(values) {
			return
		}
		latest, latestStep = values[at], values[at]-latest
		values[at] = g.placeholder(at)
		at++
	}
	for ; at < len(values); at = grouping.EndOfRun(values, at, pack.Hole) {
		for ; at < len(values) && values[at] != pack.Hole; at++ {
			step := values[at] - latest
			latest = values[at]
			values[at] = step - latestStep&secondOrderMask - minimum
			latestStep = step
		}
	}
}
