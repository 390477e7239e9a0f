package lattice

import (
	"github.com/gridpress/gridpress/codecs/element"
	"github.com/gridpress/gridpress/codecs/ints"
	"github.com/gridpress/gridpress/codecs/patches"
	"github.com/gridpress/gridpress/codecs/varbits"
	"github.com/gridpress/gridpress/codecs/wire"
)

// Decoder turns integers back into floats. It keeps its buffers from block to block.
type Decoder struct {
	// Lattices has one for each of the equal segments of the block.
	Lattices []Lattice
	table    []byte
	patches  patches.List
	side     varbits.Reader
}

// ReadLattices reads the first part of what Encoder.Append wrote for n values.
func (d *Decoder) ReadLattices(r *wire.Reader, n int) error {
	count, section := r.Count(n), r.Section()
	// A lattice takes four bits at least, which keeps a damaged count from allocating.
	if count == 0 || n%count != 0 || count > 2*len(section) {
		r.Fail("the lattices do not divide the block")
		return r.Err()
	}
	d.side.Reset(section)
	d.Lattices = element.Resize(d.Lattices, count)
	l := plain
	for i := range d.Lattices {
		if !l.read(&d.side) {
			return wire.Damaged("lattice %d is out of range", i)
		}
		d.Lattices[i] = l
	}
	return nil
}

// Rebuild reads the rest and fills values. For float32, integers may be in the same memory.
func Rebuild[F Float, W element.Word](d *Decoder, values []F, integers []int32, r *wire.Reader) error {
	words := asWords[W](values)
	if size := r.Count(len(values)); size > 0 {
		table := tabulate[F](element.View[W](d.table[:cap(d.table)]), size, &d.Lattices[0])
		d.table = element.AsBytes(table[:cap(table)])
		if err := patches.Apply(&d.patches, table, r); err != nil {
			return err
		}
		ints.LookUp(words, table, integers)
	} else {
		segment := len(values) / len(d.Lattices)
		for i := range d.Lattices {
			rebuild(values[i*segment:][:segment], integers[i*segment:], &d.Lattices[i])
		}
	}
	return patches.Apply(&d.patches, words, r)
}
