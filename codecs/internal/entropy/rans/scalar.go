package rans

import (
	"encoding/binary"
	"math/bits"

	"github.com/gridpress/gridpress/codecs/internal/entropy/stripes"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
)

// This file is the portable twin of the decoder's kernels. Its loops find nearly all they need behind one pointer, so that
// the rest stays in registers.

// scalarState is the twin's own.
type scalarState struct {
	starts       [256]uint16 // each level's first slot
	least, masks [binCount]uint32
	sizes        [binCount]byte
	small        [1 << baseBits]uint32 // the residuals of the bins without raw bits
	bins         [Batch]byte           // they start as levels, and end as sizes
	lastLane     int
}

// scalarReach is how many bytes of input it takes a view of, so that a byte can be an index into them.
const scalarReach = 4 * 256

const skippedLevel = largestSize + 1

func (s *scalarState) resetScalar(shape *shape) {
	if s.lastLane == 0 { // only before the first block
		for bin := range uint32(binCount) {
			s.least[bin], s.masks[bin] = bin%(1<<baseBits)<<(bin>>baseBits), 1<<(bin>>baseBits)-1
		}
		for bin := range s.small {
			s.small[bin] = ints.Unzigzag(uint32(bin))
		}
		s.sizes = sizes
	}
	s.lastLane = shape.lanes() - 1
	for level := 0; level < len(s.starts); level += 4 {
		start := uint16(shape.table(uint32(level)/4) << shape.precision)
		*(*[4]uint16)(s.starts[level:]) = [...]uint16{start, start, start, start}
	}
}

func (s *decoderState) decode(cells []uint32, flags, above, history, words, raw []byte) {
	s.wordBytes, s.rawBytes = 0, 0
	for first := 0; first < len(cells); first += Batch {
		cells, flags, history := (*[Batch]uint32)(cells[first:]), (*[Batch]byte)(flags[first:]), (*[Batch]byte)(history[first:])
		setLevels(history, (*[Batch + 2*reach]byte)(above[first:]))
		flagged, skipped := uint64(0), uint64(Skip*everyByte)
		for i := 0; i <= Batch-8; i += 8 {
			flagged, skipped = flagged|at(flags[i:i+8]), skipped&at(flags[i:i+8])
			binary.LittleEndian.PutUint64(s.bins[i:i+8], at(history[i:i+8])|ifSkipped(at(flags[i:i+8])))
		}
		if skipped == Skip*everyByte {
			for i := range cells {
				cells[i] = uint32(flags[i])
			}
			continue
		}
		s.wordBytes += 2 * s.decodeBins((*[256]uint16)(element.View[uint16](words[s.wordBytes:])))
		s.rawBytes += 4 * s.addRawBits(cells, (*[256]uint32)(element.View[uint32](raw[s.rawBytes:])))
		remember(history, &s.bins, flags)
		if flagged != 0 {
			for i := range cells {
				cells[i] |= uint32(flags[i])
			}
		}
	}
}

func (s *decoderState) decodeBins(words *[256]uint16) int {
	_, _ = s.bins[0], words[0]
	read, precision, slotMask, lastLane := uint32(0), s.precision%32, uint16(s.slotMask), s.lastLane&(maxLanes-1)
	for i := range s.bins {
		level := s.bins[i]
		if level == skippedLevel {
			s.bins[i] = 0
			continue
		}
		x := s.states[i&lastLane]
		entry := s.slots[s.starts[level]|uint16(x)&slotMask]
		s.bins[i], x = byte(entry), x-entry>>8&0xfff-x>>precision*(entry>>20)
		refilled := x<<16 | uint32(words[byte(read)])
		if read += (x - stateFloor) >> 31; x < stateFloor {
			x = refilled
		}
		s.states[i&lastLane] = x
	}
	return int(read)
}

func (s *decoderState) addRawBits(cells *[Batch]uint32, words *[256]uint32) int {
	_, _, _ = s.bins[0], cells[0], words[0]
	read, lastLane, unit := uint8(0), s.raw.LastLane&(stripes.MaxLanes-1), uint32(1)<<(s.scale%32)
	var all uint64
	for i := 0; i <= Batch-8; i += 8 {
		all |= at(s.bins[i : i+8])
	}
	if all&^((1<<baseBits-1)*everyByte) == 0 {
		for i := range s.bins {
			bin := s.bins[i]
			cells[i], s.bins[i] = s.small[bin%(1<<baseBits)]*unit, s.sizes[bin]
		}
		return 0
	}
	for i := range s.bins {
		bin, lane := uint(s.bins[i]), i&lastLane
		word, end := s.raw.Words[lane], s.raw.Used[lane]+uint32(bin>>baseBits)
		if end >= 32 {
			word, s.raw.Words[lane], end, read = stripes.Join(word, words[read], end), words[read], end-32, read+1
		}
		s.raw.Used[lane], s.bins[i] = end, s.sizes[byte(bin)]
		cells[i] = ints.Unzigzag(bits.RotateLeft32(word, int(end))&s.masks[byte(bin)]|s.least[byte(bin)]) * unit
	}
	return int(read)
}
