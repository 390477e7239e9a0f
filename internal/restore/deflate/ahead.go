package deflate

import "github.com/gridpress/gridpress/internal/simd"

// The lazy levels link every string, whatever matches they take. So the links can be made ahead of the search, in a
// loop without branches, and the search can use those of the strings that a match would cover.

const (
	// linkBatch is how many strings are linked at a time: enough to hide the call, few enough to stay in the cache.
	linkBatch = 4096

	// A rank grows by rankStep from each string to the next of its chain, so that the number of steps between two
	// strings is known without a walk. Its low bit is seenFlag, which is clear if the trigram is new in the window.
	rankStep = 2
	seenFlag = 1

	// period is a multiple of the size of every element type, so that a run of fill values repeats with it.
	period = 8
	// stretch is how many strings are linked between two looks for such a run.
	stretch = 64
)

// stepsBetween returns the number of links from a position back to an earlier string of its chain.
func (c *chains) stepsBetween(position, earlier int) int {
	return int((c.ranks[uint16(position)]|seenFlag)-(c.ranks[uint16(earlier)]|seenFlag)) / rankStep
}

// linkAhead links and ranks the strings from position up to end, and returns end.
func (c *chains) linkAhead(position, end int) int {
	t := textOf(c.src)
	for position < end {
		// Two periods must be linked already, to show how the links and ranks go on.
		const history = 2 * period
		if position > history {
			start := position - history
			repeated := t.commonLength(start, start+period, end-position+period) - period - (minMatch - 1)
			if repeated >= period {
				position = c.linkRun(position, position+repeated)
			}
		}
		position = c.linkAndRank(position, min(position+stretch, end))
	}
	return end
}

func (c *chains) linkAndRank(position, end int) int {
	if simd.OnX86() && position < end {
		linkAndRankBMI2(c, position, end)
		return end
	}
	t := textOf(c.src)
	for ; position < end; position++ {
		trigram := t.trigram(position)
		link, seen := c.bucketOf(trigram).add(trigram, uint32(position)+c.origin)
		c.links[uint16(position)] = uint16(link)
		before := c.ranks[uint16(position)-uint16(link)] | seenFlag
		c.ranks[uint16(position)] = before + (rankStep - seenFlag) + uint16((uint64(seen)+(1<<32-1))>>32)
	}
	return end
}

// linkRun links strings that repeat with the period, as the two periods before them do, and returns end.
func (c *chains) linkRun(position, end int) int {
	for phase := range period {
		at := position + phase
		link := c.links[uint16(at-period)]
		rank := c.ranks[uint16(at-period)] | seenFlag
		step := rank - (c.ranks[uint16(at-2*period)] | seenFlag)
		for ; at < end; at += period {
			rank += step
			c.links[uint16(at)] = link
			c.ranks[uint16(at)] = rank
		}
	}
	t := textOf(c.src)
	for at := end - period; at < end; at++ {
		c.bucketOf(t.trigram(at)).latest = uint32(at) + c.origin
	}
	return end
}
