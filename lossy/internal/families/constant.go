package families

import (
	"math"
	"slices"

	"github.com/gridpress/gridpress/codecs"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/wire"
	"github.com/gridpress/gridpress/lossy/internal/tile"
)

// constant stores one value, and leaves the points that are too far from it to the repair layer.
type constant struct {
	value float64
}

// outlierShare is the most of a sample that may be too far from the constant, for the family to be tried.
const outlierShare = 1.0 / 64

func (*constant) Traits() Traits {
	return Traits{Name: "constant", Method: methodConstant, WidestOnly: true}
}

func (*constant) Widest(b *Block) float64 {
	if b.Guarded() {
		return 0
	}
	return 2 * b.uniformTolerance()
}

func (f *constant) Render(b *Block, s Setting, decoded []byte) bool {
	low, high := b.Field.Min, b.Field.Max
	if high-low > s.Step {
		values := b.sample()
		if !mostlyClose(values, s.Step) {
			return false
		}
		slices.Sort(values)
		outliers := int(outlierShare / 2 * float64(len(values)))
		low = values[outliers]
		high = values[len(values)-1-outliers]
		if high-low > s.Step {
			return false
		}
	}
	f.value = midpoint(low, high)
	storeConstant(decoded, b.Chunk.Type, f.value)
	b.findHoles().fill(decoded, b.Chunk.Type)
	return true
}

// mostlyClose reports whether nearly every value lies within a step of the next.
// That rules out the constant for almost any field, without a sort.
func mostlyClose(values []float64, step float64) bool {
	near := 0
	for i := 1; i < len(values); i++ {
		if math.Abs(values[i]-values[i-1]) <= step {
			near++
		}
	}
	return near > len(values)*7/8
}

// midpoint halves its arguments first, so that their sum cannot overflow.
func midpoint(a, b float64) float64 { return float64(a/2) + float64(b/2) }

func storeConstant(data []byte, t element.Type, value float64) {
	tile.Narrow(data, []float64{value}, t, tile.Identity)
	for done := t.Size(); done < len(data); done *= 2 {
		copy(data[done:], data[:done])
	}
}

func (f *constant) appendBase(dst []byte, _ *Block) []byte { return appendNumbers(dst, f.value) }

func (d *decoder) constant(a codecs.Array, r *wire.Reader) error {
	var value float64
	readNumbers(r, &value)
	storeConstant(a.Data, a.Type, value)
	return r.Err()
}
