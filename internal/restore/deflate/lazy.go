package deflate

const (
	// tooFar is the greatest distance at which the lazy levels take a match of three bytes.
	tooFar = 4096
	// longestFiltered is the longest match that the strategy Filtered drops.
	longestFiltered = 5
)

// matchLazily is levels 4 to 9, which put a match off while the next position has a longer one.
func (c *chains) matchLazily(w *blockWriter, filtered bool) {
	end := len(c.src) - (minMatch - 1)
	tooShort := minMatch - 1
	if filtered {
		tooShort = longestFiltered
	}
	linked := 1
	for position := 1; position < end && !w.differs; {
		// A series of longer and longer matches moves on by less than maxMatch, and its last looks that far ahead.
		const reach = 2 * maxMatch
		if linked < end && linked < position+reach+1 {
			linked = c.linkAhead(linked, min(position+linkBatch, end))
		}
		stop := end
		if linked < end {
			stop = linked - reach
		}
		if stop := min(stop, c.kernelStop(position)); position < stop {
			matchLazilyBMI2(c, position, stop, tooShort)
			position = c.takeFound(w)
			if position >= stop {
				continue
			}
		}
		position = c.nextSeen(position, stop)
		if position == stop {
			continue
		}
		length, distance := c.longerMatch(position, tooShort, c.effort.tries)
		if distance == 0 || length == minMatch && distance > tooFar {
			position++
			continue
		}
		for length < c.effort.lazy {
			tries := c.effort.tries
			if length >= c.effort.good {
				tries /= 4
			}
			nextLength, nextDistance := c.longerMatch(position+1, length, tries)
			if nextDistance == 0 {
				break
			}
			position, length, distance = position+1, nextLength, nextDistance
		}
		w.match(position, length, distance)
		position += length
	}
	w.finish()
}

// nextSeen returns the first position at which a match may start, or stop. Such a match either has four bytes, so that
// two trigrams in a row were seen before, or is near.
func (c *chains) nextSeen(position, stop int) int {
	for ; position < stop; position++ {
		near := uint16((uint32(c.links[uint16(position)]) - (tooFar + 1)) >> 31)
		if c.ranks[uint16(position)]&(c.ranks[uint16(position+1)]|near)&seenFlag != 0 {
			break
		}
	}
	return position
}

// longerMatch returns the longest match of over length bytes among the first tries candidates of the position's chain,
// and of equal ones the nearest. The distance is 0 if there is none.
//
// A longer match must also be on the chain of the trigram that ends one byte after the best match so far. Either chain
// can be the shorter by far, so the two are walked in step, and the search ends with the first that ends.
func (c *chains) longerMatch(position, length, tries int) (longest, distance int) {
	t := textOf(c.src)
	limit := min(maxMatch, len(c.src)-position)
	if length >= limit {
		return length, 0
	}
	nice := min(c.effort.nice, limit)
	nearest := int(c.links[uint16(position)])
	horizon := c.window.horizon(position)
	if nearest == c.window.maxDistance() {
		horizon = c.window.widerHorizon(position)
	}
	candidate := position - nearest
	left := tries
	for {
		tail := position + length - (minMatch - 1)
		if c.ranks[uint16(tail)]&seenFlag == 0 {
			return length, distance
		}
		var common int
		if length < minMatch {
			candidate = c.firstWithTrigram(position, candidate, horizon, left)
			if candidate <= horizon {
				return length, distance
			}
			common = t.commonLength(candidate, position, limit)
		} else {
			candidate, common = c.firstLonger(position, length, candidate, horizon, left)
			if common == 0 {
				return length, distance
			}
		}
		left = tries - c.stepsBetween(position, candidate)
		if left < 0 {
			return length, distance
		}
		length, distance = common, position-candidate
		if length >= nice {
			return length, distance
		}
		candidate -= int(c.links[uint16(candidate)])
	}
}

// firstWithTrigram returns the first of left candidates that has the position's three bytes, or else the horizon.
func (c *chains) firstWithTrigram(position, candidate, horizon, left int) int {
	t := textOf(c.src)
	trigram := t.trigram(position)
	for ; left > 0 && candidate > horizon; left-- {
		if t.trigram(candidate) == trigram {
			return candidate
		}
		candidate -= int(c.links[uint16(candidate)])
	}
	return horizon
}

// firstLonger returns the nearest candidate that matches over length bytes, with its length, or zeros. It takes left
// steps at most, but those along the second chain can lead to a candidate that zlib would not have reached.
func (c *chains) firstLonger(position, length, candidate, horizon, left int) (found, common int) {
	t := textOf(c.src)
	offset := length - (minMatch - 1)
	head, tail := t.load32(position), t.load32(position+offset-1)
	other := position
	for ; left > 0; left-- {
		other -= int(c.links[uint16(other+offset)])
		found = earlier(candidate, other)
		if found <= horizon {
			break
		}
		// Only the walk that is further back matters, since the candidates before it are known to be too short.
		if (t.load32(found)^head)|(t.load32(found+offset-1)^tail) == 0 {
			common = t.commonLength(found, position, min(maxMatch, len(c.src)-position))
			if common > length {
				return found, common
			}
		}
		candidate -= int(c.links[uint16(candidate)])
	}
	return 0, 0
}

// earlier is min without a branch, which the compiler would use for a result that addresses memory.
func earlier(a, b int) int { return b + (a-b)&((a-b)>>63) }
