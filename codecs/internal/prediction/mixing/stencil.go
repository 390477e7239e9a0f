package mixing

import (
	"cmp"
	"slices"
)

// What is remembered of each coded point.
const (
	valueChannel  = iota
	errorChannel  // of the whole model
	linearChannel // the error of the regression
	flagChannel   // -1 at a hole, 1 where the value equalled its candidate, else 0
	channels
)

// The planes that a prediction looks at.
const (
	here   = iota
	before // one plane back
	older  // two planes back, or the same level of the step before
	oldest // one further
	depths
)

// The furthest that a neighbour can be, in rows and in columns.
const reach = 7

// The nearest neighbours, in the order of nearby.
const (
	west = iota
	north
	northWest
	northEast
	westWest
	northNorth
)

// Where the neighbours with a fixed meaning land. Each group is in the order of nearby, or of around.
const (
	zeroSlot        = 0
	outsideSlot     = 1
	valueSlots      = 2
	errorSlots      = valueSlots + 6
	linearSlots     = errorSlots + 24
	flagSlots       = linearSlots + 12
	pastValueSlots  = flagSlots + 4
	pastErrorSlots  = pastValueSlots + 5
	pastLinearSlot  = pastErrorSlots + 5
	olderLinearSlot = pastLinearSlot + 1
	freeSlots       = olderLinearSlot + 1
	slotCount       = freeSlots + 64
)

type offset struct{ up, right int }

// nearby lists the points coded before this one, and around all points of an earlier plane, nearest first.
var nearby, around = func() (nearby, around []offset) {
	for up := -reach; up <= reach; up++ {
		for right := -reach; right <= reach; right++ {
			around = append(around, offset{up, right})
		}
	}
	slices.SortStableFunc(around, func(a, b offset) int {
		return cmp.Compare(a.up*a.up+a.right*a.right, b.up*b.up+b.right*b.right)
	})
	for _, o := range around {
		if o.up > 0 || o.up == 0 && o.right < 0 {
			nearby = append(nearby, o)
		}
	}
	return nearby, around
}()

// The nearest points of an earlier plane, in the order of around.
const (
	pastCentre = 0
	pastWest   = 2
	pastNorth  = 4
)

// inward returns the neighbour of o that is nearer to the centre.
func (o offset) inward() offset {
	if o.right != 0 {
		return offset{o.up, o.right - cmp.Compare(o.right, 0)}
	}
	return offset{o.up - cmp.Compare(o.up, 0), 0}
}

// source names one thing that is known about one neighbour.
type source struct {
	channel, depth int
	offset
}

// tap copies a source to its slot. Where the neighbour is outside the plane, it copies the slot fallback.
type tap struct {
	slot, fallback int32
	row, column    int32 // which of the batch's masks say that it is inside
	distance       int32 // from the batch's place in the history
}

// difference is a feature of the regression: one slot less another.
type difference struct{ slot, base, depth int32 }

// stencil says which neighbours a model reads.
type stencil struct {
	taps        []tap
	sources     []source // of each tap
	differences []difference
	slots       map[source]int32
	free        int32
	skew, depth int
}

// featureShares splits the features among the planes, by how many planes there are to look at.
var featureShares = [depths][depths]int{{47}, {30, 17}, {22, 13, 12}, {20, 12, 10, 5}}

// newStencil returns the stencil for rows that are skew columns apart, and for that many planes.
func newStencil(skew, depth int) *stencil {
	s := &stencil{slots: map[source]int32{}, free: freeSlots, skew: skew, depth: depth}
	s.place(pastValueSlots, valueChannel, before, around[:5])
	s.place(pastErrorSlots, errorChannel, before, around[:5])
	s.place(pastLinearSlot, linearChannel, before, around[:1])
	s.place(olderLinearSlot, linearChannel, older, around[:1])
	s.place(valueSlots, valueChannel, here, nearby[:6])
	s.place(errorSlots, errorChannel, here, nearby[:24])
	s.place(linearSlots, linearChannel, here, nearby[:12])
	s.place(flagSlots, flagChannel, here, nearby[:4])
	for depth, share := range featureShares[depth-1] {
		offsets := around[1:]
		if depth == here {
			offsets = slices.DeleteFunc(slices.Clone(nearby[1:]), s.tooLate)
		}
		for _, o := range offsets[:share] {
			base := o.inward()
			if depth == here && base == (offset{}) {
				base = nearby[west]
			}
			s.differences = append(s.differences, difference{
				s.slot(source{valueChannel, depth, o}), s.slot(source{valueChannel, depth, base}), int32(depth),
			})
		}
	}
	return s
}

// tooLate reports whether the lane of that row has yet to reach o.
func (s *stencil) tooLate(o offset) bool { return o.up > 0 && o.right >= o.up*s.skew }

// place puts a channel of some neighbours in the slots from first on, if their plane is looked at.
func (s *stencil) place(first int32, channel, depth int, offsets []offset) {
	if depth < s.depth {
		for i, o := range offsets {
			s.add(first+int32(i), source{channel, depth, o})
		}
	}
}

// slot returns where a source lands.
func (s *stencil) slot(from source) int32 {
	if _, ok := s.slots[from]; !ok {
		s.slots[from] = s.take()
		s.add(s.slots[from], from)
	}
	return s.slots[from]
}

// take returns a slot that is still free.
func (s *stencil) take() int32 {
	s.free++
	return s.free - 1
}

func (s *stencil) add(slot int32, from source) {
	s.slots[from] = slot
	s.copy(slot, from, s.fallback(from))
}

func (s *stencil) copy(slot int32, from source, fallback int32) {
	row := int32(reach + from.up)
	if from.depth == here && s.tooLate(from.offset) {
		row = neverMask
	}
	s.taps = append(s.taps, tap{slot: slot, fallback: fallback, row: row, column: int32(reach + from.right)})
	s.sources = append(s.sources, from)
}

// fallback returns what stands in for a source outside the plane. All planes follow one rule, so that their
// differences still match at an edge.
func (s *stencil) fallback(from source) int32 {
	switch {
	case from.channel == flagChannel:
		return outsideSlot
	case from.offset == offset{}:
		return zeroSlot
	case from.offset == nearby[north]:
		from.offset = nearby[west]
	case from.offset == nearby[west]:
		corner := int32(zeroSlot)
		depth := max(from.depth, before)
		if depth < s.depth {
			corner = s.slot(source{from.channel, depth, offset{}})
		}
		above := s.take()
		s.copy(above, source{from.channel, from.depth, nearby[north]}, corner)
		return above
	default:
		from.offset = from.inward()
	}
	return s.slot(from)
}

// aim sets where in the history each tap reads. It reports whether all of them can be read away from the edges.
func (s *stencil) aim(order *sweep, history *ring) bool {
	for i, from := range s.sources {
		up := order.back[from.depth]*order.rows + from.up
		if up > 0 || from.depth == here {
			s.taps[i].distance = history.distance(order, from.channel, up, from.right)
		} else {
			s.taps[i].row = neverMask
		}
	}
	return !slices.ContainsFunc(s.taps, func(t tap) bool { return t.row == neverMask })
}
