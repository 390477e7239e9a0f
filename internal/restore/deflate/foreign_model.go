package deflate

import (
	"math/bits"

	"github.com/gridpress/gridpress/internal/coding/bitcoder"
)

const (
	fullWindow = 1 << 15
	// mostTries trades the speed of foreign streams against the size of their corrections at high levels.
	mostTries = 32
	// mostOffers is the most matches that are offered at one position.
	mostOffers = mostTries + 2
)

// An offer is a match that a deflater may have taken.
type offer struct {
	token
	source int // how it was found: see finder.search
}

// offers are the matches at one position, from the least to the most likely.
type offers struct {
	position int
	list     []offer
	longest  int
	buffer   [mostOffers]offer
}

// A finder finds matches in the ways that deflaters do. Its tables hold one more than a position, or 0.
type finder struct {
	src    []byte
	linked int // the number of strings that have been linked

	latest3, latest4 [1 << 15]uint32  // by the hash of three and of four bytes
	before3, before4 [ringSize]uint32 // by position: what those tables held before it
	latestStart      [1 << 16]uint32  // by the hash of four bytes, but only where a token started
	found            [2]offers        // at an even and at an odd position
}

func (f *finder) start(src []byte) {
	f.src, f.linked = src, 0
	clear(f.latest3[:])
	clear(f.latest4[:])
	clear(f.latestStart[:])
	f.found[0].position, f.found[1].position = -1, -1
}

// search returns the nearest match of three bytes, with the source 0, and each longer one along the chain of four, with
// the number of bits in its place on the chain.
func (f *finder) search(position int) *offers {
	o := &f.found[position&1]
	if o.position == position {
		return o
	}
	o.position, o.list, o.longest = position, o.buffer[:0], 0
	if position+4 > len(f.src) {
		return o
	}
	t := textOf(f.src)
	for ; f.linked <= position; f.linked++ {
		word := t.load32(f.linked)
		three, four := &f.latest3[word<<8*goldenRatio>>17], &f.latest4[word*goldenRatio>>17]
		f.before3[uint16(f.linked)], f.before4[uint16(f.linked)] = *three, *four
		*three, *four = uint32(f.linked+1), uint32(f.linked+1)
	}
	earliest := max(position-fullWindow, 0)
	limit := min(maxMatch, len(f.src)-position)
	word := t.load32(position)
	if candidate := int(f.before3[uint16(position)]) - 1; candidate >= earliest {
		if difference := t.load32(candidate) ^ word; difference != 0 && difference<<8 == 0 {
			o.list, o.longest = append(o.list, offer{token{minMatch, position - candidate}, 0}), minMatch
		}
	}
	candidate := position
	for try := uint(1); try <= mostTries && o.longest < limit; try++ {
		candidate = int(f.before4[uint16(candidate)]) - 1
		if candidate < earliest {
			break
		}
		tail := max(o.longest, minMatch) - minMatch
		if t.load32(candidate+tail) != t.load32(position+tail) {
			continue
		}
		if length := t.commonLength(candidate, position, limit); length > max(o.longest, minMatch) {
			o.list, o.longest = append(o.list, offer{token{length, position - candidate}, bits.Len(try)}), length
		}
	}
	return o
}

// startMatch returns the match of four bytes or more at the last token that started with the same hash, if there is
// one, and notes that a token starts here. Quick deflaters know no other strings.
func (f *finder) startMatch(position int) token {
	if position+4 > len(f.src) {
		return token{}
	}
	t := textOf(f.src)
	slot := &f.latestStart[t.load32(position)*goldenRatio>>16]
	candidate := int(*slot) - 1
	*slot = uint32(position + 1)
	if candidate < max(position-fullWindow, 0) || candidate == position || t.load32(candidate) != t.load32(position) {
		return token{}
	}
	return token{t.commonLength(candidate, position, min(maxMatch, len(f.src)-position)), position - candidate}
}

// models learn a deflater's habits.
type models struct {
	isLiteral  [8][3][2][2]bitcoder.Bit // by the offers here and next, the start match, and the last token
	isEnd      bitcoder.Bit
	isStart    [3][2]bitcoder.Bit    // by its length against the longest offer's, and whether it is an offer
	isOffer    [3][7][3]bitcoder.Bit // by the offers that were passed over, the source, and the length
	isWhole    [3][2]bitcoder.Bit    // by the length, and whether the match was offered
	distance   bitcoder.Number
	shortBy    bitcoder.Number
	afterMatch int // 1 if the last token was a match
}

func classOfLength(length int) int { return min(bits.Len(uint(length>>3)), 2) }

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// codeToken encodes a token, or decodes one, which need not fit the contents.
func (f *foreigner) codeToken(position int, actual token) token {
	m, c := &f.models, &f.coder
	here := f.finder.search(position)
	start := f.finder.startMatch(position)
	class, gain := 0, 0
	if here.longest > 0 {
		class = min(here.longest, 8) - 1
		if here.longest == minMatch && here.list[0].distance <= tooFar {
			class = 1
		}
		// A lazy deflater passes a match over for a longer one at the next position.
		gain = min(max(f.finder.search(position+1).longest-here.longest, 0), 2)
	}
	model := &m.isLiteral[class][gain][oneIf(start.length > 0)][m.afterMatch]
	m.afterMatch = 0
	if c.Flag(model, actual.length == 1) {
		return token{length: 1}
	}
	if c.Flag(&m.isEnd, actual.length == 0) {
		return token{}
	}
	m.afterMatch = 1

	whole, offered := f.codeOffer(here, start, actual.distance)
	if !offered {
		whole.distance = 1 + int(c.Uint(&m.distance, uint64(actual.distance-1))%fullWindow)
		if whole.distance <= position {
			limit := min(maxMatch, len(f.finder.src)-position)
			whole.length = textOf(f.finder.src).commonLength(position-whole.distance, position, limit)
		}
	}
	if !c.Flag(&m.isWhole[classOfLength(whole.length)][oneIf(offered)], actual.length == whole.length) {
		whole.length -= int(c.Uint(&m.shortBy, uint64(whole.length-actual.length)) % maxMatch)
	}
	whole.length = max(whole.length, minMatch)
	return whole
}

// codeOffer returns the offer that has the actual distance, and whether there is one.
func (f *foreigner) codeOffer(here *offers, start token, distance int) (token, bool) {
	m, c := &f.models, &f.coder
	if start.length > 0 {
		isOffer := false
		for _, o := range here.list {
			isOffer = isOffer || o.distance == start.distance
		}
		shorter := min(max(here.longest-start.length, -1), 1) + 1
		if c.Flag(&m.isStart[shorter][oneIf(isOffer)], distance == start.distance) {
			return start, true
		}
	}
	for passed := range here.list {
		o := here.list[len(here.list)-1-passed]
		model := &m.isOffer[min(passed, 2)][o.source][classOfLength(o.length)]
		if o.distance != start.distance && c.Flag(model, distance == o.distance) {
			return o.token, true
		}
	}
	return token{}, false
}
