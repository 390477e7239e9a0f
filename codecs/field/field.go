// Package field defines what every integer model codes: a stack of planes of integers, some of them missing.
package field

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
}

// Len returns the number of points.
func (f *Field) Len() int { return f.Planes * f.Rows * f.Cols }
