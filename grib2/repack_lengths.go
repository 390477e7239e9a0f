package grib2

import (
	"slices"

	"github.com/gridpress/gridpress/grib2/internal/grouping"
	"github.com/gridpress/gridpress/grib2/internal/unpack"
	"github.com/gridpress/gridpress/internal/coding/bitcoder"
	"github.com/gridpress/gridpress/internal/wire"
)

// The lengths of a field's groups are the one thing in complex packing that does not follow from its values.

// The methods by which lengths are foreseen. A number up to maxSeed is Glahn's method with a seed of that length.
const (
	equalLengths  = iota        // each group is expected to be as long as the one before
	codedEnds                   // see [grouping.EndCoder]
	listedLengths = maxSeed + 1 // they are kept as they are
)

// mostPointsForCodedEnds trades size for speed. Coded ends make a field about 2% smaller than listed lengths do, but
// take a third of the time to convert it. A file of small fields has less to spare, and spends its time elsewhere.
const mostPointsForCodedEnds = 1 << 18

// seeds are those of NCEP's and of MDL's encoder.
var seeds = []int{10, 14}

// maxSeed bounds the work for each value.
const maxSeed = 16

func (g *groupPacker) rule(seed int) grouping.Rule {
	greatest := g.leastLength + g.lengthStep*(1<<g.lengthBits-1)
	return grouping.Rule{Seed: seed, Markers: uint32(g.markers), Least: g.leastLength, Greatest: greatest}
}

// mostMisses is how many lengths of a sample the right method may miss, being out of step at its two ends.
const mostMisses = 8

// sample returns the index of the first of some groups, and the groups. They are taken from the middle, since many
// fields start with a pole or with missing values.
func (g *groupPacker) sample() (first int, groups []unpack.Group) {
	const size = 64
	first = max(len(g.list)-size, 0) / 2
	return first, g.list[first:min(first+size, len(g.list))]
}

// chooseMethod returns the method for a field, given a sample of its groups and the values from the first of those on.
func (g *groupPacker) chooseMethod(sample []unpack.Group, values []uint32) int {
	method, misses := g.bestMethod(sample, values)
	isEmpty := func(group unpack.Group) bool { return group.Length == 0 }
	switch {
	case misses <= mostMisses:
		return method
	case g.secondOrder != nil: // Its groups end after multiples of three values, and seldom at a likely end.
		return listedLengths
	case len(g.values) > mostPointsForCodedEnds && g.aim == Quick, slices.ContainsFunc(g.list[:len(g.list)-1], isEmpty):
		return listedLengths
	}
	return codedEnds
}

// bestMethod returns the method that foresees most lengths of some groups, and how many it misses.
func (g *groupPacker) bestMethod(sample []unpack.Group, values []uint32) (best, misses int) {
	if totalLength(sample) > len(values) {
		return equalLengths, len(sample)
	}
	misses = len(sample)
	for i := 1; i < len(sample); i++ {
		if sample[i].Length == sample[i-1].Length {
			misses--
		}
	}
	for _, seed := range seeds {
		g.predictor.Start(values[:totalLength(sample)], g.rule(seed))
		missed := 0
		for _, group := range sample {
			if g.predictor.Next() != int(group.Length) {
				missed++
			}
			g.predictor.Take(int(group.Length))
		}
		if missed <= misses {
			best, misses = seed, missed
		}
	}
	return best, misses
}

// guess records the choices that the source's lists show, and takes all others to be as expected. It reports false
// where that needs the field's values.
func (g *groupPacker) guess() (guessed bool, err error) {
	first, sample := g.sample()
	size := totalLength(sample)
	tooWide := func(group unpack.Group) bool { return group.Width > integerBits }
	if g.markers > 0 || g.secondOrder != nil || size > len(g.values) || slices.ContainsFunc(sample, tooWide) {
		return false, nil
	}
	bit := g.firstBit
	for _, group := range g.list[:first] {
		bit += int(group.Length) * int(group.Width)
	}
	values := make([]uint32, size+unpack.Slack)
	unpack.Groups(values, g.log.Source, bit, sample)
	method := g.chooseMethod(sample, values[:size])
	if method == codedEnds {
		return false, nil
	}
	for at := range min(g.order, len(g.values)) {
		g.placeholder(at)
	}
	err = g.findLengthsBy(method)
	g.log.Lists[chooseOnce].Choose(0, g.lastEntry)
	return true, err
}

func totalLength(groups []unpack.Group) (total int) {
	for _, group := range groups {
		total += int(group.Length)
	}
	return total
}

// findLengths settles the length of each group. The last takes what is left.
func (g *groupPacker) findLengths() error {
	if !g.log.Recording() {
		return g.findLengthsBy(0)
	}
	first, sample := g.sample()
	return g.findLengthsBy(g.chooseMethod(sample, g.values[min(totalLength(g.list[:first]), len(g.values)):]))
}

// findLengthsBy is given the method to record. A replay ignores that.
func (g *groupPacker) findLengthsBy(method int) error {
	method = int(g.log.Lists[chooseOnce].Choose(uint32(seeds[0]), uint32(method)))
	lengths := g.lengths[:len(g.list)-1]
	for i := range lengths {
		lengths[i] = g.list[i].Length
	}
	var fit bool
	switch {
	case method == codedEnds:
		fit = g.codeEnds(lengths)
	case method == listedLengths:
		fit = g.listLengths(lengths)
	case g.log.Guessing && method != equalLengths:
		fit = totalLength(g.list[:len(lengths)]) <= len(g.values) // The rest is taken to be like the sample.
	case method <= maxSeed:
		fit = g.foreseeLengths(lengths, method)
	}
	if !fit {
		return damaged("the groups hold more than the field's values")
	}
	left := uint32(len(g.values))
	for _, length := range lengths {
		left -= length
	}
	g.lengths[len(lengths)] = left
	return nil
}

// foreseeLengths, codeEnds and listLengths record lengths or replay them. They report whether those fit the values.
func (g *groupPacker) foreseeLengths(lengths []uint32, method int) bool {
	if method != equalLengths {
		g.predictor.Start(g.values, g.rule(method))
	}
	list := &g.log.Lists[chooseLength]
	left := uint32(len(g.values))
	var length uint32
	for i, actual := range lengths {
		if method != equalLengths {
			length = uint32(g.predictor.Next())
		}
		length = list.Choose(length, actual)
		if length > left {
			return false
		}
		if method != equalLengths {
			g.predictor.Take(int(length))
		}
		lengths[i] = length
		left -= length
	}
	return true
}

func (g *groupPacker) codeEnds(lengths []uint32) bool {
	var longest uint32
	for _, length := range lengths {
		longest = max(longest, length)
	}
	longest = g.log.Lists[chooseOnce].Choose(0, longest)
	coder := bitcoder.NewEncoder(nil)
	if !g.log.Recording() {
		coder = bitcoder.NewDecoder(g.log.Keep(nil))
	}
	fit := g.ends.Code(&coder, lengths, g.values, uint32(g.markers), int(longest))
	if g.log.Recording() {
		g.log.Keep(coder.Finish())
	}
	return fit
}

func (g *groupPacker) listLengths(lengths []uint32) bool {
	var list []byte
	if g.log.Recording() {
		for _, length := range lengths {
			list = wire.AppendCount(list, int(length))
		}
	}
	r := wire.NewReader(g.log.Keep(list))
	r.Counts(lengths)
	total := 0
	for _, length := range lengths {
		total += int(length)
	}
	return r.Err() == nil && total <= len(g.values)
}
