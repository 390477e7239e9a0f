// Package dictionary turns a block of few distinct values, such as categories or radar levels, into their ranks.
package dictionary

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/gridpress/gridpress/codecs/bytecoder"
	"github.com/gridpress/gridpress/codecs/element"
	"github.com/gridpress/gridpress/codecs/ints"
	"github.com/gridpress/gridpress/codecs/wire"
)

// MaxSize is the most entries that a dictionary has.
const MaxSize = 1 << 16

// Set numbers distinct words in the order in which it first sees them. It keeps its buffers across Reset.
type Set struct {
	Words []uint64
	slots []int32 // an open hash table of numbers plus 1
	shift int
}

// Reset empties s, and makes room for that many words.
func (s *Set) Reset(size int) {
	length := bits.Len(uint(size)) + 1
	s.Words, s.slots, s.shift = s.Words[:0], element.Resize(s.slots, 1<<length), 64-length
	clear(s.slots)
}

// Number returns the word's number, and adds it if it is new.
func (s *Set) Number(word uint64) int32 {
	for slot := (word ^ word>>29) * 0x9e3779b97f4a7c15 >> (s.shift & 63); ; slot = (slot + 1) & uint64(len(s.slots)-1) {
		if s.slots[slot] == 0 {
			s.Words = append(s.Words, word)
			s.slots[slot] = int32(len(s.Words))
		}
		if number := s.slots[slot] - 1; s.Words[number] == word {
			return number
		}
	}
}

// Coder keeps the buffers for either direction.
type Coder struct {
	set          Set
	order, ranks []uint32
	gaps, table  []byte
}

// Rank fills ranks with each word's place among the distinct ones, by the order of their type, and appends those to dst.
// It gives up past limit distinct words. holes is nil, or nonzero for words that do not count.
func Rank[W element.Word](c *Coder, dst []byte, ranks []int32, words []W, holes []byte, t element.Type, limit int) (out []byte, ok bool) {
	limit = min(limit, MaxSize)
	c.set.Reset(limit + 1)
	last, number := W(0), int32(-1)
	for i, word := range words {
		if (word != last || number < 0) && (holes == nil || holes[i] == 0) {
			if last, number = word, c.set.Number(uint64(word)); int(number) >= limit {
				return dst, false
			}
		}
		ranks[i] = number
	}
	distinct := c.set.Words
	if len(distinct) == 0 {
		distinct = append(distinct, 0)
	}
	c.order, c.ranks = element.Resize(c.order, len(distinct)), element.Resize(c.ranks, len(distinct))
	for i, word := range distinct {
		c.order[i], distinct[i] = uint32(i), uint64(element.Order(W(word), t))
	}
	slices.SortFunc(c.order, func(a, b uint32) int { return cmp.Compare(distinct[a], distinct[b]) })
	c.gaps = c.gaps[:0]
	before := uint64(0)
	for rank, i := range c.order {
		c.ranks[i], c.gaps, before = uint32(rank), binary.AppendUvarint(c.gaps, distinct[i]-before), distinct[i]
	}
	ints.LookUp(ints.Unsigned(ranks), c.ranks, ranks)
	return bytecoder.Zstd.Append(wire.AppendCount(dst, len(c.gaps)), c.gaps, bytecoder.Quick), true
}

// Look fills words from their ranks and what Rank appended. Words of 32 bits may be in the same memory as ranks.
func Look[W element.Word](c *Coder, words []W, ranks []int32, t element.Type, r *wire.Reader) error {
	c.gaps = element.Resize(c.gaps, r.Count(binary.MaxVarintLen64*MaxSize))
	if err := bytecoder.Zstd.Decode(c.gaps, r); err != nil {
		return err
	}
	c.table = element.Resize(c.table, t.Size()*len(c.gaps))
	table, gaps := element.View[W](c.table)[:0], wire.NewReader(c.gaps)
	for key := W(0); gaps.Len() > 0; {
		key += W(gaps.Uvarint())
		table = append(table, element.Unorder(key, t))
	}
	if len(table) == 0 || gaps.Err() != nil {
		return wire.Damaged("the dictionary is cut off")
	}
	ints.LookUp(words, table, ranks)
	return nil
}
