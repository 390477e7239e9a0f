package predict

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridpress/gridpress/codecs/internal/entropy/rans"
	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/simd"
	"github.com/gridpress/gridpress/internal/wire"
)

func randomField(random *rand.Rand) *field.Field {
	f := &field.Field{
		Planes: 1 + random.IntN(7+13*random.IntN(2)),
		Rows:   1 + random.IntN(1<<random.IntN(8)),
		Cols:   1 + random.IntN(1<<random.IntN(10)),
	}
	if random.IntN(8) == 0 {
		// Long rows reach the field without a copy.
		f.Rows = 1 + f.Rows/4
		f.Cols += 500
	}
	if f.Planes > 7 {
		f.Rows = 1 + f.Rows/4
	}
	if f.Planes > 3 && random.IntN(2) == 0 {
		f.Lag = max(3, f.Planes/2)
	}
	noise := 1 << random.IntN(ValueBits)
	for i := range f.Len() {
		wave := 3000 * math.Sin(float64(i%f.Cols)/9+float64(i/f.Cols%f.Rows)/14)
		f.Values = append(f.Values, int32(int(wave)+4000+random.IntN(noise)))
	}
	if random.IntN(2) == 0 {
		for range f.Planes {
			f.Steps = append(f.Steps, float32(int(1)<<random.IntN(12)))
		}
	}
	if random.IntN(2) == 0 {
		f.Holes = make([]byte, f.Len())
		for range f.Len() / 30 {
			start := random.IntN(f.Len())
			ints.Fill(f.Holes[start:min(start+random.IntN(12), f.Len())], byte(1+random.IntN(255)))
		}
		// One long stretch gives bands that have only holes.
		start := random.IntN(f.Len())
		ints.Fill(f.Holes[start:][:random.IntN(f.Len()-start)], 1)
		ints.FillHoles(ints.Unsigned(f.Values), f.Holes, f.Cols)
	}
	return f
}

func TestEveryInstructionSetGivesTheSameBytesAndValues(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	encoder := new(Encoder)
	decoder := new(Decoder)
	ransEncoder := new(rans.Encoder)
	ransDecoder := new(rans.Decoder)
	for range 300 {
		f := randomField(random)
		hints := Hints{Typical: 9, ByPlane: f.Rows%2 == 0, Stacked: random.IntN(2) == 0}
		if hints.Stacked && f.Holes != nil {
			FillStackedHoles(f)
		}
		var portable []byte
		simd.Each(func() {
			coded := encoder.Append(nil, f, ransEncoder, hints)
			if portable == nil {
				portable = coded
			}
			if !bytes.Equal(coded, portable) {
				t.Fatalf("%d x %d x %d: set %d gives other bytes", f.Planes, f.Rows, f.Cols, simd.Active)
			}
			decoded, r := *f, wire.NewReader(coded)
			var values []int32
			decoded.Values = nil
			decoded.Use = func(piece []int32, start int) {
				if start != len(values) || start%field.PieceUnit != 0 {
					t.Fatalf("a piece starts at %d, after %d values", start, len(values))
				}
				values = append(values, piece...)
				clear(piece) // A field may overwrite them.
			}
			if err := decoder.Decode(&decoded, &r, ransDecoder, hints.Stacked); err != nil {
				t.Fatalf("%d x %d x %d: set %d: %v", f.Planes, f.Rows, f.Cols, simd.Active, err)
			}
			if !slices.Equal(values, f.Values) {
				t.Fatalf("%d x %d x %d: set %d gives other values", f.Planes, f.Rows, f.Cols, simd.Active)
			}
		})
	}
}

func TestPlanesThatSayNothingOfEachOtherHaveNoLags(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, related := range []bool{false, true} {
		f := &field.Field{Planes: 3, Rows: 120, Cols: 130}
		size := f.Rows * f.Cols
		for i := range f.Len() {
			value := random.Int32N(1000)
			if related && i >= size {
				value = f.Values[i-size] + value%4
			}
			f.Values = append(f.Values, value)
		}
		r := wire.NewReader(new(Encoder).Append(nil, f, new(rans.Encoder), Hints{Typical: 500}))
		hasLag := r.Count(1) == 1
		if hasLag != related {
			t.Errorf("planes that are related: %v; the stream has a lag: %v", related, hasLag)
		}
	}
}
