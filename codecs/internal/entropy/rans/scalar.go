package rans

import (
	"math/bits"

	"github.com/gridpress/gridpress/codecs/internal/entropy/history"
	"github.com/gridpress/gridpress/codecs/internal/entropy/stripes"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
)

// This file is the portable twin of the decoder's kernels. Its loops find nearly all they need behind one pointer, so
// that the rest stays in registers.

// scalarState is the part of the state that only the portable twin uses.
type scalarState struct {
	starts       [256]uint16      // each magnitude's first slot
	least, masks [binCount]uint32 // each bin's least residual, and the mask of its raw bits
	sizes        [binCount]byte
	small        [1 << baseBits]uint32 // the residuals of the bins without raw bits
	bins         [history.Batch]byte   // they start as magnitudes, and end as sizes
	lastLane     int
}

// scalarReach is how many bytes of input the twin takes a view of, so that a byte can index them without a check.
const scalarReach = 4 * 256

const skippedMagnitude = largestSize + 1

func (s *scalarState) resetScalar(shape *shape) {
	if s.lastLane == 0 { // only before the first block
		for bin := range uint32(binCount) {
			s.least[bin] = bin % (1 << baseBits) << (bin >> baseBits)
			s.masks[bin] = 1<<(bin>>baseBits) - 1
		}
		for bin := range s.small {
			s.small[bin] = ints.Unzigzag(uint32(bin))
		}
		s.sizes = sizes
	}
	s.lastLane = shape.lanes() - 1
	for magnitude := 0; magnitude < len(s.starts); magnitude += 4 {
		start := uint16(shape.table(uint32(magnitude)/4) << shape.precision)
		*(*[4]uint16)(s.starts[magnitude:]) = [...]uint16{start, start, start, start}
	}
}

func (s *decoderState) decode(cells []uint32, flags, above, own, words, raw []byte) {
	s.wordBytes, s.rawBytes = 0, 0
	for first := 0; first < len(cells); first += history.Batch {
		cells := (*[history.Batch]uint32)(cells[first:])
		flags := (*batch)(flags[first:])
		own := (*batch)(own[first:])
		history.SetMagnitudes(own, (*[history.Batch + 2*history.Reach]byte)(above[first:]))
		flagged := uint64(0)
		skipped := uint64(history.Skip * history.EveryByte)
		for i := 0; i <= history.Batch-8; i += 8 {
			eightFlags := history.Eight(flags[:], i)
			flagged |= eightFlags
			skipped &= eightFlags
			history.SetEight(s.bins[:], i, history.Eight(own[:], i)|history.IfSkipped(eightFlags))
		}
		if skipped == history.Skip*history.EveryByte {
			for i := range cells {
				cells[i] = uint32(flags[i])
			}
			continue
		}
		s.wordBytes += 2 * s.decodeBins((*[256]uint16)(element.View[uint16](words[s.wordBytes:])))
		s.rawBytes += 4 * s.addRawBits(cells, (*[256]uint32)(element.View[uint32](raw[s.rawBytes:])))
		history.Remember(own, &s.bins, flags)
		if flagged != 0 {
			for i := range cells {
				cells[i] |= uint32(flags[i])
			}
		}
	}
}

// decodeBins turns a batch's magnitudes into bins, and returns how many words it read.
func (s *decoderState) decodeBins(words *[256]uint16) int {
	_, _ = s.bins[0], words[0] // This moves the checks for nil out of the loop.
	read := uint32(0)
	precision := s.precision % 32
	slotMask := uint16(s.slotMask)
	lastLane := s.lastLane & (maxLanes - 1)
	for i := range s.bins {
		magnitude := s.bins[i]
		if magnitude == skippedMagnitude {
			s.bins[i] = 0
			continue
		}
		x := s.states[i&lastLane]
		entry := s.slots[s.starts[magnitude]|uint16(x)&slotMask]
		s.bins[i] = byte(entry)
		x = x - entry>>8&0xfff - x>>precision*(entry>>20)
		refilled := x<<16 | uint32(words[byte(read)])
		read += (x - stateFloor) >> 31
		if x < stateFloor {
			x = refilled
		}
		s.states[i&lastLane] = x
	}
	return int(read)
}

// addRawBits turns a batch's bins into residuals and sizes, and returns how many words it read.
func (s *decoderState) addRawBits(cells *[history.Batch]uint32, words *[256]uint32) int {
	_, _, _ = s.bins[0], cells[0], words[0]
	read := uint8(0)
	lastLane := s.raw.LastLane & (stripes.MaxLanes - 1)
	unit := uint32(1) << (s.scale % 32)
	var all uint64
	for i := 0; i <= history.Batch-8; i += 8 {
		all |= history.Eight(s.bins[:], i)
	}
	if all&^((1<<baseBits-1)*history.EveryByte) == 0 {
		for i := range s.bins {
			bin := s.bins[i]
			cells[i] = s.small[bin%(1<<baseBits)] * unit
			s.bins[i] = s.sizes[bin]
		}
		return 0
	}
	for i := range s.bins {
		bin, lane := uint(s.bins[i]), i&lastLane
		word := s.raw.Words[lane]
		end := s.raw.Used[lane] + uint32(bin>>baseBits)
		if end >= 32 {
			word = stripes.Join(word, words[read], end)
			s.raw.Words[lane] = words[read]
			end -= 32
			read++
		}
		s.raw.Used[lane] = end
		s.bins[i] = s.sizes[byte(bin)]
		rawBits := bits.RotateLeft32(word, int(end)) & s.masks[byte(bin)]
		cells[i] = ints.Unzigzag(rawBits|s.least[byte(bin)]) * unit
	}
	return int(read)
}
