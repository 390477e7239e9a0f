package codecs

import (
	"github.com/gridpress/gridpress/codecs/internal/model"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/pool"
	"github.com/gridpress/gridpress/internal/wire"
)

// MaxValues bounds a block, and with it the working memory. Larger blocks have more planes to predict from.
const MaxValues = 1 << 22

// A payload's first byte is its method (docs/format.md, "Payloads").
const (
	byRaw = iota
	byConstant
	byBytes
	byRepeats
	byNarrowing
	byIntegers
	byLattice
	byDictionary
	byFloatBits
	byTransposing
	byInterpolation
	byReshaping
	bySplitting
	byCopies
	byExtrapolation
	byRuns
	byUnfolding

	// FirstLossyMethod is the lowest method that belongs to package lossy.
	FirstLossyMethod = 128
)

type (
	// Options steer the encoder. The zero value is the default level, with every choice automatic.
	Options = model.Options
	// Level trades time for size.
	Level = model.Level
	// Model forces a predictor.
	Model = model.Model
	// Coder forces an entropy coder.
	Coder = model.Coder
)

// The levels.
const (
	Default = model.Default
	Fast    = model.Fast
	Max     = model.Max
)

// Array is a block's values, in C order and little-endian. It has at least one, and at most MaxValues.
type Array struct {
	Type  element.Type
	Shape []int
	Data  []byte
}

// blockCoder codes blocks of one element size, and keeps its buffers from block to block.
type blockCoder interface {
	append(dst []byte, a Array, o Options) []byte
	decode(a Array, src []byte) error
	detectLattice(a Array) *Lattice
}

// sized is the blockCoder for words of type W. F is the float type of that size, and is unused where there is none.
type sized[F float32 | float64, W element.Word] struct {
	encoder[F, W]
	decoder[F, W]
}

// These pools hold the idle coders for elements of 1, 2, 4 and 8 bytes.
var (
	idle1 pool.Of[sized[float32, uint8]]
	idle2 pool.Of[sized[float32, uint16]]
	idle4 pool.Of[sized[float32, uint32]]
	idle8 pool.Of[sized[float64, uint64]]
)

// withCoder calls use with an idle coder for that type. This is the one place where the type picks the code.
func withCoder(t element.Type, use func(blockCoder)) {
	switch t.Size() {
	case 1:
		lend(&idle1, use)
	case 2:
		lend(&idle2, use)
	case 4:
		lend(&idle4, use)
	default:
		lend(&idle8, use)
	}
}

func lend[F float32 | float64, W element.Word](idle *pool.Of[sized[F, W]], use func(blockCoder)) {
	coder := idle.Get()
	use(coder)
	idle.Put(coder)
}

// Append appends a's payload, which is at most one byte longer than a.Data.
func Append(dst []byte, a Array, o Options) []byte {
	start := len(dst)
	dst = appendInterpolated(dst, a, o)
	middle := len(dst)
	// Under half a bit a value, the other methods need not be tried.
	if middle > start && middle-start < len(a.Data)/64 {
		return dst
	}
	return wire.Shorter(appendBlock(dst, a, o), start, middle)
}

func appendBlock(dst []byte, a Array, o Options) []byte {
	withCoder(a.Type, func(c blockCoder) { dst = c.append(dst, a, o) })
	return dst
}

// Decode fills a.Data from a payload.
func Decode(a Array, src []byte) error {
	if len(src) > 0 && src[0] == byInterpolation {
		return decodeInterpolated(a, src[1:])
	}
	return decodeBlock(a, src)
}

func decodeBlock(a Array, src []byte) (err error) {
	withCoder(a.Type, func(c blockCoder) { err = c.decode(a, src) })
	return err
}
