package rice

import (
	"math"
	"math/bits"

	"github.com/gridpress/gridpress/codecs/internal/entropy/history"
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
	all := history.RoundUp(e.layout.Count)
	if e.layout.Plane < minDistance || 2*e.layout.Plane >= e.layout.Count {
		e.makePlan(&e.best, 0, all)
	} else {
		e.choosePlane(all)
	}
	batches, _ := e.best.sample()
	whole := func(sampled int) int { return sampled * (len(e.best.quotients) / history.Batch) / batches }
	e.estimate = Estimate{
		Bits: whole(e.best.bits), IdealBits: whole(e.idealBits(&e.best)), Present: whole(e.best.present),
	}
	return e.estimate
}

// choosePlane makes the plan for all points that looks at the plane before, or the one that does not. The first planes
// stand for the rest.
func (e *Encoder) choosePlane(all int) {
	const leastPlanes, share = 4, 8
	tried := min(history.RoundUp(max(leastPlanes*e.layout.Plane, all/share)), all)
	if 2*tried > all {
		tried = all
	}
	e.makePlan(&e.best, 0, tried)
	e.makePlan(&e.other, e.layout.Plane, tried)
	if e.other.bits < e.best.bits {
		e.best, e.other = e.other, e.best
	}
	if tried < all {
		e.makePlan(&e.best, e.best.plane, all)
	}
}

func (e *Encoder) makePlan(p *plan, plane, points int) {
	p.plane = plane
	p.points = points
	e.classify(p)
	e.chooseCode(p)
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
