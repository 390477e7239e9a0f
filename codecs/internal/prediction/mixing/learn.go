package mixing

const (
	nearRate  = 0.5 // how fast each quick filter follows its errors
	placeRate = 0.4
	// These bound the slopes and errors that are learnt from, so that one outlier does little harm.
	slopeLimit, blendSlopeLimit, filterErrorLimit = 4, 32, 3
	// leastEnergy keeps a quick filter's steps small where its terms are.
	leastEnergy = 8
	// leastChance keeps a division by a chance finite.
	leastChance = 1e-9
	// furthestOdds is the most bits of odds at which a value counts, and endOdds stands for the end of the range.
	furthestOdds, endOdds = 16, 40
)

// likelihood returns the chance of the values within half of x under one distribution, and leaves the slopes of that
// chance in the network.
func (m *model) likelihood(i int, x, half float32, l int) float32 {
	d := &m.distributed
	slope := d.slopes[i][l]
	reach := mul(half, slope)
	// A value far out counts as just in reach, or its slopes would round to zero.
	middle := clip(mul(x-d.means[i][l], slope), reach+furthestOdds)
	upper := middle + reach
	lower := middle - reach
	// The ends of the range take all that lies beyond them.
	exact := negative(bitsOf(half) - bitsOf(0.51))
	upper = greater(upper, keep(exact&^nonzero(m.value[l]-m.top), 2*endOdds)-endOdds)
	lower = lesser(lower, endOdds-keep(exact&^nonzero(m.value[l]), 2*endOdds))
	// The interval is mirrored so that both chances are small, where float32 is precise.
	sign := bitsOf(-middle) & (-1 << 31)
	a, b := logistic(fromBits(bitsOf(upper)^sign)), logistic(fromBits(bitsOf(lower)^sign))
	densityA, densityB := mul(a, 1-a), mul(b, 1-b)
	m.network.outputSlopes[meanOutputs+i][l] = mul(densityB-densityA, mul(mul(slope, m.unit[l]), ln2))
	m.network.outputSlopes[spreadOutputs+i][l] = mul(
		mul(densityB, clip(lower, oddsLimit))-mul(densityA, clip(upper, oddsLimit)), ln2Squared)
	return abs(a - b)
}

// judgePortable finds how the log likelihood of each value grows with each of the network's outputs.
func judgePortable(m *model) {
	d, slopes := &m.distributed, &m.network.outputSlopes
	for l := range width {
		// Where the errors are large, the chance of one value is too small to be a difference of two.
		x, half := float32(m.value[l]-d.centre[l]), greater(mul(m.unit[l], 0.01), 0.5)
		first := m.likelihood(0, x, half, l)
		second := m.likelihood(1, x, half, l)
		mix, repeat, coded := d.mix[l], d.repeat[l], m.coded[l]
		chance := second + mul(mix, first-second) + leastChance
		repeated := keep(^nonzero(m.value[l]-m.candidate[l]), repeat/(repeat+mul(1-repeat, chance/(half+half))))
		slopes[repeatOutput][l] = keep(coded, flush(repeated-repeat))
		gain := keep(coded, (1-repeated)/chance)
		slopes[mixOutput][l] = flush(mul(mul(first-second, gain), mul(mul(mix, 1-mix), ln2)))
		for i := range 2 {
			share := mul(gain, abs(float32(i)-mix))
			slopes[meanOutputs+i][l] = flush(clip(mul(slopes[meanOutputs+i][l], share), slopeLimit))
			slopes[spreadOutputs+i][l] = flush(clip(mul(slopes[spreadOutputs+i][l], share), slopeLimit))
		}
		both := slopes[meanOutputs][l] + slopes[meanOutputs+1][l]
		for i := range guesses {
			slopes[blendOutputs+i][l] = flush(clip(mul(both, m.guesses[i][l]), blendSlopeLimit))
		}
	}
}

// adaptPortable lets the quick filters learn from the values, and readies those for the regression.
func adaptPortable(m *model) {
	d := &m.distributed
	for l := range width {
		coded := m.coded[l]
		miss := m.actual(l) - m.linear[l]
		m.regression.inputs[features][l] = miss
		// Each point counts by the inverse of its expected variance, and an outlier for less.
		spread := 3/(mul(d.mix[l], d.slopes[0][l])+mul(1-d.mix[l], d.slopes[1][l])) + leastError
		m.importance[l] = keep(coded, 1/(mul(spread, spread)+mul(mul(miss, miss), 0.5)))

		relative, gain := mul(miss, m.perUnit[l]), keep(coded, 1/(m.energy[l]+leastEnergy))
		byNear := mul(mul(clip(relative-m.guesses[nearGuess][l], filterErrorLimit), gain), nearRate)
		byPlace := mul(mul(clip(relative-m.guesses[placeGuess][l], filterErrorLimit), gain), placeRate)
		for i := range terms {
			m.near[(i+1)*width+l] = flush(m.blended[i][l] + mul(byNear, m.terms[i][l]))
			m.place[i][l] = bitsOf(fromBits(m.place[i][l]) + mul(byPlace, m.terms[i][l]))
		}
	}
}

// actual returns how far the value is above the west neighbour's.
func (m *model) actual(l int) float32 { return float32(m.value[l] - m.seen.slots[valueSlots+west][l]) }

// rememberPortable notes what later points will know of these. A hole gets a value between its neighbours' and an
// error of the usual size, so that a coast disturbs the prediction little.
func rememberPortable(m *model) {
	for l := range width {
		present, from := m.present[l], m.seen.slots[valueSlots+west][l]
		n, ne := m.seen.slots[valueSlots+north][l]-from, m.seen.slots[valueSlots+northEast][l]-from
		filled := from + min(max(int32(clip(m.mean[l], largestInt)), min(n, ne, 0)), max(n, ne, 0))
		usual := fromBits(bitsOf(mul(m.unit[l]-leastError, 0.9)) ^ from<<31)
		rise := m.actual(l)
		m.remembered[valueChannel][l] = pick(present, m.value[l], filled)
		m.remembered[errorChannel][l] = pick(present, bitsOf(flush(rise-m.mean[l])), bitsOf(flush(usual)))
		m.remembered[linearChannel][l] = present & bitsOf(flush(rise-m.linear[l]))
		m.remembered[flagChannel][l] = pick(present, 1+nonzero(m.value[l]-m.candidate[l]), -1)
	}
}
