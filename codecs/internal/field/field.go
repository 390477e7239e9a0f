// Package field defines what every integer model codes: a stack of planes of integers, some of them missing.
package field

import (
	"bytes"
	"iter"
)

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
	// Use takes the decoded values from start on, while they are still in cache, and may overwrite them. It is given
	// the whole field in order, in pieces that start at multiples of PieceUnit. They need not lie in Values.
	Use  func(values []int32, start int)
	used int // how many values Use was given
}

// PieceUnit is the number of points in a word of a bitmap.
const PieceUnit = 64

// Give passes on the next values, which are final. It returns how many it took: all, or those of whole units.
func (f *Field) Give(values []int32) (taken int) {
	taken = len(values)
	if f.used+taken < f.Len() {
		taken -= taken % PieceUnit
	}
	if taken > 0 {
		f.Use(values[:taken], f.used)
	}
	f.used += taken
	return taken
}

// Settle says that the first n of Values are final, and that the decoder will not read them again.
func (f *Field) Settle(n int) {
	if n > f.used {
		f.Give(f.Values[f.used:n])
	}
}

// HolesFrom returns nil, or the holes from that point on.
func (f *Field) HolesFrom(start int) []byte {
	if f.Holes == nil {
		return nil
	}
	return f.Holes[start:]
}

// AllHoles reports whether n points from start on are holes.
func (f *Field) AllHoles(start, n int) bool {
	return f.Holes != nil && bytes.IndexByte(f.Holes[start:][:n], 0) < 0
}

// Part is the stretch of some values that lies in one segment.
type Part struct{ Start, End int }

// Segments splits n values from start on where segments of that size meet. It gives each segment's number, and its part
// of the n values.
func Segments(start, n, size int) iter.Seq2[int, Part] {
	return func(yield func(int, Part) bool) {
		for segment := start / size; segment*size < start+n; segment++ {
			first := segment*size - start
			if !yield(segment, Part{max(first, 0), min(first+size, n)}) {
				return
			}
		}
	}
}

// Len returns the number of points.
func (f *Field) Len() int { return f.Planes * f.Rows * f.Cols }
