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

// firstSlot returns where the search for a word starts.
func (s *Set) firstSlot(word uint64) uint64 {
	const goldenRatio = 0x9e3779b97f4a7c15
	return (word ^ word>>29) * goldenRatio >> (s.shift & 63)
}

// numberKnown gives words their numbers, up to the first that is not in its first slot, and returns how many those
// are. A hole gets any number. Holes and repeats come too irregularly for a branch, so this has none for them.
func numberKnown[W element.Word](s *Set, numbers []int32, words []W, holes []byte) int {
	known := s.Words
	if len(known) == 0 {
		return 0
	}
	numbers = numbers[:len(words)]
	filler := known[0]
	for i, hole := range holes[:len(words)] {
		word := uint64(words[i])
		if hole != 0 {
			word = filler
		}
		number := uint(s.slots[s.firstSlot(word)] - 1)
		if number >= uint(len(known)) || known[number] != word {
			return i
		}
		numbers[i] = int32(number)
	}
	return len(words)
}

// Number returns the word's number, and adds it if it is new.
func (s *Set) Number(word uint64) int32 {
	lastSlot := uint64(len(s.slots) - 1)
	for slot := s.firstSlot(word); ; slot = (slot + 1) & lastSlot {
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
