package deflate

import "math/bits"

// matchGreedily is levels 1 to 3, which take the longest match at each position and go on after it.
func (c *chains) matchGreedily(w *blockWriter) {
	end := len(c.src) - (minMatch - 1)
	for position := 1; !w.differs; {
		if stop := c.kernelStop(position); position < stop && c.effort == efforts[1] {
			matchQuicklyBMI2(c, position, stop)
			position = c.takeFound(w)
			if position >= stop {
				continue
			}
		}
		position = c.linkUntilSeen(position, end)
		if position >= end {
			break
		}
		length, distance := c.longestMatch(position)
		if length < minMatch {
			position++
			continue
		}
		w.match(position, length, distance)
		if length <= c.effort.lazy {
			c.linkAll(position+1, min(position+length, end))
		}
		position += length
	}
	w.finish()
}

// linkUntilSeen links strings up to the first that may have a match, and returns its position, or one from end on.
func (c *chains) linkUntilSeen(position, end int) int {
	t := textOf(c.src)
	for ; position < end; position++ {
		trigram := t.trigram(position)
		link, seen := c.bucketOf(trigram).add(trigram, uint32(position)+c.origin)
		c.links[uint16(position)] = uint16(link)
		if seen != 0 {
			break
		}
	}
	return position
}

func (c *chains) linkAll(position, end int) {
	t := textOf(c.src)
	for ; position < end; position++ {
		trigram := t.trigram(position)
		link, _ := c.bucketOf(trigram).add(trigram, uint32(position)+c.origin)
		c.links[uint16(position)] = uint16(link)
	}
}

// longestMatch returns the longest match among the first candidates of a chain, and of equal ones the nearest.
func (c *chains) longestMatch(position int) (length, distance int) {
	t := textOf(c.src)
	nearest := int(c.links[uint16(position)])
	horizon := c.window.horizon(position)
	if nearest == c.window.maxDistance() {
		horizon = c.window.widerHorizon(position)
	}
	limit := min(maxMatch, len(c.src)-position)
	candidate := position - nearest
	tries := c.effort.tries
	// With the length in the high bits and the position in the low ones, max chooses without a branch.
	best := 0
	if limit >= 8 {
		// Most matches end within a word, and this loop makes no call for them.
		word := t.load64(position)
		for ; tries > 0 && candidate > horizon; tries-- {
			difference := t.load64(candidate) ^ word
			if difference == 0 {
				break
			}
			best = max(best, bits.TrailingZeros64(difference)>>3<<16|(candidate-horizon))
			candidate -= int(c.links[uint16(candidate)])
		}
	}
	for ; tries > 0 && candidate > horizon; tries-- {
		common := t.commonLength(candidate, position, limit)
		best = max(best, common<<16|(candidate-horizon))
		if common >= min(c.effort.nice, limit) {
			break
		}
		candidate -= int(c.links[uint16(candidate)])
	}
	return best >> 16, position - horizon - best&0xFFFF
}
