package lattice

import (
	"math"
	"math/bits"

	"github.com/gridpress/gridpress/internal/coding/patches"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/wire"
)

// Append appends the lattices and their patches. The integers must be as Quantise left them.
func (e *Encoder[F, W]) Append(dst []byte) []byte {
	e.side.Reset()
	before := &plain
	for i := range e.lattices {
		e.lattices[i].write(&e.side, before)
		before = &e.lattices[i]
	}
	dst = wire.AppendSection(wire.AppendCount(dst, len(e.lattices)), e.side.Bytes())
	words, tabled := asWords[W](e.values), e.makeTable()
	if dst = wire.AppendCount(dst, len(e.table)); tabled {
		dst = e.patches.Append(dst)
	}
	e.patches.Reset()
	if tabled {
		e.findMissesOfTable()
	}
	for _, i := range e.missed {
		if k := e.integers[i]; tabled {
			patches.Add(&e.patches, int(i), words[i], e.table[k])
		} else {
			patches.Add(&e.patches, int(i), words[i], e.wordOf(&e.lattices[int(i)/e.segment], k))
		}
	}
	e.values, e.holes, e.integers = nil, nil, nil
	return e.patches.Append(dst)
}

func (e *Encoder[F, W]) wordOf(l *Lattice, k int32) W {
	e.rebuilt[0] = F(l.Value(k))
	return asWords[W](e.rebuilt[:1])[0]
}

// makeTable fills e.table and its patches, where it saves many more patches than it needs.
func (e *Encoder[F, W]) makeTable() bool {
	size := int(e.top) + 1
	if e.table = e.table[:0]; len(e.lattices) > 1 || size > len(e.values) || len(e.missed)-e.strays < len(e.values)/256+16 {
		return false
	}
	formula := tabulate[F](e.table, 2*size, &e.lattices[0])
	e.table = formula[size:]
	copy(e.table, formula[:size])
	words := asWords[W](e.values)
	for _, i := range e.missed {
		if k := e.integers[i]; math.Abs(float64(e.values[i])-e.lattices[0].Value(k)) <= 2*e.noise() {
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
	if e.table = append(formula[:0], e.table...); 3*count > 2*len(e.missed) {
		e.table = e.table[:0]
	}
	return len(e.table) > 0
}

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
				if i := start + 64*word + bits.TrailingZeros64(set); e.holes == nil || e.holes[i] == 0 {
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
	table, moved := element.Resize(buffer, size), *l
	for start := 0; start < size; start, moved.First = start+len(integers), moved.First+int32(len(integers)) {
		rebuild(element.View[F](element.AsBytes(table[start:min(start+len(integers), size)])), integers[:], &moved)
	}
	return table
}
