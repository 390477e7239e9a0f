package dictionary

import (
	"math/bits"

	"github.com/gridpress/gridpress/internal/element"
)

// Set numbers distinct words in the order in which it first sees them. It keeps its buffers across Reset.
type Set struct {
	Words []uint64
	slots []int32 // an open hash table of numbers plus 1
	shift int
}

// Reset empties s, and makes room for that many words.
func (s *Set) Reset(size int) {
	length := bits.Len(uint(size)) + 1
	s.Words = s.Words[:0]
	s.slots = element.Resize(s.slots, 1<<length)
	s.shift = 64 - length
	clear(s.slots)
}

// Number returns the word's number, and adds it if it is new.
func (s *Set) Number(word uint64) int32 {
	const goldenRatio = 0x9e3779b97f4a7c15
	hash := (word ^ word>>29) * goldenRatio
	lastSlot := uint64(len(s.slots) - 1)
	for slot := hash >> (s.shift & 63); ; slot = (slot + 1) & lastSlot {
		if s.slots[slot] == 0 {
			s.Words = append(s.Words, word)
			s.slots[slot] = int32(len(s.Words))
		}
		number := s.slots[slot] - 1
		if s.Words[number] == word {
			return number
		}
	}
}

// grow makes room for that many words, and keeps their numbers.
func (s *Set) grow(size int) {
	words := s.Words
	s.Reset(size)
	for _, word := range words {
		s.Number(word)
	}
}
