package mixing

import "github.com/gridpress/gridpress/codecs/internal/field"

// This is the schedule of learning, in steps of sixteen points. Learning from every step would be half of the work, and
// pays less with time.
const (
	// The regression skips one more batch after each observeSlows steps, until it takes one in observeEvery.
	observeSlows, observeEvery = 1024, 6
	// The network slows down in the same way.
	trainSlows, trainEvery = 2048, 3
	// The regression is solved each time that the steps have grown by a twentieth, and at last every solveEvery.
	solveGrowth, solveEvery = 20, 96
	// The network's rate falls from the sum of these two rates to the second.
	firstRate, lastRate = 0.003, 0.001
	rateHalvedAt        = 3000
	// leastPowerShare is how much a late gradient counts in the running mean of the gradients' squares.
	leastPowerShare = 0.002
)

const (
	// The filter of each place needs placePlanes planes to pay. It takes 128 bytes a point, which limits the plane.
	placePlanes   = 4
	placeMaxPlane = 1 << 17
)

// model is all that the encoder and the decoder learn. Its vectors come first, to lie on cache lines' boundaries.
type model struct {
	batch
	seen       neighbours
	places     places
	regression regression
	network    network
	top        int32 // the largest value, once the least is subtracted
	least      int32
	steps      int // batches that were coded
	solveAt    int
	trained    int // batches that the network has learnt from
}

func newModel(least, top int32) *model {
	m := &model{least: least, top: top}
	m.network.seed()
	m.regression.weights[northWest-1] = -1 // the planar prediction
	for l := range width {
		m.seen.slots[outsideSlot][l] = -1
		m.shares[l] = nearShare
		m.unit[l] = leastError
	}
	m.shares[0] = 0
	return m
}

// run codes the points of f, but for the first knownRows of each plane, which the decoder has.
func (m *model) run(c *coder, f *field.Field, s *sweep, knownRows int, memory *[2]ring) {
	depth, history, filters := s.depth(), &memory[0], &memory[1]
	history.reset(s, channels, s.back[depth-1]*s.rows+reach)
	stencil := newStencil(s.skew, depth)
	whole := stencil.aim(s, history)
	byPlace := s.planes >= placePlanes && s.length <= placeMaxPlane
	if byPlace {
		filters.reset(s, terms, s.rows)
	}
	samePlace := int(filters.distance(s, 0, s.rows, 0))
	m.places = places{rows: int32(s.rows), cols: int32(s.cols)}

	rows := s.planes * s.rows
	var row, lastStart int // the next row to start, and the step at which the one before it did
	for step := 0; (row < rows || step < lastStart+s.cols) && !c.damaged; step++ {
		if row < rows && step == row/width*s.period+row%width*s.skew {
			m.places.start(s, row)
			row++
			lastStart = step
		}
		if whole && m.places.inland() {
			gatherInland(&m.seen, stencil.taps, history.numbers, &history.cursor)
		} else {
			gather(&m.seen, &m.places, stencil.taps, history.numbers, &history.cursor)
		}
		if byPlace {
			recall(m.place[:], filters.numbers, &filters.cursor, samePlace)
		} else {
			clear(m.place[:])
		}
		if m.load(f, int32(knownRows), c.decoding) {
			m.predict(stencil.differences)
			c.code(m)
			m.learn()
		} else {
			m.mean = floats{}
		}
		m.store(f, s.columnStride, c.decoding)
		remember(m)
		history.push(m.remembered[:])
		if byPlace {
			filters.push(m.place[:])
		}
	}
}

// load reads what is known of each lane's point, and reports whether any has a value.
func (m *model) load(f *field.Field, knownRows int32, decoding bool) bool {
	var some int32
	for l := range width {
		var value, present, coded int32
		at := m.places.index[l]
		if m.places.left[l] > 0 && (f.Holes == nil || f.Holes[at] == 0) {
			present, coded = -1, ^negative(m.places.row[l]-knownRows)
			if !decoding || coded == 0 {
				value = min(max(f.Values[at]-m.least, 0), m.top)
			}
		}
		m.value[l], m.present[l], m.coded[l] = value, present, coded
		some |= present
	}
	return some != 0
}

// store hands out what was decoded, and moves each lane on.
func (m *model) store(f *field.Field, stride int, decoding bool) {
	p := &m.places
	for l := range width {
		if decoding && m.coded[l] != 0 {
			f.Values[p.index[l]] = m.value[l] + m.least
		}
		p.index[l] += stride
		p.column[l]++
		p.left[l]--
	}
}

func (m *model) predict(differences []difference) {
	regress(m, differences)
	measure(m)
	guess(m)
	describe(m)
	m.network.forward()
	distribute(m)
}

func (m *model) learn() {
	m.steps++
	adapt(m)
	if m.steps%min(1+m.steps/observeSlows, observeEvery) == 0 {
		m.regression.observe(&m.importance)
	}
	if m.steps >= m.solveAt {
		m.solveAt = m.steps + min(1+m.steps/solveGrowth, solveEvery)
		m.regression.solve()
	}
	if m.steps%min(1+m.steps/trainSlows, trainEvery) != 0 {
		return
	}
	judge(m)
	m.network.backward()
	m.trained++
	if m.trained%2 == 0 {
		rate := lastRate + firstRate/(1+float32(m.steps)/rateHalvedAt)
		updateWeights(&m.network, rate, greater(2/float32(m.trained), leastPowerShare))
	}
}
