package lossy

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/gridpress/gridpress/codecs"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/wire"
	"github.com/gridpress/gridpress/lossy/internal/tile"
)

// scaledGridFamily is the grid with any step and origin, which uses up a mean bound where the plain one cannot: near the
// last place of the values, where the steps that the type holds are far apart; and where a plateau, such as ice at 100%,
// would spend it all on one rounding. The exact coder gets how many steps each value is.
var scaledGridFamily = &family{
	name: "scaled-grid", widest: widestScaledGrid, snap: snapToPlateaus, render: renderScaledGrid, appendBase: appendScaledGrid,
	method: methodScaledGrid, byLevel: true,
}

const (
	// plateauShare is the one in so many points that a value must have to be a plateau.
	plateauShare = 32
	// leastApart is the fewest steps between two plateaus that leave a fine enough choice of steps.
	leastApart = 12
)

// plateaus returns the values that many points have, commonest first.
func (e *Encoder) plateaus() []float64 {
	values, counts := e.sample(), map[float64]int{}
	for _, value := range values {
		counts[value]++
	}
	maps.DeleteFunc(counts, func(_ float64, count int) bool { return count <= max(2, len(values)/plateauShare) })
	return slices.SortedFunc(maps.Keys(counts), func(a, b float64) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
}

func snapToPlateaus(e *Encoder, step float64) float64 {
	if common := e.plateaus(); len(common) > 1 {
		if apart := math.Abs(common[1] - common[0]); apart > leastApart*step && finite(apart/step) {
			return apart / math.Ceil(apart/step)
		}
	}
	return step
}

func widestScaledGrid(e *Encoder) float64 {
	if !e.chunk.Type.IsFloat() || len(e.limits.budgets) == 0 {
		return 0
	}
	return widestGrid(e)
}

func renderScaledGrid(e *Encoder, s setting) bool {
	e.findHoles()
	// Counting from the value nearest to zero keeps the counts within what the type holds.
	origin := append(e.plateaus(), max(e.field.Min, min(0, e.field.Max)))[0]
	e.counts, e.scaling = element.Resize(e.counts, len(e.y)), tile.Linear(s.step, origin)
	for at := range e.spans() {
		x := e.without(e.fills, at)
		for i, value := range x {
			if x[i] = (value - origin) / s.step; !finite(x[i]) {
				x[i] = math.NaN()
			}
		}
		tile.Round(x, x, 0, s.share(at.level))
		tile.Narrow(e.bytes(e.counts, at), x, e.chunk.Type, tile.Identity)
	}
	scale(e.y, e.counts, e.chunk.Type, e.scaling, &e.source.y)
	e.holes.fill(e.y, e.chunk.Type)
	return true
}

// scale stores in dst, which may be src, what m makes of its values.
func scale(dst, src []byte, t element.Type, m scaling, buffer *[tile.Size]float64) {
	for start := 0; start < len(src); start += tile.Size * t.Size() {
		values := buffer[:min(tile.Size, (len(src)-start)/t.Size())]
		tile.Widen(values, src[start:], t)
		tile.Narrow(dst[start:], values, t, m)
	}
}

func appendScaledGrid(e *Encoder, dst []byte) []byte {
	return codecs.Append(appendNumbers(dst, e.scaling.Scale, e.scaling.Offset), e.array(e.counts), e.options)
}

func (d *decoder) scaledGrid(a codecs.Array, r *wire.Reader) error {
	var step, origin float64
	if readNumbers(r, &step, &origin); r.Err() != nil {
		return r.Err()
	}
	if err := codecs.Decode(a, r.Rest()); err != nil {
		return err
	}
	scale(a.Data, a.Data, a.Type, tile.Linear(step, origin), &d.tile)
	return nil
}
