package codecs

import (
	"math/bits"

	"github.com/gridpress/gridpress/codecs/internal/model"
	"github.com/gridpress/gridpress/codecs/internal/prediction/lorenzo"
	"github.com/gridpress/gridpress/internal/coding/bytecoder"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/wire"
)

// This file decides whether a general coder gets a trial after the block was coded as a field. A trial takes longer
// than the field did, so the words must first show a sign that weather does not.

const (
	// probedPoints is how many points are compared with their neighbours.
	probedPoints = 64
	// The arrangements are tried on trialValues, or on trialBytes if those are fewer. zstd needs a long stretch to
	// find repeats.
	trialValues, trialBytes = 1 << 14, 1 << 16
	// nearPercent is how large the quick trial may come out, beside the field, for a thorough one to follow.
	nearPercent = 130
	// clearPercent is how large a general coder's result may be, beside the field, to replace it.
	clearPercent = 98
	// leastGain is the size in bytes below which a block has nothing to gain, since zstd's frames take as much.
	leastGain = 96
)

// appendBytesIfShorter replaces the payload from start on by the words under a general coder, where that is shorter
// or there is no payload. runs is the trial that the runs have had, if any.
func (e *encoder[F, W]) appendBytesIfShorter(dst []byte, start int, runs runsTrial) []byte {
	b := &e.bytePlanes
	size := len(dst) - start
	if size == 0 && runs.count > 0 {
		return e.appendRunsThoroughly(dst, runs)
	}
	if size == 0 {
		return b.append(dst, e.words, e.t, &e.shape, e.options)
	}
	if !e.mayTryMethods() || size < leastGain || runs.count == 0 && !e.bytesMayBeat(size) {
		return dst
	}
	if runs.count == 0 {
		runs = e.measureRuns()
	}
	middle := len(dst)
	if runs.size*100 > size*nearPercent {
		return dst
	}
	if runs.count > 0 {
		return wire.Shorter(e.appendRunsThoroughly(dst, runs), start, middle)
	}
	// Method copies finds the repeats that a general coder would.
	if e.copiesFollow(size) {
		return dst
	}
	best, expected := e.tryArrangements()
	// A stretch misses what repeats from further away, which is most of what a flat block has.
	if expected*100 > size*nearPercent && !e.isNearlyFlat(size) {
		return dst
	}
	dst = b.appendArranged(dst, e.words, best, bytecoder.Zstd, bytecoder.Normal)
	// The general coder decodes several times slower than a field, so it must win clearly.
	if (len(dst)-middle)*100 > size*clearPercent {
		return dst[:middle]
	}
	return wire.Shorter(dst, start, middle)
}

// tryArrangements returns the arrangement that a quick coder likes best on a stretch, and the block's size by that.
func (e *encoder[F, W]) tryArrangements() (best arrangement, size int) {
	b := &e.bytePlanes
	n := min(len(e.words), max(min(trialValues, trialBytes/e.t.Size()), len(e.words)/32))
	stretch := e.words[(len(e.words)-n)/2:][:n]
	differences := model.ChooseMode(&b.work, e.words, &e.shape, Options{}).Mode
	candidates := [...]arrangement{{}, {true, lorenzo.Mode{}}, {true, lorenzo.Mode{Left: true}}, {true, differences}}
	for i, candidate := range candidates {
		isRepeat := i == 1 && e.t.Size() == 1 || i == 3 && (candidate == candidates[1] || candidate == candidates[2])
		if isRepeat {
			continue
		}
		b.trial = b.appendArranged(b.trial[:0], stretch, candidate, bytecoder.Zstd, bytecoder.Quick)
		if i == 0 || len(b.trial) < size {
			best, size = candidate, len(b.trial)
		}
	}
	return best, size * len(e.words) / n
}

// isNearlyFlat reports whether a block of that size takes under a bit for each value that is not a hole. Classes and
// flags do, and their edges repeat in ways that a predictor does not see.
func (e *encoder[F, W]) isNearlyFlat(size int) bool {
	return 8*size*probedPoints < len(e.words)*max(e.probeNeighbours().present, probedPoints/2)
}

// bytesMayBeat reports whether the words show a sign that a general coder might take fewer than size bytes.
func (e *encoder[F, W]) bytesMayBeat(size int) bool {
	n := len(e.words)
	if n < 4*probedPoints {
		return false
	}
	if e.isNearlyFlat(size) || e.hasPattern() || e.lowerHalvesRecur() {
		return true
	}
	probes := e.probeNeighbours()
	// A field stores wide words partly raw, even where they stay the same from plane to plane or end alike.
	oftenUnchanged := probes.unchanged*8 > probes.present
	oftenEndAlike := e.hasRawLowBits() && probes.endAlike*3 > probes.present
	if size > n*3/2 && (oftenUnchanged || oftenEndAlike) {
		return true
	}
	mostlyHoles := probes.present < probedPoints*3/4
	return !mostlyHoles && probes.repeatBeyondChance(8*size/n)
}

// hasRawLowBits reports whether the field has found no cheap rule for the words' low bits.
func (e *encoder[F, W]) hasRawLowBits() bool {
	const tinySegment = 16 // values that share a lattice, which then takes as much as their low bits would
	return e.method == byFloatBits || e.method == byLattice && len(e.lattice.Lattices())*tinySegment > len(e.words)
}

// hasPattern reports whether the steps between neighbours repeat in a pattern, as those of a mesh's links do.
func (e *encoder[F, W]) hasPattern() bool {
	const leastPercent = 30
	if len(e.words) < minCopied || e.method != byIntegers && e.method != byLattice {
		return false
	}
	start := len(e.words) / 2
	steps := e.bytePlanes.work.Residuals(lorenzo.Mode{Left: true}, e.words, start, start+recurrenceWindow)
	counts := e.probe.Find(steps, len(steps))
	// Runs of steps that are not 0 are a pattern too.
	flat := 0
	for _, step := range steps {
		if step == 0 {
			flat++
		}
	}
	patterned := counts.Regular + max(counts.Runs-flat, 0)
	return patterned*100 > leastPercent*len(steps) && patterned > 4*counts.Irregular
}

// lowerHalvesRecur reports whether float64 values often end in the same bits as another nearby, though they differ.
// Sums of a whole number and a fraction from a short list do.
func (e *encoder[F, W]) lowerHalvesRecur() bool {
	const leastPercent = 30
	if e.t != element.Float64 || len(e.words) < minCopied || e.method != byFloatBits {
		return false
	}
	window := e.words[len(e.words)/2:][:recurrenceWindow]
	e.probe.Find(window, len(window))
	e.halves = append(e.halves[:0], e.probe.Literals...)
	for i, word := range e.halves {
		e.halves[i] = W(uint32(word))
	}
	counts := e.probe.Find(e.halves, len(window))
	return (counts.Runs+counts.Regular+counts.Irregular)*100 > leastPercent*len(window)
}

// neighbourProbes counts how often the probed points are like their neighbours.
type neighbourProbes struct {
	present   int // points that are not holes
	same      int // points that equal the one to the left or above
	unchanged int // points that equal the one a plane before
	endAlike  int // points that differ from the one to the left, but not in the four lowest bits that are in use
}

func (e *encoder[F, W]) probeNeighbours() (probes neighbourProbes) {
	cols := e.shape.Cols % len(e.words) // A single row has no row above it.
	plane := e.shape.Rows * e.shape.Cols
	var changes [probedPoints]uint64
	var used uint64
	for k := range probedPoints {
		i := cols + 1 + ints.Spread(k, probedPoints, 1, len(e.words)-cols-1)
		if e.masked > 0 && e.holes[i] != 0 {
			continue
		}
		probes.present++
		if e.words[i] == e.words[i-1] || cols > 0 && e.words[i] == e.words[i-cols] {
			probes.same++
		}
		if i >= plane && e.words[i] == e.words[i-plane] {
			probes.unchanged++
		}
		changes[k] = uint64(e.words[i] ^ e.words[i-1])
		used |= changes[k]
	}
	for _, change := range changes {
		if change != 0 && bits.TrailingZeros64(change) >= bits.TrailingZeros64(used)+4 {
			probes.endAlike++
		}
	}
	return probes
}

// repeatBeyondChance reports whether many points repeat a neighbour. Smooth data repeats one of two by chance, up to
// four times as often as two to the power of minus its bits a value.
func (p neighbourProbes) repeatBeyondChance(bitsPerValue int) bool {
	if p.same*3 < p.present {
		return false
	}
	return p.same*4 >= 3*p.present || p.same<<min(bitsPerValue, 8) >= 5*p.present
}
