package dictionary

import (
	"math"
	"slices"

	"github.com/gridpress/gridpress/internal/coding/loggrid"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/wire"
)

// Where many entries occur only once, the rungs between them are unused by chance, and cost less to keep than to skip.
const (
	// stretch is how many entries are judged together.
	stretch = 32
	// widestKept is the longest gap that is filled, and mostUnused how many rungs may be, which decoding has to build.
	widestKept, mostUnused = 16, 1 << 16
)

// count sets how often each number occurs.
func (c *Coder) count(numbers []int32, holes []byte) {
	c.counts = element.Resize(c.counts, len(c.set.Words))
	clear(c.counts)
	for i, number := range numbers {
		if holes == nil || holes[i] == 0 {
			c.counts[number]++
		}
	}
}

// takeRungs moves the keys that are rungs to c.numbers, and sets the ranks.
func takeRungs[W element.Word](c *Coder, t element.Type) {
	all, unused, afterRung := c.keys, 0, false
	c.keys, c.numbers = c.keys[:0], c.numbers[:0]
	for keys := range slices.Chunk(all, stretch) {
		var places [stretch]int32
		var numbers [stretch]uint64
		var areRungs [stretch]bool
		repeated := 0
		for i, key := range keys {
			places[i] = c.set.Number(uint64(element.Unorder(W(key), t)))
			if numbers[i], areRungs[i] = c.grid.Number(loggrid.Float(c.set.Words[places[i]], t)); c.counts[places[i]] > 1 {
				repeated++
			}
		}
		// Chance uses no smaller a share of the rungs than the share of entries that repeat, give or take.
		byChance := (numbers[len(keys)-1]-numbers[0])*uint64(repeated) <= uint64(len(keys)*len(keys)*5/4)
		for i, key := range keys {
			number, isRung := numbers[i], areRungs[i]
			if isRung && afterRung && byChance && unused+widestKept <= mostUnused {
				for next := c.numbers[len(c.numbers)-1] + 1; next < number && number-next <= widestKept; next++ {
					c.numbers, unused = append(c.numbers, next), unused+1
				}
			}
			c.ranks[places[i]] = uint32(len(c.keys) + len(c.numbers))
			if afterRung = isRung; isRung {
				c.numbers = append(c.numbers, number)
			} else {
				c.keys = append(c.keys, key)
			}
		}
	}
}

// merge returns the entries that c.numbers and c.keys stand for, in order.
func merge[W element.Word](c *Coder, t element.Type) ([]W, error) {
	c.table = element.Resize(c.table, t.Size()*(len(c.keys)+len(c.numbers)))
	table, keys := element.View[W](c.table)[:0], c.keys
	for _, number := range c.numbers {
		value, found := c.grid.Value(number)
		if !found {
			return nil, wire.Damaged("the grid has no rung %d", number)
		}
		word := W(math.Float64bits(value))
		if t == element.Float32 {
			word = W(math.Float32bits(float32(value)))
		}
		for ; len(keys) > 0 && W(keys[0]) < element.Order(word, t); keys = keys[1:] {
			table = append(table, element.Unorder(W(keys[0]), t))
		}
		table = append(table, word)
	}
	for _, key := range keys {
		table = append(table, element.Unorder(W(key), t))
	}
	return table, nil
}
