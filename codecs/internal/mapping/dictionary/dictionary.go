// Package dictionary turns a block of few distinct values, such as categories or radar levels, into their ranks.
// Floats that were rounded to a relative bound may have many, because a rung of their grid takes only a bit or so to name.
package dictionary

import (
	"encoding/binary"
	"slices"

	"github.com/gridpress/gridpress/internal/coding/bytecoder"
	"github.com/gridpress/gridpress/internal/coding/loggrid"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/wire"
)

const (
	// mostEntries is the most that are worth their cost, without a grid.
	mostEntries = 1 << 16
	// firstRoom is how many entries there is room for at first. More spare rehashing, and take longer to clear.
	firstRoom = 1<<12 - 1
	// onGrid stands where the length of a plain dictionary would.
	onGrid = 0
)

// Coder keeps the buffers for either direction.
type Coder struct {
	set           Set
	grid          loggrid.Grid
	keys, numbers []uint64 // ascending: of entries in the order of their type, and of those that are rungs
	ranks, counts []uint32 // by number in set
	gaps, table   []byte
}

// Rank fills ranks with each word's place among the distinct ones, by the order of their type, and appends those to dst.
// rungs is 0, or that of a grid that floats lie on; without one, it gives up where too many words are distinct.
// holes is nil, or nonzero for words that do not count.
func Rank[W element.Word](c *Coder, dst []byte, ranks []int32, words []W, holes []byte, t element.Type, rungs int) (out []byte, ok bool) {
	limit := len(words)
	if rungs == 0 {
		limit = min(len(words)/3+2, mostEntries)
	}
	if !number(&c.set, ranks, words, holes, limit) {
		return dst, false
	}
	c.keys, c.ranks = c.keys[:0], element.Resize(c.ranks, len(c.set.Words))
	for _, word := range c.set.Words {
		c.keys = append(c.keys, uint64(element.Order(W(word), t)))
	}
	slices.Sort(c.keys)
	if rungs == 0 {
		for rank, key := range c.keys {
			c.ranks[c.set.Number(uint64(element.Unorder(W(key), t)))] = uint32(rank)
		}
	} else {
		c.grid.Reset(rungs)
		c.count(ranks, holes)
		takeRungs[W](c, t)
		dst = c.appendList(wire.AppendCount(append(dst, onGrid), rungs), c.numbers)
	}
	ints.LookUp(ints.Unsigned(ranks), c.ranks, ranks)
	return c.appendList(dst, c.keys), true
}

// number gives each word its number in set, and reports whether at most limit are distinct.
func number[W element.Word](set *Set, numbers []int32, words []W, holes []byte, limit int) bool {
	room := min(limit, firstRoom)
	set.Reset(room + 1)
	last, number := W(0), int32(-1)
	for i, word := range words {
		if (word != last || number < 0) && (holes == nil || holes[i] == 0) {
			if last, number = word, set.Number(uint64(word)); int(number) >= room {
				if room == limit {
					return false
				}
				room = min(limit, 4*room)
				set.grow(room + 1)
			}
		}
		numbers[i] = number
	}
	if len(set.Words) == 0 {
		set.Number(0)
	}
	return true
}

// Read returns each rank's word, from what Rank appended for n words.
func Read[W element.Word](c *Coder, n int, t element.Type, r *wire.Reader) (table []W, err error) {
	c.numbers = c.numbers[:0]
	if ahead := *r; ahead.Uvarint() == onGrid {
		*r = ahead
		rungs := r.Count(loggrid.MostRungs)
		if rungs == 0 || !t.IsFloat() {
			return nil, wire.Damaged("a dictionary of %v on a grid of %d rungs", t, rungs)
		}
		c.grid.Reset(rungs)
		if c.numbers, err = c.readList(c.numbers, r, n+mostUnused); err != nil {
			return nil, err
		}
	}
	if c.keys, err = c.readList(c.keys[:0], r, n); err != nil {
		return nil, err
	}
	if table, err = merge[W](c, t); err != nil {
		return nil, err
	}
	if len(table) == 0 {
		return nil, wire.Damaged("the dictionary is empty")
	}
	return table, nil
}

func (c *Coder) appendList(dst []byte, ascending []uint64) []byte {
	c.gaps = c.gaps[:0]
	before := uint64(0)
	for _, entry := range ascending {
		c.gaps, before = binary.AppendUvarint(c.gaps, entry-before), entry
	}
	return bytecoder.Zstd.Append(wire.AppendCount(dst, len(c.gaps)), c.gaps, bytecoder.Quick)
}

func (c *Coder) readList(list []uint64, r *wire.Reader, most int) ([]uint64, error) {
	c.gaps = element.Resize(c.gaps, r.Count(binary.MaxVarintLen64*most))
	if err := bytecoder.Zstd.Decode(c.gaps, r); err != nil {
		return list, err
	}
	gaps := wire.NewReader(c.gaps)
	for entry := uint64(0); gaps.Len() > 0 && gaps.Err() == nil; list = append(list, entry) {
		if entry += gaps.Uvarint(); len(list) == most {
			gaps.Fail("the dictionary has more entries than the block has values")
		}
	}
	return list, gaps.Err()
}
