package mask

import (
	"encoding/binary"
	"slices"

	"github.com/gridpress/gridpress/internal/coding/bytecoder"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/wire"
)

// These are the symbols (docs/format.md, "Masks"). Some take numbers from a second stream.
const (
	samePlane = iota // this plane is the plane before
	sameRow          // this row is the row above
	pass             // the next two edges above have none below
	insert           // two new edges: the gap before the first, and from there to the second
	far              // the next edge above moved by a number, zig-zagged
	near             // it moved by the rest of this symbol, zig-zagged
)

// Shape is a block's planes, rows and columns.
type Shape struct{ Planes, Rows, Cols int }

// Coder keeps the buffers for either direction.
type Coder struct {
	runs             Runs
	bitmap           Bitmap
	symbols, numbers []byte
	values           []int32 // the numbers after decoding
	above, row       []int32 // the columns where a row changes, starting unmasked; then the row's length
}

func edgeAt(edges []int32, i int) int32 { return edges[min(i, len(edges)-1)] }

// within appends the edges of runs between two points, counted from the first, and then the length. next is the first
// index of runs that is not before from, and the one for to is returned.
func within(edges []int32, runs Runs, next int, from, to int32) ([]int32, int) {
	if next < len(runs) && runs[next] == from {
		next++
	}
	if next%2 == 1 {
		edges = append(edges, 0)
	}
	for ; next < len(runs) && runs[next] < to; next++ {
		edges = append(edges, runs[next]-from)
	}
	return append(edges, to-from), next
}

// Append appends runs, with coder for its symbols.
func (c *Coder) Append(dst []byte, runs Runs, shape Shape, coder bytecoder.Coder) []byte {
	c.symbols = c.symbols[:0]
	c.numbers = c.numbers[:0]
	size := int32(shape.Rows * shape.Cols)
	cols := int32(shape.Cols)
	next := 0   // the first edge that is not coded yet
	before := 0 // the first edge of the plane before
	for start := int32(0); start < int32(shape.Planes)*size; start += size {
		if start > 0 {
			c.above, _ = within(c.above[:0], runs, before, start-size, start)
			var end int
			c.row, end = within(c.row[:0], runs, next, start, start+size)
			before = next
			if slices.Equal(c.above, c.row) {
				c.symbols = append(c.symbols, samePlane)
				next = end
				continue
			}
		}
		c.above = append(c.above[:0], cols)
		for from := start; from < start+size; from += cols {
			c.row, next = within(c.row[:0], runs, next, from, from+cols)
			c.encodeRow()
			c.above, c.row = c.row, c.above
		}
	}
	dst = append(dst, byte(coder))
	for _, stream := range [...][]byte{c.symbols, c.numbers} {
		dst = coder.Append(wire.AppendCount(dst, len(stream)), stream, bytecoder.Normal)
	}
	return dst
}

func (c *Coder) encodeRow() {
	if slices.Equal(c.row, c.above) {
		c.symbols = append(c.symbols, sameRow)
		return
	}
	last := int32(0)
	for i, j := 0, 0; i < len(c.row); {
		edge, above := c.row[i], edgeAt(c.above, j)
		moved := ints.Zigzag(uint32(edge - above))
		switch {
		case edgeAt(c.above, j+1) < edge:
			c.symbols, j = append(c.symbols, pass), j+2
			continue
		case edgeAt(c.row, i+1) < above:
			c.symbols = append(c.symbols, insert)
			c.numbers = wire.AppendCount(c.numbers, int(edge-last))
			c.numbers = wire.AppendCount(c.numbers, int(c.row[i+1]-edge))
			i += 2
		case moved > 255-near:
			c.symbols = append(c.symbols, far)
			c.numbers = binary.AppendUvarint(c.numbers, uint64(moved))
			i, j = i+1, j+1
		default:
			c.symbols = append(c.symbols, near+byte(moved))
			i, j = i+1, j+1
		}
		last = c.row[i-1]
	}
}
