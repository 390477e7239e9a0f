// Package field defines what every integer model codes: a stack of planes of integers, some of them missing.
package field

import "iter"

// Field is one block after its values have become integers.
type Field struct {
	Planes, Rows, Cols int
	// Values is in C order. Each is in [0, 2^31); what stands at a hole means nothing.
	Values []int32
	// Holes is nil, or nonzero at each point that has no value. A decoder has it beforehand.
	Holes []byte
	// Steps is nil, or the physical size of one unit on each plane, where planes have lattices of their own.
	Steps []float32
	// Lag is 0, or in a 4-D block how many planes back the same level of the step before lies.
	Lag int
	// Settled is nil, or is called by Settle. It can use the values, and overwrite them, while they are still in cache.
	Settled func(n int)
}

// Settle says that the first n values are final, and that the decoder will not read them again.
func (f *Field) Settle(n int) {
	if f.Settled != nil {
		f.Settled(n)
	}
}

// HolesFrom returns nil, or the holes from that point on.
func (f *Field) HolesFrom(start int) []byte {
	if f.Holes == nil {
		return nil
	}
	return f.Holes[start:]
}

// Segments splits n values from start on where segments of that size meet. It gives each segment's number, and where its
// part starts and ends among the n.
func Segments(start, n, size int) iter.Seq2[int, [2]int] {
	return func(yield func(int, [2]int) bool) {
		for i := start / size; i*size < start+n && yield(i, [2]int{max(i*size-start, 0), min((i+1)*size-start, n)}); i++ {
		}
	}
}

// Len returns the number of points.
func (f *Field) Len() int { return f.Planes * f.Rows * f.Cols }
