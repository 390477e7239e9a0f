package search

import (
	"slices"

	"github.com/gridpress/gridpress/codecs"
	"github.com/gridpress/gridpress/lossy/internal/families"
)

// These thresholds on a block's texture trade the time of a family's trials for the chance that it wins.
const (
	// Grids win where a value takes more than roughBits, and the transform where it takes fewer than smoothBits.
	roughBits  = 1.6
	smoothBits = 1.1
	// Level max codes grids much better, and has the time to try the transform on rougher blocks too.
	roughBitsAtMax  = 2 * roughBits
	smoothBitsAtMax = 0.2
	// A grid may win at any step where more than flatShare of the points equal their neighbours.
	// Between the smooth and the rough, someFlatShare is enough.
	flatShare     = 0.2
	someFlatShare = flatShare / 4
	// Where fewer than rareCrossings of the points cross a bin's edge, a grid takes about crossingBits for each.
	rareCrossings = 0.03
	crossingBits  = 4
)

// chooseFamily offers the best setting of each family that may be the smallest.
func (e *Encoder) chooseFamily() {
	b, f := &e.block, e.families
	if _, asked := b.Require.KeepBits(); asked {
		e.offerFirst(f.Bits)
		return
	}
	if b.SharedGrid {
		e.offerFirst(e.gridFamilies()...)
		return
	}
	if b.Options.Model != "" || b.Options.Coder != "" {
		// These options name parts of the exact coder, which users then want to compare on the same values.
		e.offerFirst(e.gridFamilies()...)
	} else {
		t := measureTexture(b)
		e.offerFirst(f.Constant)
		if e.offerTransforms(t) && !e.gridMayWin(t) {
			return
		}
		e.offerFirst(f.LogGrid, f.Bits)
		e.offerFirst(f.Lattice, f.Grid)
	}
	if e.scaledGridMayWin() {
		e.offerFirst(f.ScaledGrid)
	}
}

// gridFamilies round each value by itself. The first of them that suits a block is its grid.
func (e *Encoder) gridFamilies() []families.Family {
	return []families.Family{e.families.Bits, e.families.LogGrid, e.families.Grid}
}

// offerTransforms reports whether a transform was tried and passed.
func (e *Encoder) offerTransforms(t texture) bool {
	level := e.block.Options.Level
	rough := roughBits
	if level == codecs.Max {
		rough = roughBitsAtMax
	}
	if level == codecs.Fast || t.bits >= rough {
		return false
	}
	logarithmic := e.offerFirst(e.families.LogTransform)
	linear := e.offerFirst(e.families.Transform, e.families.MeanTransform)
	return logarithmic || linear
}

// gridMayWin reports whether a block has something that the exact coder turns to better use than a transform does.
func (e *Encoder) gridMayWin(t texture) bool {
	b := &e.block
	shape := b.Planes()
	if t.flat > flatShare || shape.Rows == 1 || e.best.Family == e.families.LogTransform {
		return true
	}
	if b.Options.Level == codecs.Max && t.bits > smoothBitsAtMax {
		return true
	}
	// Where the guard sets the step, a transform gives all levels that of the finest, and a grid does not.
	if b.LevelCount > 1 && e.best.Family == e.families.MeanTransform && len(b.Limits.Budgets) == 0 {
		return true
	}
	hasHoles := b.Field.Count < b.Len
	if t.bits > smoothBits && (t.flat > someFlatShare || hasHoles || e.families.Lattice.Widest(b) > 0) {
		return true
	}
	bestSize := len(e.best.payload)
	if t.crossings < rareCrossings && t.crossings*crossingBits*float64(b.Field.Count) < 8*float64(bestSize) {
		return true
	}
	// The exact coder has found structure if it comes close without any loss, or if many planes repeat.
	exact, err := codecs.Describe(b.StoredType, b.Chunk.Shape, e.exact)
	return err != nil || len(e.exact) <= bestSize*5/4 || exact.RepeatedPlanes > shape.Planes/8
}

// scaledGridMayWin reports whether the others left much of a mean bound unused, or spent it on a common value.
func (e *Encoder) scaledGridMayWin() bool {
	if e.families.ScaledGrid.Widest(&e.block) <= 0 {
		return false
	}
	return e.best.use < wellUsed || slices.ContainsFunc(e.block.CommonValues(), func(x float64) bool { return x != 0 })
}

// offerFirst offers the first of the candidates that passes, and reports whether one did.
func (e *Encoder) offerFirst(candidates ...families.Family) bool {
	for _, f := range candidates {
		if e.findWidestStep(f) {
			e.offer()
			return true
		}
	}
	return false
}
