package mixing

// The network's outputs.
const (
	meanOutputs   = 0 // of each of two logistic distributions
	spreadOutputs = 2
	mixOutput     = 4
	repeatOutput  = 5 // the odds that the value is the candidate
	blendOutputs  = 6 // the weight of each guess
)

const (
	precision = 22 // bits of a probability
	total     = 1 << precision
	symbols   = 256
	// shareable is what is left when each symbol has its least frequency of 1, less a margin for rounding.
	shareable = total - symbols - 8
)

// The network's outputs start at zero, so these offsets make the first distribution. All are in bits of odds or size.
const (
	mixOffset    = 1   // the narrow distribution has two thirds of the mass
	narrowOffset = 1.5 // and is this much narrower than the mean error nearby
	wideOffset   = 0.5 // as the wide one is
	repeatOffset = 6   // a repeat is unlikely
	shiftOffset  = 1.5 // a symbol is this much narrower than the spread
	spreadLimit  = 14  // the most by which a spread differs from the mean error nearby
	// The shares of the two quick filters' guesses that the mean starts with.
	nearGuessShare, placeGuessShare = 0.5, 0.3
)

// distribution is a mixture of two logistic distributions and one likely value. A symbol is a run of 2^shift values
// near the centre; the first and the last symbol take all values beyond. Values here count from the centre.
type distribution struct {
	means, slopes [2]floats // slopes are in bits of odds per value
	masses        [2]floats
	mix, repeat   floats // the first distribution's share of the two; the chance of the candidate
	centre, shift ints
	lowest        ints // the second value of the field's range, and its last: both ends get a symbol to themselves
	highest       ints
	candidate     ints
	repeatMass    ints

	slot, symbol ints
	start, end   ints // the symbol's slots
	first, extra ints // its first value, and how many more it has
}

// distributePortable turns the network's outputs into a distribution.
func distributePortable(m *model) {
	d, out := &m.distributed, &m.network.outputs
	for l := range width {
		blend := mul(m.guesses[nearGuess][l], nearGuessShare) + mul(m.guesses[placeGuess][l], placeGuessShare)
		for i := range guesses {
			blend += mul(out[blendOutputs+i][l], m.guesses[i][l])
		}
		mix, unit := logistic(out[mixOutput][l]+mixOffset), m.unit[l]
		first := m.linear[l] + mul(blend+out[meanOutputs][l], unit)
		second := m.linear[l] + mul(blend+out[meanOutputs+1][l], unit)
		from := m.seen.slots[valueSlots+west][l]
		mean := lesser(greater(second+mul(mix, first-second), float32(-from)), float32(m.top-from))
		rise := min(max(int32(clip(mean, largestInt)), -from), m.top-from)
		centre := from + rise
		m.mean[l], d.centre[l], d.mix[l] = mean, centre, mix
		d.means[0][l], d.means[1][l] = first-float32(rise), second-float32(rise)
		d.lowest[l], d.highest[l], d.candidate[l] = 1-centre, m.top-centre, m.candidate[l]-centre

		narrow := clip(out[spreadOutputs][l]-narrowOffset, spreadLimit)
		wide := clip(out[spreadOutputs+1][l]-wideOffset, spreadLimit)
		d.slopes[0][l], d.slopes[1][l] = exp2(-narrow)/unit, exp2(-wide)/unit
		d.shift[l] = int32(lesser(greater(log2(unit)+wide+mul(mix, narrow-wide)-shiftOffset, 0), precision))

		repeat := logistic(out[repeatOutput][l] - repeatOffset)
		d.repeat[l], d.repeatMass[l] = repeat, int32(mul(repeat, shareable))
		rest := float32(shareable - d.repeatMass[l])
		d.masses[0][l], d.masses[1][l] = mul(rest, mix), mul(rest, 1-mix)
	}
}

// edge returns the first value of a symbol from 1 on.
func (d *distribution) edge(symbol int32, l int) int32 {
	return min(max((symbol-symbols/2)<<d.shift[l], d.lowest[l]), d.highest[l])
}

// massBelow returns how many slots distribution i gives to the values below x.
func (d *distribution) massBelow(i int, x float32, l int) float32 {
	return d.masses[i][l] / (1 + exp2(clip(mul(d.means[i][l]-x, d.slopes[i][l]), oddsLimit)))
}

// firstSlot returns the first slot of a symbol from 1 on. It rises strictly with the symbol.
func (d *distribution) firstSlot(symbol int32, l int) int32 {
	edge := d.edge(symbol, l)
	x := float32(edge) - 0.5
	return int32(d.massBelow(0, x, l)+d.massBelow(1, x, l)) + symbol + d.repeatMass[l]&negative(d.candidate[l]-edge)
}

// classifyPortable finds the symbol of each value, and its slots.
func classifyPortable(d *distribution, values *ints) {
	for l := range width {
		value := values[l] - d.centre[l]
		symbol := min(max(value>>d.shift[l], -symbols/2), symbols/2-1) + symbols/2
		symbol = pick(negative(value-d.highest[l]), symbol&^negative(value-d.lowest[l]), symbols-1)
		start := d.firstSlot(symbol, l) & nonzero(symbol)
		end := pick(nonzero(symbol-(symbols-1)), d.firstSlot(symbol+1, l), total)
		d.symbol[l], d.start[l], d.end[l] = symbol, start, end
		d.slot[l] = pick(nonzero(value-d.candidate[l]), end-1, start)
	}
}

// searchPortable finds the symbol of each slot, and its slots. It tries three edges at once, to keep the processor
// busy.
func searchPortable(d *distribution) {
	for l := range width {
		d.symbol[l], d.start[l], d.end[l] = 0, 0, total
	}
	for stride := symbols / 4; stride > 0; stride >>= 2 {
		for l := range width {
			least, step := d.symbol[l], int32(stride)
			symbol, start, end, tried := least, d.start[l], d.end[l], least
			for range 3 {
				tried += step
				first := d.firstSlot(tried, l)
				below := negative(d.slot[l] - first)
				symbol, start, end = pick(below, symbol, tried), pick(below, start, first),
					pick(below, min(first, end), end)
			}
			d.symbol[l], d.start[l], d.end[l] = symbol, start, end
		}
	}
}

// narrowPortable finds the values of each symbol. Where the candidate is one of several, it has the symbol's first
// slots to itself. A lane that is not coded gets all slots, which costs nothing.
func narrowPortable(d *distribution, coded *ints) {
	for l := range width {
		symbol, candidate := d.symbol[l], d.candidate[l]
		first := pick(nonzero(symbol), d.edge(symbol, l), d.lowest[l]-1)
		last := pick(nonzero(symbol-(symbols-1)), d.edge(symbol+1, l)-1, d.highest[l])
		split := negative(first-last) &^ negative((candidate-first)|(last-candidate))
		border := d.start[l] + d.repeatMass[l]&split
		repeated := negative(d.slot[l] - border)
		d.start[l] = pick(repeated, d.start[l], border) & coded[l]
		d.end[l] = pick(coded[l], pick(repeated, border, d.end[l]), total)
		d.first[l] = d.centre[l] + pick(repeated, candidate, first)
		d.extra[l] = max(last-first, 0) & coded[l] &^ repeated
	}
}
