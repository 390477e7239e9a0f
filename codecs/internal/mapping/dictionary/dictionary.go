// Package dictionary turns a block of few distinct values, such as categories or radar levels, into their ranks.
// Floats that were rounded to a relative bound may have many, because a point of their logarithmic grid takes only a
// bit or so to name (docs/format.md, "Mappings").
package dictionary

import (
	"encoding/binary"

	"github.com/gridpress/gridpress/internal/coding/bytecoder"
	"github.com/gridpress/gridpress/internal/coding/loggrid"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/wire"
)

const (
	// mostEntries is the most entries that are worth their cost, without a grid.
	mostEntries = 1 << 16
	// firstRoom is how many entries there is room for at first. More spare rehashing, and take longer to clear.
	firstRoom = 1<<12 - 1
	// sparseness is how many times the room that it needs the set is given, which makes collisions rare.
	sparseness = 2
	// onGrid stands where the length of a plain dictionary would.
	onGrid = 0
)

// Coder keeps the buffers for either direction.
type Coder struct {
	set           Set
	sorter        sorter
	grid          loggrid.Grid
	unsorted      []uint64 // the keys, by their words' numbers in set
	keys          []uint64 // the entries, ascending in the order of their type
	numbers       []uint64 // the entries that are points of the grid, by their ascending numbers on it
	ranks, counts []uint32 // indexed by a word's number in set
	gaps, table   []byte
}

// Rank fills ranks with each word's place among the distinct ones, by the order of their type, and appends those to
// dst. perOctave is 0, or the steps in an octave of a grid that floats lie on. Without a grid, Rank gives up where too
// many words are distinct. holes is nil, or nonzero for words that do not count.
func Rank[W element.Word](
	c *Coder, dst []byte, ranks []int32, words []W, holes []byte, t element.Type, perOctave int,
) (out []byte, ok bool) {
	limit := len(words)
	if perOctave == 0 {
		limit = min(len(words)/3+2, mostEntries)
	}
	if !number(&c.set, ranks, words, holes, limit) {
		return dst, false
	}
	c.unsorted = element.Resize(c.unsorted, len(c.set.Words))
	for i, word := range c.set.Words {
		c.unsorted[i] = uint64(element.Order(W(word), t))
	}
	c.keys = element.Resize(c.keys, len(c.set.Words))
	c.ranks = element.Resize(c.ranks, len(c.set.Words))
	for rank, number := range c.sorter.sort(c.unsorted) {
		c.keys[rank] = c.unsorted[number]
		c.ranks[number] = uint32(rank)
	}
	if perOctave > 0 {
		c.grid.Reset(perOctave)
		c.count(ranks, holes)
		takeGridPoints[W](c, t)
		dst = append(dst, onGrid)
		dst = wire.AppendCount(dst, perOctave)
		dst = c.appendList(dst, c.numbers)
	}
	ints.LookUp(ints.Unsigned(ranks), c.ranks, ranks)
	return c.appendList(dst, c.keys), true
}

var noHoles [1024]byte

// number gives each word its number in set, and reports whether at most limit are distinct.
func number[W element.Word](set *Set, numbers []int32, words []W, holes []byte, limit int) bool {
	room := min(limit, firstRoom)
	set.Reset(sparseness*room + 1)
	for i := 0; i < len(words); i++ {
		end := min(i+len(noHoles), len(words))
		skipped := noHoles[:]
		if holes != nil {
			skipped = holes[i:]
		}
		// The last word is left for the search below, so that there always is one.
		known := numberKnown(set, numbers[i:], words[i:end-1], skipped)
		i += known
		if skipped[known] != 0 {
			numbers[i] = 0
			continue
		}
		numbers[i] = set.Number(uint64(words[i]))
		if int(numbers[i]) >= room {
			if room == limit {
				return false
			}
			room = min(limit, 8*room)
			set.grow(sparseness*room + 1)
		}
	}
	if len(set.Words) == 0 {
		set.Number(0)
	}
	return true
}

// Read returns each rank's word, from what Rank appended for n words.
func Read[W element.Word](c *Coder, n int, t element.Type, r *wire.Reader) (table []W, err error) {
	c.numbers = c.numbers[:0]
	ahead := *r
	if ahead.Uvarint() == onGrid {
		*r = ahead
		perOctave := r.Count(loggrid.MostSteps)
		if perOctave == 0 || !t.IsFloat() {
			return nil, wire.Damaged("a dictionary of %v on a grid of %d steps an octave", t, perOctave)
		}
		c.grid.Reset(perOctave)
		c.numbers, err = c.readList(c.numbers, r, n+mostUnused)
		if err != nil {
			return nil, err
		}
	}
	c.keys, err = c.readList(c.keys[:0], r, n)
	if err != nil {
		return nil, err
	}
	table, err = merge[W](c, t)
	if err != nil {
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
		c.gaps = binary.AppendUvarint(c.gaps, entry-before)
		before = entry
	}
	return bytecoder.Zstd.Append(wire.AppendCount(dst, len(c.gaps)), c.gaps, bytecoder.Quick)
}

func (c *Coder) readList(list []uint64, r *wire.Reader, most int) ([]uint64, error) {
	c.gaps = element.Resize(c.gaps, r.Count(binary.MaxVarintLen64*most))
	if err := bytecoder.Zstd.Decode(c.gaps, r); err != nil {
		return list, err
	}
	list = element.Resize(list, min(len(c.gaps), most)+1)
	// The gaps' lengths are too random for a branch, so each byte adds to the sum, and writes it in the entry's place.
	var entry uint64
	var count, shift uint
	for _, b := range c.gaps {
		if count >= uint(len(list)) {
			break
		}
		entry += uint64(b&0x7f) << (shift % 64)
		list[count] = entry
		goesOn := uint(b >> 7)
		shift = (shift + 7) & -goesOn
		count += 1 - goesOn
	}
	if count > uint(most) || shift != 0 {
		return list, wire.Damaged("the dictionary is cut off, or has more entries than the block has values")
	}
	return list[:count], nil
}
