// Package ccsds decodes and encodes the adaptive Rice coding of CCSDS 121.0-B, which GRIB's template 5.42 uses:
// blocks of samples, each coded in the cheapest of a few ways, usually as mapped differences from the sample before.
package ccsds

import (
	"errors"
	"fmt"
	"math/bits"

	"github.com/gridpress/gridpress/grib2/internal/unpack"
	"github.com/gridpress/gridpress/internal/simd"
)

//go:generate go run -C ../../../internal/asmgen ./grib grib2/internal/ccsds

// Flags of the coder, as template 5.42 stores them. The two others only describe samples in the encoder's memory.
const (
	flagSigned      = 1
	flagPreprocess  = 8
	flagRestricted  = 16
	flagPadInterval = 32
)

const (
	segmentBlocks = 64   // a run of zero blocks ends with its segment at the latest
	batchSamples  = 4096 // samples handed on at once: few enough to stay in the first-level cache
	maxBlockSize  = 64
	restOfSegment = 5 // the length of a run of zero blocks that stands for all up to the end of the segment
)

// Options are the coder's parameters, which the stream does not hold.
type Options struct {
	Bits      int // of a sample, 1 to 32
	Flags     int
	BlockSize int // samples
	Interval  int // blocks from one reference sample to the next
}

// Decoder holds the scratch memory of Decode. The zero value is ready for use.
type Decoder struct {
	Options
	src    []byte
	bit    int    // the next one to read
	idBits int    // the width of a block's option
	top    uint32 // the largest sample
	last   uint32 // the sample before; stays 0 without the preprocessor
	buffer [batchSamples + (segmentBlocks+1)*maxBlockSize]uint32
}

// Decode hands count samples to emit, a batch at a time.
func (d *Decoder) Decode(src []byte, count int, options Options, emit func([]uint32)) error {
	if err := d.start(src, options); err != nil {
		return err
	}
	defer func() { d.src = nil }()
	block := 0 // counted from the start of the interval
	for count > 0 {
		want := min(count, batchSamples)
		filled := 0
		for filled < want {
			blocks := 0
			if block > 0 {
				blocks = d.splitBlocksVector(d.buffer[filled:], min(d.Interval-block, (want-filled)/d.BlockSize))
			}
			if blocks == 0 {
				blocks = d.block(d.buffer[filled:], block)
			}
			if blocks == 0 || d.bit > 8*len(src) {
				return fmt.Errorf("the CCSDS stream is cut short or invalid with %d values to go", count-filled)
			}
			filled += blocks * d.BlockSize
			block += blocks
			if block == d.Interval {
				block = 0
				if d.Flags&flagPadInterval != 0 {
					d.bit = (d.bit + 7) &^ 7
				}
			}
		}
		filled = min(filled, count)
		emit(d.buffer[:filled])
		count -= filled
	}
	return nil
}

func (o Options) validate() error {
	if o.Flags&flagSigned != 0 {
		return fmt.Errorf("%w: CCSDS with signed samples", errors.ErrUnsupported)
	}
	validBits := o.Bits >= 1 && o.Bits <= 32
	validBlocks := o.BlockSize >= 2 && o.BlockSize <= maxBlockSize && o.BlockSize%2 == 0
	if !validBits || !validBlocks || o.Interval < 1 {
		return fmt.Errorf("CCSDS with %d bits, blocks of %d and an interval of %d", o.Bits, o.BlockSize, o.Interval)
	}
	return nil
}

// optionBits returns the width of a block's option, which follows from the samples' (table 5-1). Only the restricted
// set of options has under 3 bits.
func (o Options) optionBits() int {
	least := 3
	if o.Flags&flagRestricted != 0 {
		least = 1
	}
	return max(least, bits.Len(uint(o.Bits-1)))
}

func (o Options) largestSample() uint32 { return uint32(uint64(1)<<o.Bits - 1) }

func (d *Decoder) start(src []byte, o Options) error {
	if err := o.validate(); err != nil {
		return err
	}
	d.Options, d.src = o, src
	d.bit, d.last = 0, 0
	d.top = o.largestSample()
	d.idBits = o.optionBits()
	return nil
}

// splitBlocksVector decodes up to limit blocks, none with a reference sample, and returns how many. It stops at
// a block that is not of the usual kind, split samples with short codes, and near the end of the stream.
func (d *Decoder) splitBlocksVector(dst []uint32, limit int) (blocks int) {
	const blockSize, widestSample = 32, 30
	kernelApplies := d.BlockSize == blockSize && d.Bits <= widestSample && d.Flags&flagPreprocess != 0
	if !simd.OnX86() || !kernelApplies || limit == 0 || len(d.src) == 0 {
		return 0
	}
	_ = dst[limit*blockSize-1] // the kernel does not check its bounds
	var reached [2]int         // blocks, and the bit after them
	splitVector(&dst[0], limit, &d.src[0], len(d.src), d.bit, d.idBits, d.top, d.last, &reached)
	blocks, d.bit = reached[0], reached[1]
	if blocks > 0 {
		d.last = dst[blocks*blockSize-1]
	}
	return blocks
}

// block decodes the block at an index of its interval, or a run of them, and returns how many: 0 if it is invalid.
func (d *Decoder) block(dst []uint32, index int) int {
	id := int(d.read(d.idBits))
	secondExtension := id == 0 && d.read(1) == 1
	first := 0
	if index == 0 && d.Flags&flagPreprocess != 0 {
		d.last = d.read(d.Bits)
		dst[0] = d.last // the reference sample
		first = 1
	}
	samples := dst[first:d.BlockSize]
	switch {
	case secondExtension:
		if !d.pairs(dst[:d.BlockSize], first) {
			return 0
		}
	case id == 0:
		return d.zeroRun(dst, index)
	case id == 1<<d.idBits-1: // no compression
		for i := range samples {
			samples[i] = d.read(d.Bits)
		}
	default:
		d.split(samples, id-1)
	}
	if d.Flags&flagPreprocess != 0 {
		d.unmap(samples)
	}
	return 1
}

// split decodes samples as all their high parts in unary, and then all their low bits (section 3.3).
func (d *Decoder) split(samples []uint32, lowBits int) {
	for i := 0; i < len(samples); {
		// With the bits reversed, each code ends at the lowest bit that is set.
		window := bits.Reverse64(unpack.Peek(d.src, d.bit))
		end := 0 // of the latest code in the window
		if window == 0 {
			samples[i] = uint32(d.unary())
			i++
		}
		for window != 0 && i < len(samples) {
			at := bits.TrailingZeros64(window)
			samples[i] = uint32(at - end)
			end = at + 1
			window &= window - 1
			i++
		}
		d.bit += end
	}
	if lowBits == 0 {
		return
	}
	const windowBits = 57 // what one Peek is sure to hold
	perWindow := windowBits / lowBits
	for len(samples) > 0 {
		window := unpack.Peek(d.src, d.bit)
		part := samples[:min(perWindow, len(samples))]
		for i, high := range part {
			part[i] = high<<(lowBits&31) | uint32(window>>((64-lowBits)&63))
			window <<= lowBits & 63
		}
		samples = samples[len(part):]
		d.bit += len(part) * lowBits
	}
}

// zeroRun decodes blocks in which nothing changes (section 3.5).
func (d *Decoder) zeroRun(dst []uint32, index int) int {
	blocks := d.unary() + 1
	if blocks == restOfSegment {
		blocks = min(d.Interval-index, segmentBlocks-index%segmentBlocks)
	} else if blocks > restOfSegment {
		blocks--
	}
	if blocks > min(segmentBlocks, d.Interval-index) {
		return 0
	}
	unpack.Fill(dst[:blocks*d.BlockSize], d.last)
	return blocks
}

// pairs decodes the second extension (section 3.4), which numbers pairs of samples along diagonals.
func (d *Decoder) pairs(dst []uint32, first int) bool {
	for i := 0; i < len(dst); i += 2 {
		second, sum := d.unary(), 0
		for second > sum {
			sum++
			second -= sum
		}
		if sum > 2*int(d.top) {
			return false
		}
		if i >= first {
			dst[i] = uint32(sum - second)
		}
		dst[i+1] = uint32(second)
	}
	return true
}

// unmap undoes the preprocessor (section 4.4): signs alternate for as long as both would stay in range.
func (d *Decoder) unmap(samples []uint32) {
	last, top := d.last, d.top
	for i, mapped := range samples {
		switch {
		case mapped <= 2*min(last, top-last):
			last += mapped>>1 ^ -(mapped & 1)
		case last < top-last:
			last = mapped
		default:
			last = top - mapped
		}
		samples[i] = last
	}
	d.last = last
}

func (d *Decoder) read(width int) uint32 {
	value := uint32(unpack.Peek(d.src, d.bit) >> 32 >> ((32 - width) & 63))
	d.bit += width
	return value
}

// unary counts the zeros before the next one. At the end of the stream it leaves d.bit beyond it.
func (d *Decoder) unary() int {
	for start := d.bit; d.bit <= 8*len(d.src); d.bit += 56 {
		if window := unpack.Peek(d.src, d.bit); window != 0 {
			d.bit += bits.LeadingZeros64(window) + 1
			return d.bit - start - 1
		}
	}
	return 0
}
