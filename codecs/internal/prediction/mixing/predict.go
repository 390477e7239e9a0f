package mixing

const (
	// leastError is added to every mean error, in units: more is steadier where nearly all points are exact.
	leastError = 0.2
	// usualRate is how fast a lane gets used to the size of its errors.
	usualRate = 0.005
	// terms is how many numbers each quick filter weighs.
	terms = 16
	// nearShare is how much of its near filter a lane takes from the lane above at each step.
	nearShare = 0.1
	// guessLimit and termLimit bound the guesses and the quick filters' terms, in units of the mean error nearby.
	guessLimit, termLimit = 8, 6
)

// The guesses that the network blends, as differences from the regression's.
const (
	planarGuess = iota // west + north - north-west
	westGuess
	nearGuess  // the filter that follows the lane
	placeGuess // the filter that stays at this place from plane to plane
	pastGuess  // west + the same difference on the plane before
	guesses
)

// batch is all that is worked out for the points of one step. Predictions are differences from the west neighbour.
type batch struct {
	linear      floats // the regression's prediction
	unit        floats // the mean error nearby, which the network's inputs and outputs are measured in
	usual       floats // what the logarithm of unit has lately been in the lane
	perUnit     floats
	candidate   ints // the neighbour that the value is likeliest to repeat exactly
	guesses     [guesses]floats
	terms       [terms]floats
	energy      floats                       // of the terms
	near        [(1 + terms) * width]float32 // from width on, so that the first lane has a number before it
	blended     [terms]floats
	place       [terms]ints // float bits
	shares      floats      // nearShare, but 0 in the first lane
	value       ints
	present     ints // the mask of lanes whose value is real
	coded       ints // the mask of lanes whose value is coded: present, and not known beforehand
	importance  floats
	remembered  [channels]ints
	mean        floats
	distributed distribution
}

func (m *model) slot(i, l int) float32 { return fromBits(m.seen.slots[i][l]) }

// rise returns how far the value in a slot is above the west neighbour's.
func (m *model) rise(i, l int) float32 {
	return float32(m.seen.slots[i][l] - m.seen.slots[valueSlots+west][l])
}

// size2 and size4 return the sum of the sizes of the errors in two or four slots.
func (m *model) size2(i, l int) float32 { return abs(m.slot(i, l)) + abs(m.slot(i+1, l)) }
func (m *model) size4(i, l int) float32 { return m.size2(i, l) + m.size2(i+2, l) }

// regressPortable computes the regression's features and its prediction.
//
//lanes:instep
func regressPortable(m *model, differences []difference) {
	for l := range width {
		var sum float32
		for i := range differences {
			d := &differences[i]
			x := mul(float32(m.seen.slots[d.slot][l]-m.seen.slots[d.base][l]), m.places.scales[d.depth][l])
			m.regression.inputs[i][l] = x
			sum += mul(x, m.regression.weights[i])
		}
		// No value lies outside [0, top].
		from := m.seen.slots[valueSlots+west][l]
		m.linear[l] = lesser(greater(sum, float32(-from)), float32(m.top-from))
	}
}

// logSize returns the logarithm of an error's size, in units of the mean error nearby.
func (m *model) logSize(size float32, l int) float32 {
	return mul(clip(log2(mul(size+leastError, m.perUnit[l])), 8), 0.7)
}

// relative returns x in units of the mean error nearby, squashed.
func (m *model) relative(x float32, l int) float32 { return squash(mul(x, m.perUnit[l])) }

// measurePortable tells the network how large the errors around each point were. It sets inputs 0 to 15. The
// factors here and in describePortable bring each input to about the size of 1.
func measurePortable(m *model) {
	in := &m.network.inputs
	for l := range width {
		// These are the mean errors in four rings of neighbours, nearest first.
		ring0 := mul(m.size2(errorSlots, l), 1.0/2)
		ring1 := mul(m.size4(errorSlots+2, l), 1.0/4)
		ring2 := mul(m.size4(errorSlots+6, l)+m.size2(errorSlots+10, l), 1.0/6)
		ring3 := mul(m.size4(errorSlots+12, l)+m.size4(errorSlots+16, l)+m.size4(errorSlots+20, l), 1.0/12)
		unit := mul(ring0, 0.3) + mul(ring1, 0.35) + mul(ring2, 0.2) + mul(ring3, 0.15) + leastError
		m.unit[l], m.perUnit[l] = unit, 1/unit
		in[0][l] = 1
		m.usual[l] += mul(log2(unit)-m.usual[l], usualRate)
		in[1][l] = mul(clip(log2(unit)-greater(m.usual[l]-1, 0), 6), 0.3)
		in[2][l], in[3][l], in[4][l], in[5][l] = m.logSize(ring0, l), m.logSize(ring1, l),
			m.logSize(ring2, l), m.logSize(ring3, l)
		for i := range 6 {
			in[6+i][l] = m.relative(m.slot(errorSlots+i, l), l)
		}
		scale := m.places.scales[before][l]
		past, stacked := mul(m.slot(pastErrorSlots, l), scale), nonzero(bitsOf(scale))
		in[12][l] = keep(stacked, m.logSize(mul(m.size4(pastErrorSlots+1, l), mul(scale, 1.0/4)), l))
		in[13][l] = keep(stacked, m.logSize(abs(past), l))
		in[14][l] = m.relative(past, l)
		n, nw, ne := m.rise(valueSlots+north, l), m.rise(valueSlots+northWest, l), m.rise(valueSlots+northEast, l)
		in[15][l] = mul(m.logSize(mul(abs(n)+abs(ne-n)+abs(nw)+abs(nw-n), 0.25), l), 0.5)
	}
}

// guessPortable makes the guesses, and picks the candidate.
func guessPortable(m *model) {
	for l := range width {
		slots, perUnit, linear := &m.seen.slots, m.perUnit[l], m.linear[l]
		scale := m.places.scales[before][l]
		planar := mul(float32(slots[valueSlots+north][l]-slots[valueSlots+northWest][l])-linear, perUnit)
		pastRise := float32(slots[pastValueSlots+pastCentre][l] - slots[pastValueSlots+pastWest][l])
		past := mul(mul(pastRise, scale)-linear, perUnit)
		m.guesses[planarGuess][l], m.guesses[pastGuess][l] = clip(planar, guessLimit), clip(past, guessLimit)
		m.guesses[westGuess][l] = clip(mul(-linear, perUnit), guessLimit)
		for i := range 12 {
			m.terms[i][l] = clip(mul(m.slot(linearSlots+i, l), perUnit), termLimit)
		}
		m.terms[12][l] = clip(mul(mul(m.slot(pastLinearSlot, l), scale), perUnit), termLimit)
		m.terms[13][l] = clip(mul(mul(m.slot(olderLinearSlot, l), m.places.scales[older][l]), perUnit), termLimit)
		m.terms[14][l] = clip(planar, termLimit)
		m.terms[15][l] = 0.5
		var byNear, byPlace, energy float32
		for i := range terms {
			term, weight := m.terms[i][l], m.near[(i+1)*width+l]
			weight += mul(m.near[(i+1)*width-1+l]-weight, m.shares[l])
			m.blended[i][l] = weight
			byNear += mul(term, weight)
			byPlace += mul(term, fromBits(m.place[i][l]))
			energy += mul(term, term)
		}
		m.guesses[nearGuess][l], m.guesses[placeGuess][l], m.energy[l] = byNear, byPlace, energy

		w, n, nw := slots[valueSlots+west][l], slots[valueSlots+north][l], slots[valueSlots+northWest][l]
		candidate := pick(nonzero(w-nw)|^nonzero(n-nw), w, n)
		moved := nonzero(w-slots[pastValueSlots+pastWest][l]) & nonzero(n-slots[pastValueSlots+pastNorth][l])
		m.candidate[l] = pick(moved|^nonzero(bitsOf(scale)), candidate, slots[pastValueSlots+pastCentre][l])
	}
}

// describePortable tells the network about the guesses and the values around each point. It sets inputs 16 to 31.
func describePortable(m *model) {
	in := &m.network.inputs
	for l := range width {
		linear, from := m.linear[l], m.seen.slots[valueSlots+west][l]
		for i := range guesses {
			in[16+i][l] = squash(m.guesses[i][l])
		}
		for i := range 4 {
			in[21+i][l] = m.relative(m.rise(valueSlots+north+i, l)-linear, l)
			in[25+i][l] = float32(m.seen.slots[flagSlots+i][l])
		}
		in[29][l] = keep(nonzero(bitsOf(m.places.scales[before][l])), m.relative(m.rise(pastValueSlots, l)-linear, l))
		in[30][l] = mul(m.logSize(float32(from)+linear, l), 0.3)
		in[31][l] = mul(m.logSize(float32(m.top-from)-linear, l), 0.1)
	}
}
