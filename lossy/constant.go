package lossy

import (
	"slices"

	"github.com/gridpress/gridpress/codecs"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/wire"
	"github.com/gridpress/gridpress/lossy/internal/tile"
)

// constantFamily stores one value, and leaves the points that are too far from it to the repair layer.
var constantFamily = &family{
	name: "constant", widest: widestConstant, render: renderConstant, appendBase: appendConstant, method: methodConstant, single: true,
}

// strayShare is the most of a sample that may be too far from the constant for the family to be tried.
const strayShare = 1.0 / 64

func widestConstant(e *Encoder) float64 {
	if e.Require.guarded() {
		return 0
	}
	return 2 * e.uniformTolerance()
}

func renderConstant(e *Encoder, s setting) bool {
	low, high := e.field.Min, e.field.Max
	if high-low > s.step {
		values := e.sample()
		// Two values that are far apart settle it for nearly every field, without a sort.
		near := 0
		for i := 1; i < len(values); i++ {
			if values[i-1]-values[i] <= s.step && values[i]-values[i-1] <= s.step {
				near++
			}
		}
		if near <= len(values)*7/8 {
			return false
		}
		slices.Sort(values)
		strays := int(strayShare / 2 * float64(len(values)))
		if low, high = values[strays], values[len(values)-1-strays]; high-low > s.step {
			return false
		}
	}
	e.scaling.Offset = float64(low/2) + float64(high/2)
	e.findHoles()
	storeConstant(e.y, e.chunk.Type, e.scaling.Offset)
	e.holes.fill(e.y, e.chunk.Type)
	return true
}

func storeConstant(data []byte, t element.Type, value float64) {
	tile.Narrow(data, []float64{value}, t, tile.Identity)
	for done := t.Size(); done < len(data); done *= 2 {
		copy(data[done:], data[:done])
	}
}

func appendConstant(e *Encoder, dst []byte) []byte { return appendNumbers(dst, e.scaling.Offset) }

func (d *decoder) constant(a codecs.Array, r *wire.Reader) error {
	var value float64
	readNumbers(r, &value)
	storeConstant(a.Data, a.Type, value)
	return r.Err()
}
