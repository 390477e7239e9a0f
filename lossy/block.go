package lossy

import (
	"github.com/gridpress/gridpress/codecs"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/lossy/internal/families"
	"github.com/gridpress/gridpress/lossy/internal/search"
)

// Plan records what the search chose for each block of a chunk, such as "transform:0.0899 grid:0.18". With the same
// values, requirement and level, it rebuilds the same bytes without a search. The empty plan asks for a search.
type Plan = search.Plan

// Exact is the plan of a block that keeps every bit.
const Exact = search.Exact

// Join returns the plan of a chunk from those of its blocks. The plan's method Blocks is the inverse.
func Join(blocks []Plan) Plan { return search.Join(blocks) }

// Summarize returns the families that plans use, commonest first, and the range of their steps in stored units.
func Summarize(plans []Plan) (family, setting string) { return search.Summarize(plans) }

// Encoder codes the blocks of a stream one after another, and keeps its buffers between them.
type Encoder search.Encoder

// NewEncoder returns an encoder, which the caller should release.
func NewEncoder() *Encoder { return (*Encoder)(search.NewEncoder()) }

// Release lets later calls use e's buffers.
func (e *Encoder) Release() { (*search.Encoder)(e).Release() }

// AppendBlock appends the smallest payload that it finds to meet v's requirement. The chunk is valid, little-endian,
// and holds at most codecs.MaxValues. A plan that is not empty replaces the search.
// It also returns what the payload decodes to, which lasts until e's next call, and the plan that it followed.
func (e *Encoder) AppendBlock(
	dst []byte, v *Variable, c Chunk, plan Plan, options codecs.Options,
) (out, decoded []byte, followed Plan, err error) {
	block, err := (*search.Encoder)(e).EncodeBlock(v.inner(), c, plan, options)
	return append(dst, block.Payload...), block.Decoded, block.Plan, err
}

// Decode fills a.Data, which is not empty, from a payload whose first byte is codecs.FirstLossyMethod or more.
func Decode(a codecs.Array, payload []byte) error { return families.Decode(a, payload) }

// DescribeBlock reads how a payload that [Decode] takes was coded.
func DescribeBlock(t element.Type, payload []byte) (codecs.Description, error) {
	return families.Describe(t, payload)
}
