package grib2

import (
	"slices"

	"github.com/gridpress/gridpress/grib2/internal/grouping"
	"github.com/gridpress/gridpress/grib2/internal/unpack"
	"github.com/gridpress/gridpress/internal/coding/bitcoder"
)

// The lengths of a field's groups are the one thing in complex packing that does not follow from its values.

// The methods by which lengths are foreseen. A higher number is Glahn's method with a seed of that length.
const (
	equalLengths = iota // each group is expected to be as long as the one before
	codedEnds           // see [grouping.EndCoder]
)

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

// guess records the choices that are made once, if a sample of the source's groups holds no surprise.
func (g *groupPacker) guess(count int) error {
	first, sample := g.sample()
	size := totalLength(sample)
	tooWide := func(group unpack.Group) bool { return group.Width > integerBits }
	if g.markers > 0 || size > count || slices.ContainsFunc(sample, tooWide) {
		return errNoGuess
	}
	bit := g.firstBit
	for _, group := range g.list[:first] {
		bit += int(group.Length) * int(group.Width)
	}
	values := make([]uint32, size+unpack.Slack)
	unpack.Groups(values, g.log.Source, bit, sample)
	method, misses := g.bestMethod(sample, values[:size])
	if misses > mostMisses {
		return errNoGuess
	}
	once := &g.log.Lists[chooseOnce]
	for i := range min(g.order, count) {
		once.Choose(0, g.sourceValue(i))
	}
	once.Choose(uint32(seeds[0]), uint32(method))
	if method == equalLengths {
		g.log.Lists[chooseLength].Choose(0, g.list[0].Length)
	}
	once.Choose(0, g.lastEntry)
	return nil
}

func totalLength(groups []unpack.Group) (total int) {
	for _, group := range groups {
		total += int(group.Length)
	}
	return total
}

// findLengths settles the length of each group. The last takes what is left.
func (g *groupPacker) findLengths() error {
	var method int
	if g.log.Recording() {
		first, sample := g.sample()
		var misses int
		method, misses = g.bestMethod(sample, g.values[min(totalLength(g.list[:first]), len(g.values)):])
		isEmpty := func(group unpack.Group) bool { return group.Length == 0 }
		if misses > mostMisses && !slices.ContainsFunc(g.list[:len(g.list)-1], isEmpty) {
			method = codedEnds
		}
	}
	method = int(g.log.Lists[chooseOnce].Choose(uint32(seeds[0]), uint32(method)))
	lengths := g.lengths[:len(g.list)-1]
	for i := range lengths {
		lengths[i] = g.list[i].Length
	}
	var fit bool
	if method == codedEnds {
		fit = g.codeEnds(lengths)
	} else if method <= maxSeed {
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

// foreseeLengths and codeEnds record lengths or replay them. They report whether those fit the values.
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
