package mask

import (
	"slices"

	"github.com/gridpress/gridpress/internal/coding/bytecoder"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/simd"
	"github.com/gridpress/gridpress/internal/wire"
)

// Decode returns the runs that Append wrote, in buffer. Runs that meet are not joined, and some are empty. The runs of
// a damaged mask may be out of order or range, which Bitmap allows for.
func (c *Coder) Decode(buffer Runs, r *wire.Reader, shape Shape) (Runs, error) {
	if err := c.readStreams(r, shape); err != nil {
		return buffer, err
	}
	size := int32(shape.Rows * shape.Cols)
	at := cursor{c.symbols, c.values}
	runs := buffer[:0]
	planeStart := 0 // where the last plane's edges start in runs
	for start := int32(0); start < int32(shape.Planes)*size; start += size {
		before := runs[planeStart:]
		planeStart = len(runs)
		if at.take(samePlane) {
			runs = appendMoved(runs, before, size)
			continue
		}
		var ok bool
		runs, ok = c.decodePlane(runs, &at, start, start+size, int32(shape.Cols))
		if !ok {
			return runs, wire.Damaged("a mask's edges do not fit its rows")
		}
	}
	return runs, nil
}

// decodePlane appends the edges of the rows between two points, and reports whether they make sense.
func (c *Coder) decodePlane(runs Runs, at *cursor, start, end, cols int32) (_ Runs, ok bool) {
	// A symbol adds at most two edges.
	room := min(int(cols), 2*len(c.symbols)) + 4
	c.above = append(c.above[:0], start)
	above := c.above
	for from := start; from < end; from += cols {
		first := len(runs)
		switch {
		case !at.take(sameRow):
			runs = slices.Grow(runs, room+1)
			edges := at.decodeRow(runs[first:first+room], above, from, cols)
			if edges == 0 {
				return runs, false
			}
			runs = runs[:first+edges]
		case len(above) > 1:
			runs = appendMoved(runs, above, cols)
		default:
			// The row has no masked point, and adds no edges.
			c.above[0] = from + cols
			above = c.above
			continue
		}
		above = runs[first:]
		// A row that ends unmasked gets an empty run there, so that its edges stay in place for the next.
		runs = append(runs, from+cols)[:(len(runs)+1)&^1]
	}
	return runs, true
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
		value = value | int32(b&0x7f)<<(shift&31)
		shift = shift + 7
		if b < 0x80 {
			c.values = append(c.values, value)
			value = 0
			shift = 0
		}
	}
	// decodeRow looks at two numbers before it knows whether it needs them.
	c.values = append(c.values, 0, 0)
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
	moved                 int16   // how far the edge moved from the one above
	inserts               int8    // all ones where a second edge follows, or 0
	_                     [2]byte // pads the struct to a power of two
	above, edges, numbers uint8   // how many edges above, new edges and numbers the symbol uses up
}

var effects = func() (table [256]effect) {
	table[pass] = effect{above: 2}
	table[insert] = effect{inserts: -1, edges: 2, numbers: 2}
	table[far] = effect{above: 1, edges: 1, numbers: 1}
	for symbol := near; symbol < len(table); symbol++ {
		table[symbol] = effect{moved: int16(ints.Unzigzag(uint32(symbol - near))), above: 1, edges: 1}
	}
	return table
}()

// progress is how much of each stream a row took, and how many edges it has. It is all 0 where they make no sense.
type progress struct{ symbols, numbers, edges int }

// decodeRow fills the row that starts at from, and returns its number of edges, or 0 where they make no sense.
func (at *cursor) decodeRow(row, above []int32, from, cols int32) int {
	var done progress
	if simd.OnX86() {
		decodeRowKernel(&done, at, row, above, cols, from, from+cols)
	} else {
		done = at.follow(row, above, from, cols)
	}
	at.symbols = at.symbols[done.symbols:]
	at.numbers = at.numbers[done.numbers:]
	return done.edges
}

// follow is the portable twin of the kernel.
func (at *cursor) follow(row, above []int32, from, cols int32) progress {
	var made, passed, read int // edges of this row, edges of the row above, and numbers
	numbers := at.numbers
	last := from
	for i, symbol := range at.symbols {
		if uint(read+1) >= uint(len(numbers)) || uint(made+1) >= uint(len(row)) {
			return progress{}
		}
		effect := &effects[symbol]
		number := numbers[read]
		edge := above[min(passed, len(above)-1)] + cols + int32(effect.moved)
		if symbol == far {
			edge += int32(ints.Unzigzag(uint32(number)))
		}
		inserted := last + number
		if symbol == insert {
			edge = inserted
		}
		second := edge + numbers[read+1]&int32(effect.inserts)
		row[made] = edge
		row[made+1] = second
		if symbol != pass {
			last = second
		}
		made += int(effect.edges)
		passed += int(effect.above)
		read += int(effect.numbers)
		if last == from+cols {
			return progress{symbols: i + 1, numbers: read, edges: made}
		}
	}
	return progress{}
}
