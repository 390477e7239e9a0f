package search

import (
	"fmt"

	"github.com/gridpress/gridpress/codecs"
	"github.com/gridpress/gridpress/lossy/internal/check"
	"github.com/gridpress/gridpress/lossy/internal/families"
)

const (
	// leastCompared is the fewest values that show whether a grid makes a chunk smaller.
	leastCompared = 1 << 12
	// A sample of sampledValues settles that question, if it shrinks to less than clearShare of its size.
	sampledValues = 1 << 16
	clearShare    = 0.6
	// tellingBits is what a value must take for the size of one piece to say anything about other pieces.
	tellingBits = 0.125
)

// Quantize stores in dst values that meet v's requirement and lie on a grid.
// dst has c's size and byte order, and may be c.Data.
func Quantize(dst []byte, v *check.Variable, c check.Chunk, purpose families.Purpose) error {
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
		own := e.last.decoded
		defer func() { e.last.decoded = own }()
		e.last.decoded = dst
	}
	switch {
	case !e.block.Begin(v, c, purpose) || !e.roundToGrid():
		copy(dst, c.Data)
	case c.BigEndian:
		c.Type.Swap(dst, e.last.decoded)
	default:
		copy(dst, e.last.decoded)
	}
	return nil
}

// roundToGrid reports whether the last trial holds values that are better than the original ones.
func (e *Encoder) roundToGrid() bool {
	_, bitsAsked := e.block.Require.KeepBits()
	for _, f := range e.gridFamilies() {
		if e.findWidestStep(f) {
			return bitsAsked || e.block.SharedGrid || e.block.Purpose == families.ForGzip || e.gridMayPay()
		}
	}
	return false
}

// sizes is what the exact coder makes of some values, before and after they were rounded.
type sizes struct {
	exact, rounded float64
	// onLattice says that the original values lie on a lattice of their own.
	onLattice bool
}

// gridMayPay reports false where the last trial takes as much room as the original does on a lattice of its own.
func (e *Encoder) gridMayPay() bool {
	b := &e.block
	if b.Len < leastCompared {
		return true
	}
	var found sizes
	if parts := partsOf(b.Chunk.Shape, sampledValues); len(parts) > 2 {
		e.addSizes(&found, parts[len(parts)/2])
		if found.rounded < clearShare*found.exact {
			return true
		}
		found = sizes{onLattice: found.onLattice}
	}
	for _, p := range partsOf(b.Chunk.Shape, codecs.MaxValues) {
		e.addSizes(&found, p)
	}
	if found.rounded < (1-leastGain)*found.exact {
		return true
	}
	// Other pieces of the array may gain, and should find this one on the same grid.
	// Under a mean or range term, each piece has a grid of its own anyway.
	telling := found.onLattice && 8*found.rounded >= tellingBits*float64(b.Len)
	return !telling && !b.Require.HasMeanOrRange()
}

func (e *Encoder) addSizes(total *sizes, p part) {
	b := &e.block
	a := codecs.Array{Type: b.StoredType, Shape: p.shape, Data: b.Bytes(b.Chunk.Data, p.Span)}
	e.exact = codecs.Append(e.exact[:0], a, codecs.Options{})
	total.exact += float64(len(e.exact))
	d, err := codecs.Describe(a.Type, a.Shape, e.exact)
	if err == nil && (d.Lattice != nil || d.Method == "dictionary") {
		total.onLattice = true
	}
	a.Data = b.Bytes(e.last.decoded, p.Span)
	e.last.payload = codecs.Append(e.last.payload[:0], a, codecs.Options{})
	total.rounded += float64(len(e.last.payload))
}

// part is a box of consecutive values in a chunk.
type part struct {
	check.Span
	shape []int
}

// partsOf cuts an array into boxes of at most so many values.
func partsOf(shape []int, most int) (parts []part) {
	total := check.Len(shape)
	for check.Len(shape[1:]) > most {
		shape = shape[1:]
	}
	stride := check.Len(shape[1:])
	for start := 0; start < total; {
		length := min(most/stride, shape[0]-start/stride%shape[0])
		span := check.Span{Start: start, Len: length * stride}
		parts = append(parts, part{span, append([]int{length}, shape[1:]...)})
		start += span.Len
	}
	return parts
}
