// Package families holds the ways of coming near a block's values, and the decoders of those that have a stream
// method of their own.
//
// A [Family] takes a [Block] and a step, and renders the values that a reader would get. It promises nothing about
// them: package search has them checked and repaired. The grid families only round, and leave the storing to the exact
// coder. The others write a payload that docs/format-lossy.md describes.
//
// A new family is a type that implements Family, a field of [Set], and a line in package search that says when it is
// worth a trial.
package families

import (
	"math"

	"github.com/gridpress/gridpress/lossy/internal/pyramid"
)

// Family is one way of coming near a block's values. It keeps its buffers from one block to the next.
type Family interface {
	Traits() Traits
	// Widest returns the largest step that the pointwise terms allow, or 0 where the family does not suit the block.
	Widest(b *Block) float64
	// Render stores in decoded the values that a setting gives, and reports whether it could.
	Render(b *Block, s Setting, decoded []byte) bool
}

// Traits is what a search must know of a family.
type Traits struct {
	// Name stands for the family in plans.
	Name string
	// Method is the first byte of the family's payloads. It is 0 where the exact coder stores the rendered values.
	Method byte
	// StepByLevel says that each vertical level may have a step of its own.
	StepByLevel bool
	// WidestOnly says that no step but the widest is worth a trial.
	WidestOnly bool
}

// snapper is a family that cannot take every step.
type snapper interface {
	snap(b *Block, step float64) float64
}

// Snap rounds a step down to one that the family can take.
func Snap(f Family, b *Block, step float64) float64 {
	if s, ok := f.(snapper); ok {
		return s.snap(b, step)
	}
	return step
}

// Setting is a family with its steps, which is all that decides the rendered values.
type Setting struct {
	Family Family
	// Step is the width of the family's bins, which grows with the error.
	Step float64
	// Halvings says for each level how often the guard had the step halved. It may be nil.
	Halvings []int
}

// share returns the part of the step that a level has.
func (s Setting) share(level int) float64 {
	if s.Halvings == nil {
		return 1
	}
	return math.Ldexp(1, -s.Halvings[level])
}

// Set holds one of each family.
type Set struct {
	Bits, Grid, ScaledGrid, Lattice, LogGrid Family
	Transform, MeanTransform, LogTransform   Family
	Constant                                 Family
}

// NewSet returns the families, with empty buffers.
func NewSet() *Set {
	// The pyramid's buffers are several times the size of a block. Only one transform works at a time, so they share.
	shared := new(pyramid.Encoder)
	return &Set{
		Bits:          mantissaBits{},
		Grid:          grid{},
		ScaledGrid:    new(scaledGrid),
		Lattice:       lattice{},
		LogGrid:       new(logGrid),
		Transform:     &transform{goal: pyramid.Largest, pyramid: shared},
		MeanTransform: &transform{goal: pyramid.Mean, pyramid: shared},
		LogTransform:  &logTransform{pyramid: shared},
		Constant:      new(constant),
	}
}

// All lists the families.
func (s *Set) All() []Family {
	return []Family{
		s.Bits, s.Grid, s.ScaledGrid, s.Lattice, s.LogGrid, s.Transform, s.MeanTransform, s.LogTransform, s.Constant,
	}
}
