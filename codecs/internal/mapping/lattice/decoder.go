package lattice

import (
	"github.com/gridpress/gridpress/codecs/internal/entropy/varbits"
	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/internal/coding/patches"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/wire"
)

// ReadLattices reads the first part of what Encoder.Append wrote for n values, into buffer. There is one lattice for
// each of the equal segments of the block.
func ReadLattices(buffer []Lattice, side *varbits.Reader, r *wire.Reader, n int) ([]Lattice, error) {
	count, section := r.Count(n), r.Section()
	// A lattice takes four bits at least, which keeps a damaged count from allocating.
	if count == 0 || n%count != 0 || count > 2*len(section) {
		r.Fail("the lattices do not divide the block")
		return buffer, r.Err()
	}
	side.Reset(section)
	lattices := element.Resize(buffer, count)
	l := plain
	for i := range lattices {
		if !l.read(side) {
			return lattices, wire.Damaged("lattice %d is out of range", i)
		}
		lattices[i] = l
	}
	return lattices, nil
}

// Decoder turns integers back into floats of type F, whose bits are W. It keeps its buffers from block to block.
type Decoder[F Float, W element.Word] struct {
	Lattices []Lattice
	// Table is empty, or has each integer's word. Then it stands in for Rebuild.
	Table   []W
	segment int
	patches patches.List
	side    varbits.Reader
}

// Read reads what Encoder.Append wrote for n values, up to the patches.
func (d *Decoder[F, W]) Read(r *wire.Reader, n int) (err error) {
	d.Lattices, err = ReadLattices(d.Lattices, &d.side, r, n)
	if err != nil {
		return err
	}
	d.segment = n / len(d.Lattices)
	d.Table = tabulate[F](d.Table, r.Count(n), &d.Lattices[0])
	if len(d.Table) == 0 {
		return r.Err()
	}
	return patches.Apply(&d.patches, d.Table, r)
}

// Rebuild fills the words of a block from start on. For float32, integers may be in the same memory.
func (d *Decoder[F, W]) Rebuild(words []W, integers []int32, start int) {
	values := element.View[F](element.AsBytes(words))
	for i, part := range field.Segments(start, len(values), d.segment) {
		rebuild(values[part.Start:part.End], integers[part.Start:], &d.Lattices[i])
	}
}

// Patch reads the rest, and applies it to all of the block's words.
func (d *Decoder[F, W]) Patch(words []W, r *wire.Reader) error {
	return patches.Apply(&d.patches, words, r)
}
