package dictionary

import (
	"math"
	"slices"

	"github.com/gridpress/gridpress/internal/coding/loggrid"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/wire"
)

// Where many entries occur only once, the grid's points between them are unused by chance, and cost less to keep than
// to skip.
const (
	// stretch is how many entries are judged together.
	stretch = 32
	// widestKept is the longest gap that is filled.
	widestKept = 16
	// mostUnused is how many unused points may be kept in all, since decoding has to build each.
	mostUnused = 1 << 16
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

// takeGridPoints moves the keys that are points of the grid to c.numbers, and sets the ranks.
func takeGridPoints[W element.Word](c *Coder, t element.Type) {
	all := c.keys
	unused := 0
	lastWasOnGrid := false
	c.keys = c.keys[:0]
	c.numbers = c.numbers[:0]
	for keys := range slices.Chunk(all, stretch) {
		var places [stretch]int32 // in the set
		var numbers [stretch]uint64
		var isOnGrid [stretch]bool
		repeated := 0
		for i, key := range keys {
			word := uint64(element.Unorder(W(key), t))
			places[i] = c.set.Number(word)
			numbers[i], isOnGrid[i] = c.grid.Number(loggrid.Float(word, t))
			if c.counts[places[i]] > 1 {
				repeated++
			}
		}
		// Chance uses no smaller a share of the points than the share of entries that repeat, give or take.
		span := numbers[len(keys)-1] - numbers[0]
		byChance := span*uint64(repeated) <= uint64(len(keys)*len(keys)*5/4)
		for i, key := range keys {
			if isOnGrid[i] && lastWasOnGrid && byChance && unused+widestKept <= mostUnused {
				unused += c.fillGapBefore(numbers[i])
			}
			c.ranks[places[i]] = uint32(len(c.keys) + len(c.numbers))
			if isOnGrid[i] {
				c.numbers = append(c.numbers, numbers[i])
			} else {
				c.keys = append(c.keys, key)
			}
			lastWasOnGrid = isOnGrid[i]
		}
	}
}

// fillGapBefore adds the points between the last one and that number, if they are few, and returns how many it added.
func (c *Coder) fillGapBefore(number uint64) (added int) {
	for next := c.numbers[len(c.numbers)-1] + 1; next < number && number-next <= widestKept; next++ {
		c.numbers = append(c.numbers, next)
		added++
	}
	return added
}

// merge returns the entries that c.numbers and c.keys stand for, in order.
func merge[W element.Word](c *Coder, t element.Type) ([]W, error) {
	c.table = element.Resize(c.table, t.Size()*(len(c.keys)+len(c.numbers)))
	table := element.View[W](c.table)[:0]
	keys := c.keys
	for _, number := range c.numbers {
		value, found := c.grid.Value(number)
		if !found {
			return nil, wire.Damaged("the grid has no point %d", number)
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
	order := element.KeysOf[W](t)
	rest := table[len(table):][:len(keys)]
	for i, key := range keys {
		rest[i] = order.Word(W(key))
	}
	return table[:len(table)+len(rest)], nil
}
