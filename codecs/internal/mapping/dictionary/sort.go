package dictionary

import (
	"math/bits"

	"github.com/gridpress/gridpress/internal/element"
)

// sorter orders keys by their digits, lowest first. Comparing them would mispredict a branch at every other step.
type sorter struct {
	order, other []uint32
}

// digitBits makes three digits of a float32, and keeps a digit's counts in the first-level cache.
const digitBits = 11

// sort returns the places of the keys in their ascending order, which are valid until the next call.
func (s *sorter) sort(keys []uint64) []uint32 {
	s.order = element.Resize(s.order, len(keys))
	s.other = element.Resize(s.other, len(keys))
	var varying uint64
	for i, key := range keys {
		s.order[i] = uint32(i)
		varying |= key ^ keys[0]
	}
	// Few keys take short digits, or clearing the counts would be most of the work.
	width := min(bits.Len(uint(len(keys))), digitBits)
	for varying != 0 {
		shift := bits.TrailingZeros64(varying)
		s.sortByDigit(keys, shift, 1<<width-1)
		varying &^= (1<<width - 1) << shift
	}
	return s.order
}

// sortByDigit keeps the order of the keys whose digits are equal.
func (s *sorter) sortByDigit(keys []uint64, shift int, mask uint64) {
	var starts [1 << digitBits]uint32
	digit := func(key uint64) uint64 { return key >> (shift & 63) & mask % (1 << digitBits) }
	for _, key := range keys {
		starts[digit(key)]++
	}
	total := uint32(0)
	for i, count := range starts[:mask+1] {
		starts[i] = total
		total += count
	}
	sorted := s.other
	for _, place := range s.order {
		next := &starts[digit(keys[place])]
		sorted[*next] = place
		*next++
	}
	s.order, s.other = sorted, s.order
}
