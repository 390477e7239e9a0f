package mask

import (
	"slices"

	"github.com/gridpress/gridpress/internal/coding/bytecoder"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/wire"
)

// Decode returns the runs that Append wrote, in buffer. Runs that meet are not joined, and some are empty. Those of a damaged
// mask may be out of order or range, which Bitmap allows for.
func (c *Coder) Decode(buffer Runs, r *wire.Reader, shape Shape) (Runs, error) {
	size, cols := int32(shape.Rows*shape.Cols), int32(shape.Cols)
	if err := c.readStreams(r, shape); err != nil {
		return buffer, err
	}
	runs, at, room := buffer[:0], cursor{c.symbols, c.values}, min(int(cols), 2*len(c.symbols))+4
	for start, before := int32(0), 0; start < int32(shape.Planes)*size; start += size {
		plane := runs[before:]
		if before = len(runs); at.take(samePlane) {
			runs = appendMoved(runs, plane, size)
			continue
		}
		c.above = append(c.above[:0], start)
		above := c.above
		for from := start; from < start+size; from += cols {
			first := len(runs)
			if !at.take(sameRow) {
				runs = slices.Grow(runs, room+1)
				edges := at.decodeRow(runs[first:first+room], above, from, cols)
				if edges == 0 {
					return runs, wire.Damaged("a mask's edges do not fit its rows")
				}
				runs = runs[:first+edges]
			} else if len(above) > 1 {
				runs = appendMoved(runs, above, cols)
			} else {
				c.above[0] = from + cols
				above = c.above
				continue
			}
			// A row that ends unmasked gets an empty run there, so that its edges stay in place for the next.
			above = runs[first:]
			runs = append(runs, from+cols)[:(len(runs)+1)&^1]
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
	moved                 int16
	inserts               int8 // all ones, or 0
	_                     [2]byte
	above, edges, numbers uint8 // how many it moves on by
}

var effects = func() (table [256]effect) {
	table[pass], table[insert], table[far] = effect{above: 2}, effect{inserts: -1, edges: 2, numbers: 2}, effect{above: 1, edges: 1, numbers: 1}
	for symbol := near; symbol < len(table); symbol++ {
		table[symbol] = effect{moved: int16(ints.Unzigzag(uint32(symbol - near))), above: 1, edges: 1}
	}
	return table
}()

// decodeRow fills the row that starts at from, and returns its number of edges, or 0 where they make no sense.
func (at *cursor) decodeRow(row, above []int32, from, cols int32) int {
	n, j, k, numbers, last := 0, 0, 0, at.numbers, from
	for i, symbol := range at.symbols {
		if uint(k+1) >= uint(len(numbers)) || uint(n+1) >= uint(len(row)) {
			return 0
		}
		e, inserted := &effects[symbol], numbers[k]
		edge := above[min(j, len(above)-1)] + cols + int32(e.moved)
		if symbol == far {
			edge += int32(ints.Unzigzag(uint32(inserted)))
		}
		if inserted += last; symbol == insert {
			edge = inserted
		}
		second := edge + numbers[k+1]&int32(e.inserts)
		if row[n], row[n+1] = edge, second; symbol != pass {
			last = second
		}
		if n, j, k = n+int(e.edges), j+int(e.above), k+int(e.numbers); last == from+cols {
			at.symbols, at.numbers = at.symbols[i+1:], numbers[k:]
			return n
		}
	}
	return 0
}
