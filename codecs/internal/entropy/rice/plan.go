package rice

import (
	"math"
	"math/bits"

	"github.com/gridpress/gridpress/codecs/internal/entropy/history"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
)

// plan is one way to code the block, and what a sample says of it.
type plan struct {
	plane      int // as in a walk
	points     int // how many of the block's first points it covers, which are whole batches
	code       int
	magnitudes []byte
	quotients  []byte
	bits       int // what the sample takes
	present    int // how many of the sample's points are not skipped
}

// Estimate is what a sample says of a block's residuals.
type Estimate struct {
	// Bits is about what this coder takes for them.
	Bits int
	// IdealBits is about what a coder with frequency tables would take, without its tables.
	IdealBits int
	// Present is about how many points are not skipped.
	Present int
}

const (
	// The sample is one batch in sampleShare, within bounds. More batches choose more surely, and take longer.
	sampleShare            = 32
	minBatches, maxBatches = 24, 192
)

// sample returns the number of batches in the plan's sample, and where the k-th starts.
func (p *plan) sample() (batches int, start func(k int) int) {
	all := p.points / history.Batch
	batches = min(max(all/sampleShare, minBatches), maxBatches, all)
	return batches, func(k int) int { return ints.Spread(k, batches, 1, all) * history.Batch }
}

// Estimate chooses how to code the residuals, once all are added, and returns what that is expected to cost.
func (e *Encoder) Estimate() Estimate {
	if e.planned {
		return e.estimate
	}
	e.planned = true
	clear(e.residuals[e.added:])
	e.classifyFirst(history.RoundUp(e.layout.Count))
	e.walk.Release()
	e.chooseCode(&e.best)
	batches, _ := e.best.sample()
	whole := func(sampled int) int { return sampled * (len(e.best.quotients) / history.Batch) / batches }
	e.estimate = Estimate{
		Bits: whole(e.best.bits), IdealBits: whole(e.idealBits(&e.best)), Present: whole(e.best.present),
	}
	return e.estimate
}

// trialPoints returns how many points show whether the plane before should count. It is 0 where that cannot.
func trialPoints(layout history.Layout) int {
	const leastPlanes, share = 4, 8
	if layout.Plane < minDistance || 2*layout.Plane >= layout.Count {
		return 0
	}
	points := max(leastPlanes*layout.Plane, layout.Count/share)
	if 2*points > layout.Count {
		points = layout.Count // Then the better plan need not be made again.
	}
	return history.RoundUp(points)
}

// classifyFirst brings the best plan up to that many points, which are whole batches. It waits until there are enough
// to choose the plan.
func (e *Encoder) classifyFirst(points int) {
	if points < e.trialPoints {
		return
	}
	if e.trialPoints > 0 {
		e.choosePlane()
	}
	e.classify(&e.best, points)
}

// choosePlane tries the first points with the plane before and without, and leaves the walk in the better plan.
func (e *Encoder) choosePlane() {
	try := func(p *plan, plane int) {
		e.startPlan(p, plane)
		e.classify(p, e.trialPoints)
		e.chooseCode(p)
	}
	try(&e.other, 0)
	try(&e.best, e.layout.Plane)
	switch {
	case e.best.bits < e.other.bits:
	case e.trialPoints >= e.layout.Count:
		e.best, e.other = e.other, e.best // Both plans are complete.
	default:
		e.startPlan(&e.best, 0)
	}
	e.trialPoints = 0
}

func (e *Encoder) startPlan(p *plan, plane int) {
	p.plane = plane
	p.points = 0
	p.magnitudes = element.Resize(p.magnitudes, history.RoundUp(e.layout.Count))
	p.quotients = element.Resize(p.quotients, history.RoundUp(e.layout.Count))
	e.walk.reset(e.layout.Count, e.row, plane, e.layout.Flags, e.firstMagnitude)
}

// chooseCode gives the plan the code under which the sample is shortest.
func (e *Encoder) chooseCode(p *plan) {
	var counts [256]int32
	common := 0 // the bits that are the same under every code
	batches, start := p.sample()
	for k := range batches {
		first := start(k)
		magnitudes := (*batch)(p.magnitudes[first:])
		for i, quotient := range (*batch)(p.quotients[first:]) {
			counts[quotient]++
			if quotient < escaped {
				common += int(shiftOf(magnitudes[i]))
			} else if quotient == escaped {
				common += 8 * ((bits.Len32(e.residuals[first+i]) + 6) / 7)
			}
		}
	}
	p.present = batches*history.Batch - int(counts[skipped])
	p.bits = math.MaxInt
	for number := range codes {
		c := &codes[number]
		total := common
		for quotient, count := range counts[:escaped+1] {
			total += int(count) * int(c.length[quotient]+c.width(0, byte(quotient)))
		}
		if total < p.bits {
			p.bits = total
			p.code = number
		}
	}
}

// The ideal coder sees a residual's leading bits, relative to its shift, in one of a few contexts.
const (
	quietContexts = 4 // where the shift is 0, the magnitude still tells how likely a 0 is
	idealContexts = quietContexts + 6
	idealSymbols  = 2*(32+maxShift) + 2
)

// idealBits returns the entropy of the sample's residuals in bits.
func (e *Encoder) idealBits(p *plan) (total int) {
	var counts [idealContexts][idealSymbols]uint16
	batches, start := p.sample()
	for k := range batches {
		first := start(k)
		for i := first; i < first+history.Batch; i++ {
			if p.quotients[i] == skipped {
				continue
			}
			z := e.residuals[i]
			shift := int(shiftOf(p.magnitudes[i]))
			context := min(quietContexts-1+shift, idealContexts-1)
			if shift == 0 {
				context = int(p.magnitudes[i]) / 4
			}
			// The symbol is the residual's length and the bit after its leading one. The rest are raw bits.
			length := bits.Len32(z)
			raw := max(length-2, 0)
			symbol := 2*(length+maxShift-shift) + int(z>>raw&1)
			if z == 0 {
				symbol = 0
			}
			counts[context][symbol]++
			total += raw

		}
	}
	for context := range counts {
		total += ints.Entropy(counts[context][:])
	}
	return total
}
