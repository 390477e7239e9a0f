package grouping

import (
	"math/bits"
	"slices"

	"github.com/gridpress/gridpress/internal/coding/bitcoder"
)

const (
	// window is how many values ahead are looked at to tell that they have become narrower.
	window = 16
	// widestGap bounds how far past a group's end the search for a likely end goes.
	widestGap = 256
)

// The reasons why a group may end before a value.
const (
	widens  = iota // the value would make the group wider
	narrows        // the values from there on are narrower without the one before
	isLong         // the group is the longest of the field, or there has been no other reason for a while
	noReason
)

// EndCoder codes the lengths of groups that were cut by some other method than Glahn's, such as that of wgrib2 and
// ecCodes. Any good method ends most groups where the width changes, so it codes which of those places a group reaches.
// That takes half as many bits as the length itself. Its zero value is ready.
type EndCoder struct {
	ahead []uint8 // for each position, the width of the window from there on
}

// Code encodes or decodes lengths, none of which is over longest. It reports whether they fit the values.
func (c *EndCoder) Code(coder *bitcoder.Coder, lengths, values []uint32, markers uint32, longest int) bool {
	c.ahead = slices.Grow(c.ahead[:0], len(values))[:len(values)]
	clear(c.ahead[max(len(values)-window, 0):])
	windowWidths(c.ahead, values, window, markers)
	// A model is picked by the reason, by the length so far, and by how the width ahead compares with the group's.
	var passes [noReason][4][5]bitcoder.Bit
	var reaches [noReason]bitcoder.Bit
	ahead := c.ahead
	for i, actual := range lengths {
		limit := min(longest, len(values))
		if limit == 0 {
			return false
		}
		span := spanOf(values[:1])
		for length := 0; ; {
			passed := length
			var reason, width int
			length, reason, width, span = nextEnd(values[:limit], ahead, length, span, markers)
			if length < limit {
				contrast := min(max(int(ahead[length])-width, -2), 2) + 2
				model := &passes[reason][min(bits.Len(uint(length>>2)), 3)][contrast]
				if coder.Flag(model, int(actual) > length) {
					continue
				}
			}
			if length > passed+1 && !coder.Flag(&reaches[reason], int(actual) == length) {
				choices := length - passed - 1
				offset := coder.Raw(uint64(int(actual)-passed-1), bits.Len(uint(choices-1)))
				length = min(passed+1+int(offset), length)
			}
			lengths[i] = uint32(length)
			values, ahead = values[length:], ahead[length:]
			break
		}
	}
	return true
}

// nextEnd returns the next length at which a group may end, why, and its width at that length. Span covers the values
// up to and including the one at the given length, and so does the span that is returned.
func nextEnd(values []uint32, ahead []uint8, length int, span Span, markers uint32) (_, reason, width int, _ Span) {
	width = span.Width(markers)
	largest := uint32(uint64(1)<<width - 1)
	ahead = ahead[:min(length+widestGap, len(values))]
	before := ahead[length]
	for length++; length < len(ahead); length++ {
		span = span.with(values[length])
		if span.need(markers) > largest {
			return length, widens, width, span
		}
		if ahead[length] < before && int(ahead[length]) <= width {
			return length, narrows, width, span
		}
		before = ahead[length]
	}
	if length < len(values) {
		span = span.with(values[length])
	}
	return length, isLong, width, span
}
