// Package grouping predicts where a field in complex packing was cut into groups. Most such fields come from NCEP's and
// MDL's libraries, which cut by Glahn's method; its lengths then take no room, where a list would take 2 to 10% of the
// field.
//
// A group starts as a seed of a few values, which sets its width. If the seed that would follow is narrower, the group
// gives that seed as many of its last values as fit. Otherwise it takes more values for as long as they fit and the
// seed that would follow is no narrower. docs/format-restore.md has the whole rule.
package grouping

import "slices"

// Rule holds the parameters of the method.
type Rule struct {
	Seed            int    // the least length of a seed
	Markers         uint32 // how many values of each width stand for holes
	Least, Greatest int    // the lengths that the field's list can hold
}

// Predictor gives one length after another. Its zero value is ready for Start.
type Predictor struct {
	Rule
	values []uint32
	ahead  []uint8 // for each position, the width of the Seed values from there on

	start   int  // of the next group
	seedEnd int  // the end of the seed that follows what has been cut
	seed    Span // of the values from the cut to seedEnd

	cutEnd, piece int // the end of what has been cut, and the length of the pieces into which that is split
}

// Start begins a field.
func (p *Predictor) Start(values []uint32, rule Rule) {
	*p = Predictor{Rule: rule, values: values, ahead: slices.Grow(p.ahead[:0], len(values))[:len(values)]}
	windowWidths(p.ahead, values, rule.Seed, rule.Markers)
	p.placeSeed(0, p.endOfSeed(0))
}

// Next returns the length that the next group is expected to have.
func (p *Predictor) Next() int {
	if p.cutEnd <= p.start {
		p.cut()
		return p.split()
	}
	return min(p.piece, p.cutEnd-p.start)
}

// Take moves past a group of its true length.
func (p *Predictor) Take(length int) {
	p.start += length
	if p.start > p.cutEnd {
		// The group went past the cut, so the method starts afresh. After one that fell short, the rest is expected.
		p.cutEnd = p.start
		p.placeSeed(p.start, p.orEnd(p.start+p.Seed))
	}
}

func (p *Predictor) placeSeed(start, end int) {
	p.seedEnd = end
	// Unless it ends the field, a seed is longer only where it takes in the rest of a constant run.
	if end < len(p.values) {
		end = min(end, start+p.Seed)
	}
	p.seed = spanOf(p.values[min(start, end):end])
}

// split cuts a group that is too long for the list of lengths into equal pieces, and returns the length of the
// remainder, which comes first.
func (p *Predictor) split() int {
	length := p.cutEnd - p.start
	p.piece = length
	if length <= p.Greatest || p.Greatest <= p.Least {
		return length
	}
	step := p.Greatest - p.Least
	pieces := (length - p.Greatest + step - 1) / step
	p.piece = min(p.Greatest, (length-1)/pieces)
	return length - pieces*p.piece
}

// endOfSeed returns the end of the seed that starts at a position. Where there are no markers, a seed takes in the
// whole of a constant run.
func (p *Predictor) endOfSeed(start int) int {
	end := start + p.Seed
	if end < len(p.values) && p.Markers == 0 && p.ahead[start] == 0 {
		end = EndOfRun(p.values, end, p.values[start])
	}
	return p.orEnd(end)
}

// orEnd returns a position, or the end of the field if too little would be left for a group.
func (p *Predictor) orEnd(position int) int {
	if len(p.values)-position <= p.Seed/2 {
		return len(p.values)
	}
	return position
}

// widthOfSeed returns the width of the seed that starts at a position.
func (p *Predictor) widthOfSeed(start int) int {
	if p.orEnd(start+p.Seed) == len(p.values) {
		return spanOf(p.values[start:]).Width(p.Markers)
	}
	return int(p.ahead[start])
}

// cut finds the end of the next group, and the end of the seed after it.
func (p *Predictor) cut() {
	end := p.seedEnd
	if end == len(p.values) {
		p.cutEnd = end
		return
	}
	width := p.seed.Width(p.Markers)
	if p.widthOfSeed(end) < width {
		p.placeSeed(end, p.endOfSeed(end))
		p.cutEnd = p.shrink(end)
	} else {
		p.cutEnd = p.grow(end, p.seed, width)
		p.placeSeed(p.cutEnd, p.endOfSeed(p.cutEnd))
	}
}

// shrink returns the end of a group that has given values to the narrower seed after it.
func (p *Predictor) shrink(end int) int {
	span := p.seed
	width := span.Width(p.Markers) & 63
	for ; end > p.start+1; end-- {
		wider := span.with(p.values[end-1])
		if wider.need(p.Markers)>>width != 0 {
			break
		}
		span = wider
	}
	p.seed = span
	return end
}

// grow returns the end of a group that has taken all the values that it can.
func (p *Predictor) grow(end int, span Span, width int) int {
	values, ahead, markers := p.values, p.ahead, p.Markers
	// Far from the end of the field, values are taken one at a time and seeds have their usual width.
	values = values[:max(len(values)-p.Seed-p.Seed/2-1, 0)]
	if width == 0 {
		end = EndOfRun(values, end, span.Low)
	}
	ahead = ahead[1:][:len(values)]
	largest := uint32(uint64(1)<<width - 1)
	for ; end < len(values); end++ {
		span = span.with(values[end])
		if span.need(markers) > largest {
			return end
		}
		if int(ahead[end]) < width {
			return end + 1
		}
	}
	for end < len(p.values) {
		taken := p.orEnd(end + 1)
		for _, value := range p.values[end:taken] {
			span = span.with(value)
		}
		if span.need(markers) > largest {
			break
		}
		end = taken
		if p.widthOfSeed(end) < width {
			break
		}
	}
	return end
}

// EndOfRun returns the first position from start on that does not hold a value, or else the end.
func EndOfRun(values []uint32, start int, value uint32) int {
	const stride = 4
	for ; start+stride <= len(values); start += stride {
		if four := values[start:][:stride]; (four[0]^value)|(four[1]^value)|(four[2]^value)|(four[3]^value) != 0 {
			break
		}
	}
	for start < len(values) && values[start] == value {
		start++
	}
	return start
}
