package families

import (
	"math"
	"slices"

	"github.com/gridpress/gridpress/codecs"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/lossy/internal/check"
	"github.com/gridpress/gridpress/lossy/internal/finite"
	"github.com/gridpress/gridpress/lossy/internal/pyramid"
	"github.com/gridpress/gridpress/lossy/internal/tile"
)

// Purpose says what the rendered values are for.
type Purpose int

const (
	// ForStream lets the encoder choose whatever is smallest for the block.
	ForStream Purpose = iota
	// ForQuantize asks for a grid that follows from the requirement alone, so that pieces of an array agree.
	ForQuantize
	// ForGzip is ForQuantize with steps that are powers of two, which leave the low bits zero.
	ForGzip
)

// Block is the values in work, with what every family needs to know of them.
type Block struct {
	check.Source
	Options codecs.Options
	Purpose Purpose

	// Levels sums up each vertical level.
	Levels []check.Level
	// Field sums up the block. With a shared grid, its range is that of the whole variable.
	Field  check.Statistics
	Judge  check.Judge
	Limits Limits
	promises

	holes   holeFinder
	scratch [tile.Size]float64
}

// Begin studies a chunk that has been validated, and reports whether any of it may change.
func (b *Block) Begin(v *check.Variable, c check.Chunk, purpose Purpose) bool {
	if v.Require.Lossless() || v.Survey != nil && v.Survey.Spares() {
		return false
	}
	b.Purpose = purpose
	b.Encoding = true
	b.Open(v, c)
	b.Levels, b.Field = b.MeasureLevels(b.Levels, v.Guarded())
	if b.Field.Count == 0 {
		return false
	}
	whole := b.Whole(b.Field)
	b.leaveRoomForUnpacking(whole)
	promised := b.makePromises(whole)
	b.Judge = b.Source.Judge(whole, promised...)
	given := b.Variable
	b.keepOrderAcrossBlocks()
	if b.Variable != given {
		b.Judge = b.Source.Judge(whole, promised...)
	}
	b.findLimits()
	b.holes.found = false
	// A grid that is finer than the data's own would only make it larger, and no block may opt out of a shared one.
	return !b.SharedGrid || 2*b.Limits.Most > b.Findings.Resolution
}

// searchesStep reports whether the step depends on how the values turn out, and not on pointwise terms alone.
func (b *Block) searchesStep() bool { return b.Guarded() || len(b.Limits.Budgets) > 0 }

// Array returns data as a block for the exact coder, with the chunk's shape and stored type.
func (b *Block) Array(data []byte) codecs.Array {
	return codecs.Array{Type: b.StoredType, Shape: b.Chunk.Shape, Data: data}
}

// Planes returns the block's shape as planes of rows.
func (b *Block) Planes() pyramid.Shape { return planesOf(b.Chunk.Shape) }

// planesOf ignores axes of length 1, and joins all but the last two of the others.
func planesOf(shape []int) pyramid.Shape {
	s := pyramid.Shape{Planes: 1, Rows: 1, Cols: 1}
	for _, length := range shape {
		if length != 1 {
			s = pyramid.Shape{Planes: s.Planes * s.Rows, Rows: s.Cols, Cols: length}
		}
	}
	return s
}

// sample returns values from all over the block, none of them absent. They last until a family renders.
func (b *Block) sample() []float64 {
	const largeSample = 512
	values := b.scratch[:min(largeSample, b.Len, b.Len/32+32)]
	for i := range values {
		values[i] = b.Original(check.Point(ints.Spread(i, len(values), 1, b.Len)))[0]
	}
	return slices.DeleteFunc(values, func(x float64) bool { return !finite.Is(x) })
}

// without returns a span's original values, in which those that are listed are absent too.
func (b *Block) without(values []float64, at check.Span) []float64 {
	x := b.Original(at)
	for _, value := range values {
		tile.Blank(x, value)
	}
	return x
}

// renderTiles fills decoded with what change makes of each tile x. Absent points stay as they are.
func (b *Block) renderTiles(decoded []byte, change func(y, x []float64, at check.Span)) {
	for at := range b.Spans() {
		x := b.Original(at)
		y := b.scratch[:at.Len]
		change(y, x, at)
		tile.Narrow(b.Bytes(decoded, at), y, b.Chunk.Type, b.clamp)
		if b.Field.Count < b.Len {
			tile.CopyAbsent(b.Bytes(decoded, at), b.Bytes(b.Chunk.Data, at), x, false)
		}
	}
}

func (b *Block) isFloat() bool { return b.Chunk.Type.IsFloat() }

// epsilon returns the gap between 1 and the next value of the block's floating-point type.
func (b *Block) epsilon() float64 { return math.Ldexp(1, 1-Precision(b.Chunk.Type)) }

// largestULP returns the gap between neighbouring floats at the field's largest value.
func (b *Block) largestULP() float64 {
	_, exponent := math.Frexp(b.Field.MaxAbs())
	return math.Ldexp(1, exponent-Precision(b.Chunk.Type))
}

// largestMagnitude returns the greatest distance of a value from the variable's zero.
func (b *Block) largestMagnitude() float64 { return max(b.Zero-b.Field.Min, b.Field.Max-b.Zero) }

// Precision returns the significant bits of a floating-point type.
func Precision(t element.Type) int {
	if t == element.Float32 {
		return 24
	}
	return 53
}
