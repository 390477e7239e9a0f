package ccsds

import (
	"errors"

	"github.com/gridpress/gridpress/grib2/internal/choices"
	"github.com/gridpress/gridpress/grib2/internal/pack"
	"github.com/gridpress/gridpress/grib2/internal/unpack"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/simd"
)

// The kinds of choice.
const (
	chooseOption  = iota // of a block
	chooseZeroRun        // the code for the length of a run of zero blocks
)

// An option is a block's identifier plus one, which leaves room for the two options that share the identifier 0. Split
// samples with k low bits have the option firstSplit + k.
const (
	optionZeroRun = iota
	optionPairs
	firstSplit
)

// encoder writes one stream. It expects the choices of libaec, which nearly every producer uses.
type encoder struct {
	Options
	out         *pack.Writer
	log         *choices.Log
	sourceShift int    // from a bit of the output to the same bit of the log's source
	plain       uint32 // the option without compression
	lowBits     int    // the best split of the block before, which settles ties

	reference uint32 // the interval's first sample
}

// Encode writes count samples, which read gives in order.
func Encode(out *pack.Writer, log *choices.Log, count int, options Options, read func([]uint32)) error {
	if err := options.validate(); err != nil {
		return err
	}
	e := encoder{Options: options, out: out, log: log, sourceShift: -out.Bit(), plain: 1 << options.optionBits()}
	size := options.BlockSize
	intervalSize := min(options.Interval, (count+size-1)/size) * size
	buffer := make([]uint32, 2*intervalSize)
	for ; count > 0 && !out.Overflowed(); count -= intervalSize {
		// The last block is filled with copies of the last sample.
		present := min(count, intervalSize)
		samples := buffer[:(present+size-1)/size*size]
		read(samples[:present])
		unpack.Fill(samples[present:], samples[present-1])
		low, high := ints.Bounds(element.View[int32](element.AsBytes(samples)))
		if uint32(low|high) > options.largestSample() {
			return errors.New("a value does not fit the width of CCSDS samples")
		}
		if options.Flags&flagPreprocess != 0 {
			e.reference = samples[0]
			mapped := buffer[intervalSize:][:len(samples)]
			e.mapDifferences(mapped[1:], samples)
			samples = mapped
		}
		if err := e.interval(samples); err != nil {
			return err
		}
		if options.Flags&flagPadInterval != 0 {
			out.Align()
		}
	}
	return nil
}

// widestForKernels keeps a block's sum, and all else that the kernels compute, within 31 bits.
const widestForKernels = 25

// mapDifferences is the preprocessor (section 4.4), for all samples but the first.
func (e *encoder) mapDifferences(dst, samples []uint32) {
	top := int64(e.largestSample())
	done := 0
	if e.Bits <= widestForKernels {
		done = simd.Whole(len(dst))
	}
	if done > 0 {
		mapVector(dst[:done], samples, uint32(top))
	}
	for i := done; i < len(dst); i++ {
		last := int64(samples[i])
		difference := int64(samples[i+1]) - last
		// Signs alternate for as long as both would stay in range. From there on the second term is the smaller.
		zigzag := int64(ints.Zigzag(uint64(difference)))
		dst[i] = uint32(min(zigzag, max(difference, -difference)+min(last, top-last)))
	}
}

// interval writes the blocks from one reference sample up to the next.
func (e *encoder) interval(samples []uint32) error {
	blocks := len(samples) / e.BlockSize
	idBits := e.optionBits()
	for index := 0; index < blocks; {
		block := samples[index*e.BlockSize:][:e.BlockSize]
		first := 0 // the first sample that is coded
		if index == 0 && e.Flags&flagPreprocess != 0 {
			first = 1
		}
		option := e.log.Lists[chooseOption].Choose(e.bestOption(block, first), e.sourceOption(idBits))
		switch {
		case option > e.plain:
			return errors.New("a CCSDS block has an option that does not exist")
		case option < firstSplit:
			e.out.Put(uint64(option), idBits+1)
		default:
			e.out.Put(uint64(option-1), idBits)
		}
		if first == 1 {
			e.out.Put(uint64(e.reference), e.Bits)
		}
		switch option {
		case optionZeroRun:
			index += e.zeroRun(samples, index)
			continue
		case optionPairs:
			e.pairs(block)
		case e.plain:
			e.out.Fixed(block[first:], e.Bits)
		default:
			// All the high parts come in unary, and then all the low bits (section 3.3).
			e.out.Unaries(block[first:], int(option-firstSplit))
			e.out.LowBits(block[first:], int(option-firstSplit))
		}
		index++
	}
	return nil
}

// sourceBits returns the source's bits at the place of the next output.
func (e *encoder) sourceBits() uint64 {
	if !e.log.Recording() {
		return 0
	}
	return unpack.Peek(e.log.Source, e.out.Bit()+e.sourceShift)
}

func (e *encoder) sourceOption(idBits int) uint32 {
	extended := uint32(e.sourceBits() >> (63 - idBits))
	if extended < firstSplit {
		return extended
	}
	return extended>>1 + 1
}

// bestOption returns the option that gives the shortest code.
func (e *encoder) bestOption(block []uint32, first int) uint32 {
	coded := len(block) - first
	sum, splitSize := e.bestSplit(block, coded)
	if sum == 0 {
		return optionZeroRun
	}
	option, size := e.plain, coded*e.Bits
	if e.plain > firstSplit && splitSize < size {
		// Pairs win a tie with split samples, but not with plain ones.
		option, size = firstSplit+uint32(e.lowBits), splitSize+1
	}
	// Pairs take a bit for each unit of the sum at least.
	if sum < size && pairsSize(block) < size {
		return optionPairs
	}
	return option
}

// bestSplit returns a block's sum. Unless that is 0, it moves e.lowBits to the nearest split that gives the shortest
// code, and returns the code's size. The size is convex in the number of low bits.
func (e *encoder) bestSplit(block []uint32, coded int) (sum, size int) {
	most := int(e.plain) - firstSplit - 1
	for {
		// These are the sums of the high parts with one low bit fewer, as many as now, and one more.
		sum, fewer, high, more := e.sums(block, max(e.lowBits-1, 0))
		if e.lowBits == 0 {
			high, more = fewer, high
		}
		switch {
		case sum > 0 && e.lowBits < most && high-more > coded:
			e.lowBits++
		case sum > 0 && e.lowBits > 0 && fewer-high < coded:
			e.lowBits--
		default:
			return sum, high + coded*(e.lowBits+1)
		}
	}
}

// sums returns the sum of a block, and the sums of its samples shifted down by shift, shift+1 and shift+2.
func (e *encoder) sums(block []uint32, shift int) (sum, first, second, third int) {
	if simd.Active != simd.Portable && e.Bits <= widestForKernels && len(block)%8 == 0 {
		var sums [4]uint32
		sumsVector(block, shift, &sums)
		return int(sums[0]), int(sums[1]), int(sums[2]), int(sums[3])
	}
	for _, sample := range block {
		shifted := int(sample >> shift)
		sum += int(sample)
		first += shifted
		second += shifted >> 1
		third += shifted >> 2
	}
	return sum, first, second, third
}

// zeroRun writes the run of zero blocks that starts at an index (section 3.5), and returns its length.
func (e *encoder) zeroRun(samples []uint32, index int) int {
	most := min(len(samples)/e.BlockSize-index, segmentBlocks-index%segmentBlocks)
	blocks := 1
	for ; blocks < most; blocks++ {
		sum, _, _, _ := e.sums(samples[(index+blocks)*e.BlockSize:][:e.BlockSize], 0)
		if sum != 0 {
			break
		}
	}
	code := blocks
	switch {
	case blocks >= restOfSegment && blocks == most:
		code = restOfSegment
	case blocks >= restOfSegment:
		code++
	}
	actual := 0
	if e.log.Recording() {
		source := Decoder{src: e.log.Source, bit: e.out.Bit() + e.sourceShift}
		actual = source.unary()
	}
	code = int(e.log.Lists[chooseZeroRun].Choose(uint32(code-1), uint32(actual))) + 1
	e.out.Unary(code - 1)
	switch {
	case code == restOfSegment:
		return most
	case code > restOfSegment:
		return code - 1
	}
	return code
}

// pairNumber numbers pairs of samples along diagonals (section 3.4). It saturates far above any that is worth coding.
func pairNumber(a, b uint32) int {
	sum := min(int(a)+int(b), 1<<24)
	return sum*(sum+1)/2 + int(b)
}

func pairsSize(block []uint32) int {
	size := 1 // the longer identifier
	for i := 1; i < len(block); i += 2 {
		size += pairNumber(block[i-1], block[i]) + 1
	}
	return size
}

func (e *encoder) pairs(block []uint32) {
	for i := 1; i < len(block); i += 2 {
		e.out.Unary(pairNumber(block[i-1], block[i]))
	}
}
