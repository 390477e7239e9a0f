// Package codecs codes one block exactly, by chaining the other stages: it drops repeated planes, masks special values,
// turns the rest into integers by the method that suits them, and hands those to package model. What is no smooth field
// goes through byte planes, and what is noise is stored as it is.
package codecs

import (
	"github.com/gridpress/gridpress/codecs/internal/model"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/pool"
)

// MaxValues bounds a block, and with it the working memory. Larger blocks have more planes to predict from.
const MaxValues = 1 << 22

// The methods, which are a payload's first byte.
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
	byTurning

	// FirstLossyMethod is the lowest that belongs to package lossy.
	FirstLossyMethod = 128
)

// The options are those of package model.
type (
	Options = model.Options
	Level   = model.Level
	Model   = model.Model
	Coder   = model.Coder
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

// worker codes blocks of one element size, and keeps its buffers.
type worker interface {
	append(dst []byte, a Array, o Options) []byte
	decode(a Array, src []byte) error
	detectLattice(a Array) *Lattice
}

type sized[F float32 | float64, W element.Word] struct {
	encoder[F, W]
	decoder[F, W]
}

// The idle workers for each element size. Sizes without a float type never use theirs.
var (
	idle1 pool.Of[sized[float32, uint8]]
	idle2 pool.Of[sized[float32, uint16]]
	idle4 pool.Of[sized[float32, uint32]]
	idle8 pool.Of[sized[float64, uint64]]
)

// withWorker lends use a worker for that type.
func withWorker(t element.Type, use func(worker)) {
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

func lend[F float32 | float64, W element.Word](idle *pool.Of[sized[F, W]], use func(worker)) {
	w := idle.Get()
	use(w)
	idle.Put(w)
}

// Append appends a's payload, which is at most one byte longer than a.Data.
func Append(dst []byte, a Array, o Options) []byte {
	withWorker(a.Type, func(w worker) { dst = w.append(dst, a, o) })
	return dst
}

// Decode fills a.Data from a payload.
func Decode(a Array, src []byte) (err error) {
	withWorker(a.Type, func(w worker) { err = w.decode(a, src) })
	return err
}
