// Package copies replaces each value that came before by a reference, and leaves the others, the literals, to be coded
// as a block of their own (docs/format.md, "Copies").
//
// The corners of cells are like this, since each belongs to several cells, and so are meshes with symmetry. A general
// coder finds such repeats too, but it cannot predict the literals.
package copies

import (
	"encoding/binary"
	"math/bits"

	"github.com/gridpress/gridpress/internal/coding/bytecoder"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/wire"
)

// Each value has a symbol, which is stored as a count.
const (
	literal  = iota // the value is the next literal
	forward         // it is as far behind its source as the last copy was
	backward        // that distance grows by 2, as it does in a mirror image
	distant         // the symbol less backward is the distance
)

const (
	// maxTableBits bounds the table of earlier values. Repeats from further back than it holds are missed.
	maxTableBits = 20
	// MaxPeriod is the longest last axis whose values are taken for the corners of one cell.
	MaxPeriod = 8
)

// Coder keeps the buffers for either direction.
type Coder[W element.Word] struct {
	// Literals has the values that Find met for the first time, with room for as many values as it was given.
	Literals []W
	symbols  []byte
	latest   []int32 // by a value's hash, 1 more than the last place that had it
}

// Counts says how Find's values were stored.
type Counts struct {
	Runs int // copies of the value just before
	// Regular counts the other copies whose distance followed from an earlier one, and Irregular the rest.
	Regular, Irregular int
}

// Find sorts words into copies and literals. cols is the length of their last axis.
func (c *Coder[W]) Find(words []W, cols int) (counts Counts) {
	const goldenRatio = 0x9e3779b97f4a7c15
	tableBits := min(bits.Len(uint(len(words)))+1, maxTableBits)
	c.latest = element.Resize(c.latest, 1<<tableBits)
	clear(c.latest)
	literals := element.Resize(c.Literals, len(words))[:0]
	symbols := c.symbols[:0]
	period := 1
	if cols <= MaxPeriod {
		period = cols
	}
	var distances [MaxPeriod]int // of the last copy at each corner
	last, corner := 1, 0
	for i, word := range words {
		slot := &c.latest[(uint64(word)^uint64(word)>>29)*goldenRatio>>((64-tableBits)&63)]
		source := int(*slot) - 1
		*slot = int32(i + 1)
		corner++
		if corner == period {
			corner = 0
		}
		// A value that has left the table stays a literal, which is rare and spares most values further tests.
		if source < 0 || words[source] != word {
			symbols = append(symbols, literal)
			literals = append(literals, word)
			continue
		}
		isAt := func(distance int) bool { return distance > 0 && distance <= i && words[i-distance] == word }
		symbol, isRegular := forward, true
		switch {
		case period > 1 && isAt(distances[corner]):
			// The same symbol in every cell is cheaper than one that depends on the corner before.
			last = distances[corner]
			symbol = last + backward
		case isAt(last):
		case isAt(last + 2):
			last += 2
			symbol = backward
		default:
			last = i - source
			symbol = last + backward
			isRegular = false
		}
		distances[corner] = last
		symbols = binary.AppendUvarint(symbols, uint64(symbol))
		switch {
		case source == i-1:
			counts.Runs++
		case isRegular:
			counts.Regular++
		default:
			counts.Irregular++
		}
	}
	c.Literals = literals
	c.symbols = symbols
	return counts
}

// Append appends the symbols of the last Find.
func (c *Coder[W]) Append(dst []byte, effort bytecoder.Effort) []byte {
	dst = wire.AppendCount(dst, len(c.symbols))
	return bytecoder.Zstd.Append(dst, c.symbols, effort)
}

// Read reads the symbols of n values.
func (c *Coder[W]) Read(r *wire.Reader, n int) error {
	const longestSymbol = 4 // bytes
	c.symbols = element.Resize(c.symbols, r.Count(longestSymbol*n))
	return bytecoder.Zstd.Decode(c.symbols, r)
}

// Restore fills words from the symbols that Read read and from their literals, of which some may be left over.
func (c *Coder[W]) Restore(words, literals []W) error {
	done := restore(words, literals, c.symbols)
	if done < len(words) {
		return wire.Damaged("value %d of a block of copies has no source", done)
	}
	return nil
}

// restore returns how many words it could fill.
func restore[W element.Word](words, literals []W, symbols []byte) int {
	var read, used, distance uint = 0, 0, 1
	for i := range words {
		if read >= uint(len(symbols)) {
			return i
		}
		symbol := uint(symbols[read])
		read++
		if symbol == literal {
			if used >= uint(len(literals)) {
				return i
			}
			words[i] = literals[used]
			used++
			continue
		}
		// A set bit above those of the count so far says that another byte follows.
		for shift := uint(7); symbol>>(shift%32) != 0 && shift < 28 && read < uint(len(symbols)); shift += 7 {
			symbol += (uint(symbols[read]) - 1) << (shift % 32)
			read++
		}
		distance += symbol & backward
		if symbol >= distant {
			distance = symbol - backward
		}
		source := uint(i) - distance
		if source >= uint(len(words)) {
			return i
		}
		words[i] = words[source]
	}
	return len(words)
}
