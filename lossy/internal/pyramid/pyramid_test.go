package pyramid

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/guardpage"
	"github.com/gridpress/gridpress/internal/simd"
)

// field is smooth, with noise that grows along each row until it needs escapes, and perhaps holes.
func field(shape Shape, noise float64, holed bool) (values []float32, holes []uint64) {
	random := rand.New(rand.NewPCG(uint64(shape.len()), 0))
	values = make([]float32, shape.len())
	if holed {
		holes = make([]uint64, (len(values)+63)/64)
	}
	for i := range values {
		row, col := float64(i/shape.Cols), float64(i%shape.Cols)
		smooth := 40 * math.Sin(row/9) * math.Cos(col/30)
		values[i] = float32(smooth + noise*random.NormFloat64()*math.Pow(col/float64(shape.Cols), 8))
		if holed && math.Sin(row/5+col/7) > 0.6 {
			values[i] = float32(math.NaN())
			holes[i/64] |= 1 << (i % 64)
		}
	}
	return values, holes
}

func into(dst []float32) Rows { return func(first int, values []float32) { copy(dst[first:], values) } }

func from(src []float32) Rows { return func(first int, values []float32) { copy(values, src[first:]) } }

// fence moves a buffer to just before a guard page. It has no more room than its largest use asked for.
func fence[T element.Number](t *testing.T, buffers ...*[]T) {
	for _, buffer := range buffers {
		*buffer = guardpage.AtEnd(t, (*buffer)[:cap(*buffer)])
	}
}

func (r *reconstructor) fence(t *testing.T) {
	s := &r.strip
	fence(t, &r.values[0].data, &r.values[1].data, &r.sizes[0].data, &r.sizes[1].data, &r.odd, &r.merged)
	fence(t, &s.residuals, &s.activity, &s.misses, &s.sizes)
}

func (e *Encoder) fence(t *testing.T) {
	e.reconstructor.fence(t)
	fence(t, &e.evens[0], &e.evens[1], &e.targets, &e.fitter.target, &e.fitter.importance)
	fence(t, &e.tokens.values, &e.tokens.runs)
	fence(t, &e.coder.words)
	for i := range e.bands {
		fence(t, &e.bands[i])
	}
	for i := range e.fitter.features {
		fence(t, &e.fitter.features[i])
	}
}

func TestEveryShapeComesBackWithinToleranceOnEveryInstructionSet(t *testing.T) {
	sizes := []Shape{
		{1, 1, 2}, {1, 1, 5001}, {1, 700, 2}, {300, 2, 2}, {2, 9, 17},
		{1, 19, 20}, {3, 37, 45}, {40, 5, 21}, {1, 130, 257}, {2, 96, 1030},
	}
	for i, shape := range slices.Concat(sizes, sizes) {
		x, holes := field(shape, []float64{0, 3, 3000}[i%3], i%4 > 1)
		goal, want, got := Goal(i/len(sizes)), make([]float32, len(x)), make([]float32, len(x))
		var e Encoder
		var d Decoder
		var first []byte
		simd.Each(func() {
			e.Quantize(shape, holes, goal, from(x), into(want))
			coded := e.Append(nil)
			if first == nil {
				first = coded
			}
			if !bytes.Equal(coded, first) {
				t.Fatalf("%v: instruction set %d gives other bytes", shape, simd.Active)
			}
			err := d.Decode(shape, holes, guardpage.AtEnd(t, coded), into(got))
			if err != nil || !slices.Equal(got, want) {
				t.Fatalf("%v: instruction set %d gives other values (error: %v)", shape, simd.Active, err)
			}
			// The portable kernels ran first, and the assembly now has just the room that they asked for.
			e.fence(t)
			d.fence(t)
			fence(t, &d.coder.words)
		})
		for j := range x {
			if goal == Largest && abs(got[j]-x[j]) > 1.001 {
				t.Fatalf("%v: %v became %v", shape, x[j], got[j])
			}
		}
		damaged := slices.Clone(first)
		for j := len(damaged) * 7 / 8; j < len(damaged); j++ {
			damaged[j] = 0
		}
		simd.Each(func() { _ = d.Decode(shape, holes, damaged[:len(damaged)*15/16], into(got)) })
	}
}

func TestEveryTableFillsItsSlots(t *testing.T) {
	for table := range tableCount {
		counts, total := frequencies(table), uint32(0)
		for size, count := range counts {
			total += count
			if size != 0 && size != escape { // Other magnitudes have two signs.
				total += count
			}
		}
		if total != slots || counts[0] == 0 || counts[0] >= slots || counts[1] == 0 || counts[escape] == 0 {
			t.Errorf("table %d: %v", table, counts)
		}
	}
	got := cost(slots/8) / costUnit
	if got != 3 {
		t.Errorf("an eighth costs %d bits", got)
	}
}
