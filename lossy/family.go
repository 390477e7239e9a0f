package lossy

import (
	"slices"

	"github.com/gridpress/gridpress/codecs"
)

// family is one way of coming near a block's values.
type family struct {
	name string
	// widest returns the largest step that the pointwise terms allow, or 0 where the family does not suit the block.
	widest func(e *Encoder) float64
	// snap, if any, rounds a step down to one that the family can take.
	snap func(e *Encoder, step float64) float64
	// render sets e.y, and reports whether it could.
	render func(e *Encoder, s setting) bool
	// appendBase appends what render made, as a payload of that method. Without it, the exact coder stores e.y.
	appendBase func(e *Encoder, dst []byte) []byte
	method     byte
	// byLevel says that each level may have a step of its own; single, that there is only the widest step.
	byLevel, single bool
}

var families = []*family{
	bitsFamily, gridFamily, scaledGridFamily, latticeFamily, logGridFamily, transformFamily, meanTransformFamily, logTransformFamily, constantFamily,
}

// gridFamilies round each value by itself. The first that suits a block is its grid.
var gridFamilies = []*family{bitsFamily, logGridFamily, gridFamily}

// searchAll offers the best setting of each family that may be the smallest.
func (e *Encoder) searchAll() {
	if _, asked := e.Require.KeepBits(); asked {
		e.considerFirst(bitsFamily)
		return
	}
	if e.options.Model != "" || e.options.Coder != "" {
		// Those name parts of the exact coder, which are then compared on the same values.
		e.considerFirst(gridFamilies...)
	} else if t := e.texture(); !e.considerOwnMethods(t) || e.gridMayWin(t) {
		e.considerFirst(logGridFamily, bitsFamily)
		e.considerFirst(latticeFamily, gridFamily)
	} else {
		return
	}
	if widestScaledGrid(e) > 0 && (e.best.use < wellUsed || slices.ContainsFunc(e.plateaus(), func(value float64) bool { return value != 0 })) {
		e.considerFirst(scaledGridFamily)
	}
}

// considerOwnMethods offers the families that do without the exact coder, and reports whether a transform passed.
func (e *Encoder) considerOwnMethods(t texture) bool {
	e.considerFirst(constantFamily)
	if level := e.options.Level; level == codecs.Fast || t.bits >= rough && (level != codecs.Max || t.bits >= 2*rough) {
		return false
	}
	logarithmic := e.considerFirst(logTransformFamily)
	return e.considerFirst(transformFamily, meanTransformFamily) || logarithmic
}

// gridMayWin reports whether a block has something that the exact coder turns to better use than a transform.
func (e *Encoder) gridMayWin(t texture) bool {
	if t.flat > flat || e.best.setting.family == logTransformFamily || e.shape().Rows == 1 || e.options.Level == codecs.Max && t.bits > smoothForMax {
		return true
	}
	if t.bits > smooth && (t.flat > flat/4 || e.field.Count < e.n || widestLattice(e) > 0) {
		return true
	}
	if t.crossings < rare && t.crossings*crossingBits*float64(e.field.Count) < 8*float64(len(e.best.payload)) {
		return true
	}
	exact, err := codecs.Describe(e.storedType, e.chunk.Shape, e.exact)
	return err != nil || len(e.exact) <= len(e.best.payload)*5/4 || exact.RepeatedPlanes > e.shape().Planes/8
}

// considerFirst offers the first of those families that passes, and reports whether one did.
func (e *Encoder) considerFirst(candidates ...*family) bool {
	for _, f := range candidates {
		if s, found := e.search(f); found {
			e.offer(s)
			return true
		}
	}
	return false
}
