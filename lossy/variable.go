package lossy

import (
	"github.com/gridpress/gridpress/lossy/internal/check"
	"github.com/gridpress/gridpress/lossy/internal/families"
	"github.com/gridpress/gridpress/lossy/internal/search"
)

// Variable is a requirement on a whole array, which is encoded or checked a chunk at a time.
// Its field Require is in stored units, and its field Survey is for the caller to set.
// Its methods may be called from many goroutines.
type Variable check.Variable

type (
	// Chunk is a box of a variable's values in C order, with the fields Type, BigEndian, Shape, Origin and Data.
	// What lies past the variable's shape is padding, which counts in no mean or range and is kept exactly.
	Chunk = check.Chunk
	// Survey is what must be known of a whole variable before any chunk of it is encoded or checked.
	// Its method Merge adds another chunk's survey. The zero value stands for no chunks.
	Survey = check.Survey
	// Tally is what comparing chunks has found so far. Its method Merge adds another chunk's tally.
	// The zero value stands for no chunks.
	Tally = check.Tally
	// Report is the verdict on a variable, with the errors found. docs/lossy.md lists its fields.
	Report = check.Report
)

// NewVariable returns the variable for an array of that shape that has no attributes.
func NewVariable(require string, shape []int) (*Variable, error) {
	r, err := Parse(require)
	if err != nil {
		return nil, err
	}
	v := &Variable{Require: r, Shape: shape}
	return v, v.inner().ValidateAxes()
}

func (v *Variable) inner() *check.Variable { return (*check.Variable)(v) }

// Validate returns an error where c cannot be a chunk of v.
func (v *Variable) Validate(c Chunk) error { return v.inner().Validate(c) }

// NeedsSurvey reports whether the work on a chunk depends on the whole variable, so that Survey should be set first.
func (v *Variable) NeedsSurvey() bool {
	return !v.Require.Lossless()
}

// SurveyChunk returns the survey of one chunk. The variable's survey is those of all its chunks, merged.
func (v *Variable) SurveyChunk(c Chunk) (Survey, error) { return v.inner().SurveyChunk(c) }

// Quantize stores in dst values that meet v's requirement and lie on a grid, which any lossless coder stores small.
// dst has c's size and byte order, and may be c.Data. Under pointwise terms the grid follows from the requirement, not
// from the other values. Values that already lie on a coarser lattice stay as they are.
func (v *Variable) Quantize(dst []byte, c Chunk) error {
	return search.Quantize(dst, v.inner(), c, families.ForQuantize)
}

// QuantizeForGzip is [Variable.Quantize] with steps that are powers of two. They are finer, but they leave the low bits
// zero, which matters more to a general compressor.
func (v *Variable) QuantizeForGzip(dst []byte, c Chunk) error {
	return search.Quantize(dst, v.inner(), c, families.ForGzip)
}

// TallyChunk compares a chunk with what it decodes to, which has the same type, shape and byte order.
// Under a gradient term, the chunks must be those that were encoded, or must span the gradient's axis.
func (v *Variable) TallyChunk(original Chunk, decoded []byte) (Tally, error) {
	return v.inner().TallyChunk(original, decoded)
}

// Report returns the verdict on all of v's chunks, whose tallies have been merged.
func (v *Variable) Report(t Tally) Report { return v.inner().Report(t) }
