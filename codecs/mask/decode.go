package mask

import (
	"github.com/gridpress/gridpress/codecs/bytecoder"
	"github.com/gridpress/gridpress/codecs/element"
	"github.com/gridpress/gridpress/codecs/ints"
	"github.com/gridpress/gridpress/codecs/wire"
)

// Decode returns the runs that Append wrote, in buffer. Runs that meet are not joined.
func (c *Coder) Decode(buffer Runs, r *wire.Reader, shape Shape) (Runs, error) {
	size, cols := int32(shape.Rows*shape.Cols), int32(shape.Cols)
	if err := c.readStreams(r, shape); err != nil {
		return buffer, err
	}
	room := min(int(cols), 2*len(c.symbols)) + 4
	c.above, c.row = element.Resize(c.above, room), element.Resize(c.row, room)
	runs, at := buffer[:0], cursor{c.symbols, c.values}
	for start, before := int32(0), 0; start < int32(shape.Planes)*size; start += size {
		plane := runs[before:]
		if before = len(runs); at.take(samePlane) {
			runs = appendMoved(runs, plane, size)
			continue
		}
		edges := 1
		c.above[0] = cols
		for from := start; from < start+size; from += cols {
			if !at.take(sameRow) {
				if edges = at.decodeRow(c.row, c.above[:edges], cols); edges == 0 {
					return runs, wire.Damaged("a mask's edges do not fit its rows")
				}
				c.above, c.row = c.row, c.above
			}
			runs = appendMoved(runs, c.above[:edges&^1], from)
		}
	}
	return runs, nil
}

func appendMoved(runs Runs, edges []int32, by int32) Runs {
	for _, edge := range edges {
		runs = append(runs, edge+by)
	}
	return runs
}

func (c *Coder) readStreams(r *wire.Reader, shape Shape) error {
	coder, err := bytecoder.Read(r)
	if err != nil {
		return err
	}
	for _, stream := range [...]*[]byte{&c.symbols, &c.numbers} {
		*stream = element.Resize(*stream, r.Count(3*shape.Planes*shape.Rows*shape.Cols+16))
		if err := coder.Decode(*stream, r); err != nil {
			return err
		}
	}
	c.values = c.values[:0]
	var value int32
	var shift uint
	for _, b := range c.numbers {
		if value, shift = value|int32(b&0x7f)<<(shift&31), shift+7; b < 0x80 {
			c.values, value, shift = append(c.values, value), 0, 0
		}
	}
	c.values = append(c.values, 0, 0) // decodeRow looks at two numbers before it knows whether it needs them
	return nil
}

// cursor is what is left of the two streams.
type cursor struct {
	symbols []byte
	numbers []int32
}

// take consumes the next symbol if it is that one.
func (at *cursor) take(symbol byte) bool {
	found := len(at.symbols) > 0 && at.symbols[0] == symbol
	if found {
		at.symbols = at.symbols[1:]
	}
	return found
}

// effect is what a symbol does. Symbols are too random for branches, so all take one path with these in it.
type effect struct {
	moved                 int32
	inserts               int32 // all ones, or 0
	above, edges, numbers uint8 // how many it moves on by
}

var effects = func() (table [256]effect) {
	table[pass], table[insert], table[far] = effect{above: 2}, effect{inserts: -1, edges: 2, numbers: 2}, effect{above: 1, edges: 1, numbers: 1}
	for symbol := near; symbol < len(table); symbol++ {
		table[symbol] = effect{moved: int32(ints.Unzigzag(uint32(symbol - near))), above: 1, edges: 1}
	}
	return table
}()

// decodeRow fills row and returns its number of edges, or 0 where they make no sense.
func (at *cursor) decodeRow(row, above []int32, cols int32) int {
	n, j, numbers, last := 0, 0, at.numbers, int32(0)
	for i, symbol := range at.symbols {
		if len(numbers) < 2 || n+2 > len(row) {
			return 0
		}
		e := &effects[symbol]
		edge := above[min(j, len(above)-1)] + e.moved
		if symbol == far {
			edge += int32(ints.Unzigzag(uint32(numbers[0])))
		}
		edge ^= (edge ^ (last + numbers[0])) & e.inserts
		second := edge + numbers[1]&e.inserts
		if row[n], row[n+1] = edge, second; e.edges > 0 {
			last = second
		}
		n, j, numbers = n+int(e.edges), j+int(e.above), numbers[e.numbers:]
		if last == cols {
			at.symbols, at.numbers = at.symbols[i+1:], numbers
			return ascending(row[:n])
		}
	}
	return 0
}

// ascending returns the number of edges if they ascend from 0 or more, and otherwise 0.
func ascending(edges []int32) int {
	before := int32(-1)
	for _, edge := range edges {
		if edge <= before {
			return 0
		}
		before = edge
	}
	return len(edges)
}
