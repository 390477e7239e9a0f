package lattice

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gridpress/gridpress/internal/coding/patches"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/wire"
)

// Append appends the lattices and their patches. The integers must be as Quantize left them.
func (e *Encoder[F, W]) Append(dst []byte) []byte {
	e.side.Reset()
	before := &plain
	for i := range e.lattices {
		e.lattices[i].write(&e.side, before)
		before = &e.lattices[i]
	}
	dst = wire.AppendCount(dst, len(e.lattices))
	dst = wire.AppendSection(dst, e.side.Bytes())
	words := asWords[W](e.values)
	tabled := e.makeTable()
	dst = wire.AppendCount(dst, len(e.table))
	if tabled {
		dst = e.patches.Append(dst)
	}
	e.patches.Reset()
	if tabled {
		e.findMissesOfTable()
	}
	for _, i := range e.missed {
		k := e.integers[i]
		if tabled {
			patches.Add(&e.patches, int(i), words[i], e.table[k])
		} else {
			patches.Add(&e.patches, int(i), words[i], e.wordOf(&e.lattices[int(i)/e.segment], k))
		}
	}
	e.values = nil
	e.holes = nil
	e.integers = nil
	return e.patches.Append(dst)
}

func (e *Encoder[F, W]) wordOf(l *Lattice, k int32) W {
	e.rebuilt[0] = F(l.Value(k))
	return asWords[W](e.rebuilt[:1])[0]
}

// makeTable fills e.table and its patches, where it saves many more patches than it needs.
func (e *Encoder[F, W]) makeTable() bool {
	size := int(e.top) + 1
	e.table = e.table[:0]
	roundedOtherwise := len(e.missed) - e.outliers
	tooFewToMatter := len(e.values)/256 + 16
	if len(e.lattices) > 1 || size > len(e.values) || roundedOtherwise < tooFewToMatter {
		return false
	}
	formula := tabulate[F](e.table, 2*size, &e.lattices[0])
	e.table = formula[size:]
	copy(e.table, formula[:size])
	words := asWords[W](e.values)
	for _, i := range e.missed {
		k := e.integers[i]
		if math.Abs(float64(e.values[i])-e.lattices[0].Value(k)) <= 2*e.noise() {
			e.table[k] = words[i]
		}
	}
	e.patches.Reset()
	count := 0
	for k, word := range e.table {
		if word != formula[k] {
			patches.Add(&e.patches, k, word, formula[k])
			count++
		}
	}
	e.table = append(formula[:0], e.table...)
	if 3*count > 2*len(e.missed) {
		e.table = e.table[:0]
	}
	return len(e.table) > 0
}

// findMissesOfTable sets e.missed to the values that the table does not give.
func (e *Encoder[F, W]) findMissesOfTable() {
	var differing [tile / 64]uint64
	e.missed = e.missed[:0]
	for start := 0; start < len(e.values); start += tile {
		n := min(tile, len(e.values)-start)
		found := asWords[W](e.rebuilt[:n])
		ints.LookUp(found, e.table, e.integers[start:])
		ints.Differ(differing[:], found, asWords[W](e.values[start:][:n]))
		for word, set := range differing[:(n+63)/64] {
			for ; set != 0; set &= set - 1 {
				i := start + 64*word + bits.TrailingZeros64(set)
				if e.holes == nil || e.holes[i] == 0 {
					e.missed = append(e.missed, int32(i))
				}
			}
		}
	}
}

// tabulate returns the words of the integers below size, in buffer.
func tabulate[F Float, W element.Word](buffer []W, size int, l *Lattice) []W {
	var integers [256]int32
	for k := range integers {
		integers[k] = int32(k)
	}
	table := element.Resize(buffer, size)
	moved := *l
	for part := range slices.Chunk(table, len(integers)) {
		rebuild(element.View[F](element.AsBytes(part)), integers[:], &moved)
		moved.First += int32(len(integers))
	}
	return table
}
