package lossy

import (
	"fmt"

	"github.com/gridpress/gridpress/codecs/block"
)

// Quantize stores in dst values that meet v's requirement and lie on a grid, which any lossless coder stores small.
// dst has c's size and byte order, and may be c.Data. Under pointwise terms the grid follows from the requirement, not
// from the other values. Values that are as small as they are, being on a coarser lattice already, stay.
func (v *Variable) Quantize(dst []byte, c Chunk) error { return v.quantize(dst, c, false) }

// QuantizeForGzip is [Variable.Quantize] with steps that are powers of two. They are finer, but leave the low bits zero,
// which matters more to a general compressor.
func (v *Variable) QuantizeForGzip(dst []byte, c Chunk) error { return v.quantize(dst, c, true) }

func (v *Variable) quantize(dst []byte, c Chunk, powersOfTwo bool) error {
	if err := v.Validate(c); err != nil {
		return err
	}
	if len(dst) != len(c.Data) {
		return fmt.Errorf("the array has %d bytes, but the buffer has %d", len(c.Data), len(dst))
	}
	e := NewEncoder()
	defer e.Release()
	if len(dst) > 0 && &dst[0] != &c.Data[0] {
		// Working in dst spares a buffer of the array's size.
		defer func(own []byte) { e.y = own }(e.y)
		e.y = dst
	}
	if e.fixed, e.powersOfTwo = true, powersOfTwo; !e.quantize(v, c) {
		copy(dst, c.Data)
	} else if c.BigEndian {
		c.Type.Swap(dst, e.y)
	} else {
		copy(dst, e.y)
	}
	return nil
}

// quantize reports whether it has set e.y.
func (e *Encoder) quantize(v *Variable, c Chunk) bool {
	if !e.begin(v, c) {
		return false
	}
	_, asked := v.Require.KeepBits()
	for _, f := range gridFamilies {
		if _, found := e.search(f); found {
			return asked || e.powersOfTwo || e.mayGain()
		}
	}
	return false
}

const (
	// Between leastCompared and mostCompared values show whether a grid makes a chunk smaller.
	leastCompared, mostCompared = 1 << 12, 1 << 16
	// tellingBits is what a value must take to show it.
	tellingBits = 0.125
)

// mayGain reports false where the middle of e.y takes as much room as the original does on a lattice of its own.
func (e *Encoder) mayGain() bool {
	if e.n < leastCompared {
		return true
	}
	whole := e.shape()
	cols := min(whole.Cols, mostCompared)
	rows := min(whole.Rows, mostCompared/cols)
	planes := min(whole.Planes, mostCompared/cols/rows)
	part := span{start: ((whole.Planes-planes)/2*whole.Rows + (whole.Rows-rows)/2) * whole.Cols, n: planes * rows * cols}
	shape := []int{planes, rows, cols}
	code := func(data []byte) float64 {
		a := block.Array{Type: e.storedType, Shape: shape, Data: e.bytes(data, part)}
		e.payload = block.Append(e.payload[:0], a, block.Options{})
		return float64(len(e.payload))
	}
	exact := code(e.chunk.Data)
	if d, err := block.Describe(e.storedType, shape, e.payload); err != nil || d.Lattice == nil && d.Method != "dictionary" {
		return true
	}
	rounded := code(e.y)
	return 8*rounded < tellingBits*float64(part.n) || rounded < (1-leastGain)*exact
}
