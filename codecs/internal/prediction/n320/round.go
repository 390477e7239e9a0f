package n320

import "math"

// A phase is how far the target's lattice lies below the sources', in units of 2^-phaseBits of their common step.
const (
	phaseBits = 8
	phases    = 1 << phaseBits

	phaseSample = 1 << 13 // about the most links that a phase is judged on
	sweeps      = 4       // of nudging the sources of the points that do not fit
	margin      = 0.4     // a point counts as not fitting a little before it would round wrongly
	pull        = 0.05    // what resting on the floor is worth, in squared steps: zeros are cheap to code
	// A plane has a floor if more than one point in floorShare is zero.
	floorShare = 64
	// sourceBias keeps the sources positive where they undershoot the field's least value.
	sourceBias = 1 << 20
)

// offsetOf returns what is added to an interpolation of biased sources.
func offsetOf(phase int) int64 { return int64(phase-sourceBias*phases) << (weightBits - phaseBits) }

// rounder turns a least-squares solution into whole sources. The true ones were whole, on a lattice with the target's
// step, so with the right phase most of them can be found again, and then their interpolation leaves nothing.
type rounder struct {
	*mesh
	uses   []use // of each source, one after another
	ends   []int32
	misses []float32 // how far each link's point is above its interpolation
	sample []trial
}

// trial is a link on which phases are judged.
type trial struct {
	sources, weights [3]int32
	value            int64
}

// use is a link that a source takes part in, and the source's weight there.
type use struct {
	link   int32
	weight float32
}

func newRounder(m *mesh) *rounder {
	r := &rounder{
		mesh:   m,
		uses:   make([]use, 3*len(m.links)),
		ends:   make([]int32, len(m.unused)+2),
		misses: make([]float32, len(m.links)),
	}
	// A counting sort lists the links by source.
	for k := range m.links {
		for _, source := range m.links[k].sources {
			r.ends[source+2]++
		}
	}
	for i := range r.ends[1:] {
		r.ends[i+1] += r.ends[i]
	}
	for k := range m.links {
		for i, source := range m.links[k].sources {
			r.uses[r.ends[source+1]] = use{int32(k), weightOf(&m.links[k], i)}
			r.ends[source+1]++
		}
	}
	return r
}

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) & math.MaxInt32) }

// beyond returns how far the size of x exceeds a limit, or zero.
func beyond(x, limit float32) float32 {
	over := abs(x) - limit
	return mul(over+abs(over), 0.5)
}

// fixed returns a source in units of a phase, biased and with a half added, so that a shift rounds it.
func fixed(source float32) int32 {
	if !(abs(source) < sourceBias-1) {
		source = 0
	}
	return int32(mul(source, phases)) + sourceBias*phases + phases/2
}

// findPhase returns the phase at which rounding the solution breaks the fewest points.
func (r *rounder) findPhase(plane []int32, solution []float32) int {
	sample := r.sample[:0]
	for k := 0; k < len(r.links); k += max(len(r.links)/phaseSample, 1) | 1 {
		l := &r.links[k]
		t := trial{weights: l.weights, value: int64(plane[l.point]) << weightBits}
		for i, source := range l.sources {
			t.sources[i] = fixed(solution[source])
		}
		sample = append(sample, t)
	}
	r.sample = sample
	best, least := 0, int64(math.MaxInt64)
	try := func(phase int) {
		phase = wrap(phase, phases)
		damage := damageAt(sample, phase)
		if damage < least {
			best, least = phase, damage
		}
	}
	const coarse = phases / 8
	for phase := 0; phase < phases; phase += coarse {
		try(phase)
	}
	for step := coarse / 2; step > 1; step /= 2 {
		centre := best
		try(centre - step)
		try(centre + step)
	}
	return best
}

// damageAt returns how badly the points of a sample fit, once their sources are rounded at that phase.
func damageAt(sample []trial, phase int) (damage int64) {
	offset := offsetOf(phase)
	for i := range sample {
		t := &sample[i]
		term := func(corner int) int64 {
			return int64((t.sources[corner]-int32(phase))>>phaseBits) * int64(t.weights[corner])
		}
		miss := t.value - offset - term(0) - term(1) - term(2)
		damage += min(max(miss-one/2, -miss-one/2, 0), one/4)
	}
	return damage
}

// round sets the biased sources of a plane, and returns their phase. Rain and the like rest on a floor of zeros.
func (r *rounder) round(sources, plane []int32, solution []float32) int {
	zeros := 0
	for k := range r.links {
		if plane[r.links[k].point] == 0 {
			zeros++
		}
	}
	phase, floor := 0, int32(sourceBias)
	if zeros <= 2+len(r.links)/floorShare {
		phase, floor = r.findPhase(plane, solution), 0
	}
	for i, source := range solution {
		sources[i] = max((fixed(source)-int32(phase))>>phaseBits, floor)
	}
	for k := range r.links {
		l := &r.links[k]
		r.misses[k] = mul(float32(int64(plane[l.point])<<weightBits-offsetOf(phase)-l.at(sources)), 1.0/one)
	}
	for i, source := range sources {
		if floor > 0 && source-floor == 1 {
			r.nudge(sources, int32(i), floor)
		}
	}
	for range sweeps {
		for k, miss := range r.misses {
			if abs(miss) > 0.5 {
				for _, source := range r.links[k].sources {
					r.nudge(sources, source, floor)
				}
			}
		}
	}
	return phase
}

// nudge moves a source by one, if its points then fit better.
func (r *rounder) nudge(sources []int32, source, floor int32) {
	uses := r.uses[r.ends[source]:r.ends[source+1]]
	cost := func(change float32) (sum float32) {
		for _, u := range uses {
			over := beyond(r.misses[u.link]-mul(change, u.weight), margin)
			sum += mul(over, over)
		}
		if sources[source]+int32(change) == floor {
			sum -= pull
		}
		return sum
	}
	var change float32
	now := cost(0)
	switch {
	case sources[source] > floor && cost(-1) < now:
		change = -1
	case cost(1) < now:
		change = 1
	default:
		return
	}
	sources[source] += int32(change)
	for _, u := range uses {
		r.misses[u.link] -= mul(change, u.weight)
	}
}
