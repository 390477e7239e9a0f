package lossy

import (
	"fmt"

	"github.com/gridpress/gridpress/codecs"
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
	// leastCompared is the fewest values that show whether a grid makes a chunk smaller.
	leastCompared = 1 << 12
	// A part of sampled values settles it, where it shrinks to less than clearShare.
	sampled, clearShare = 1 << 16, 0.6
	// tellingBits is what a value must take for its size to say anything about other pieces.
	tellingBits = 0.125
)

// mayGain reports false where e.y takes as much room as the original does on a lattice of its own.
func (e *Encoder) mayGain() bool {
	if e.n < leastCompared {
		return true
	}
	var exact, rounded float64
	onLattice := false
	compare := func(p part) {
		a := codecs.Array{Type: e.storedType, Shape: p.shape, Data: e.bytes(e.chunk.Data, p.span)}
		e.exact = codecs.Append(e.exact[:0], a, codecs.Options{})
		d, err := codecs.Describe(e.storedType, p.shape, e.exact)
		onLattice = onLattice || err == nil && (d.Lattice != nil || d.Method == "dictionary")
		a.Data = e.bytes(e.y, p.span)
		e.payload = codecs.Append(e.payload[:0], a, codecs.Options{})
		exact, rounded = exact+float64(len(e.exact)), rounded+float64(len(e.payload))
	}
	if parts := e.parts(sampled); len(parts) > 2 {
		if compare(parts[len(parts)/2]); rounded < clearShare*exact {
			return true
		}
	}
	exact, rounded = 0, 0
	for _, p := range e.parts(codecs.MaxValues) {
		compare(p)
	}
	// Under a mean or range term each piece has a grid of its own anyway.
	forOtherPieces := !e.Require.guarded() && (!onLattice || 8*rounded < tellingBits*float64(e.n))
	return forOtherPieces || rounded < (1-leastGain)*exact
}

// part is a box of consecutive values in a chunk.
type part struct {
	span
	shape []int
}

// parts cuts the chunk into boxes of at most that many values.
func (e *Encoder) parts(most int) (all []part) {
	shape := e.chunk.Shape
	for product(shape[1:]) > most {
		shape = shape[1:]
	}
	inner := product(shape[1:])
	for start := 0; start < e.n; {
		length := min(most/inner, shape[0]-start/inner%shape[0])
		all = append(all, part{span{start: start, n: length * inner}, append([]int{length}, shape[1:]...)})
		start += length * inner
	}
	return all
}
