package families

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/gridpress/gridpress/codecs"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/wire"
	"github.com/gridpress/gridpress/lossy/internal/finite"
	"github.com/gridpress/gridpress/lossy/internal/tile"
)

// scaledGrid is a grid with any step and origin. The exact coder stores how many steps each value is from the origin.
//
// It uses up a mean bound in two cases where the plain grid cannot. Near the ULP of the values, the steps that their
// type holds are far apart. And a plateau, such as ice at 100%, would spend the whole bound on one rounding.
type scaledGrid struct {
	counts  []byte
	scaling tile.Map
}

const (
	// A value is common where more than one sampled point in commonShare has it.
	commonShare = 32
	// leastStepsApart is the fewest steps between two common values that leave a fine enough choice of steps.
	leastStepsApart = 12
)

func (*scaledGrid) Traits() Traits {
	return Traits{Name: "scaled-grid", Method: methodScaledGrid, StepByLevel: true}
}

// CommonValues returns the values that many of the block's points have, commonest first.
func (b *Block) CommonValues() []float64 {
	values := b.sample()
	counts := map[float64]int{}
	for _, value := range values {
		counts[value]++
	}
	maps.DeleteFunc(counts, func(_ float64, count int) bool { return count <= max(2, len(values)/commonShare) })
	return slices.SortedFunc(maps.Keys(counts), func(x, y float64) int {
		return cmp.Or(counts[y]-counts[x], cmp.Compare(x, y))
	})
}

// snap fits a whole number of steps between the two commonest values, so that both are on the grid.
func (*scaledGrid) snap(b *Block, step float64) float64 {
	common := b.CommonValues()
	if len(common) < 2 {
		return step
	}
	apart := math.Abs(common[1] - common[0])
	if apart > leastStepsApart*step && finite.Is(apart/step) {
		return apart / math.Ceil(apart/step)
	}
	return step
}

func (*scaledGrid) Widest(b *Block) float64 {
	if !b.isFloat() || len(b.Limits.Budgets) == 0 {
		return 0
	}
	return grid{}.Widest(b)
}

func (f *scaledGrid) Render(b *Block, s Setting, decoded []byte) bool {
	// Counting from the value nearest to zero keeps the counts within what the type holds.
	origin := max(b.Field.Min, min(0, b.Field.Max))
	if common := b.CommonValues(); len(common) > 0 {
		origin = common[0]
	}
	f.scaling = tile.Linear(s.Step, origin)
	f.counts = element.Resize(f.counts, len(decoded))
	for at := range b.Spans() {
		x := b.Original(at)
		for i, value := range x {
			x[i] = (value - origin) / s.Step
			if !finite.Is(x[i]) {
				x[i] = math.NaN()
			}
		}
		tile.Round(x, x, 0, s.share(at.Level))
		tile.Narrow(b.Bytes(f.counts, at), x, b.Chunk.Type, tile.Identity)
	}
	mapValues(decoded, f.counts, b.Chunk.Type, f.scaling, &b.scratch)
	b.findHoles().fill(decoded, b.Chunk.Type)
	return true
}

// mapValues stores in dst what m makes of the values of src. The two may be the same.
func mapValues(dst, src []byte, t element.Type, m tile.Map, buffer *[tile.Size]float64) {
	for start := 0; start < len(src); start += tile.Size * t.Size() {
		values := buffer[:min(tile.Size, (len(src)-start)/t.Size())]
		tile.Widen(values, src[start:], t)
		tile.Narrow(dst[start:], values, t, m)
	}
}

func (f *scaledGrid) appendBase(dst []byte, b *Block) []byte {
	dst = appendNumbers(dst, f.scaling.Scale, f.scaling.Offset)
	return codecs.Append(dst, b.Array(f.counts), b.Options)
}

func (d *decoder) scaledGrid(a codecs.Array, r *wire.Reader) error {
	var step, origin float64
	readNumbers(r, &step, &origin)
	if r.Err() != nil {
		return r.Err()
	}
	if err := codecs.Decode(a, r.Rest()); err != nil {
		return err
	}
	mapValues(a.Data, a.Data, a.Type, tile.Linear(step, origin), &d.scratch)
	return nil
}
