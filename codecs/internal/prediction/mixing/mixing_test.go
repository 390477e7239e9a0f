package mixing

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/internal/wire"
)

// A pattern gives the value at a point. It uses integers alone, so it is the same on every platform.
type pattern func(r *rand.Rand, plane, row, col int) int

// wave is a smooth curve of that period, between -period^2/16 and period^2/16.
func wave(x, period int) int {
	x %= period
	if x < period/2 {
		return x * (period/2 - x)
	}
	return (x - period/2) * (x - period)
}

func hills(plane, row, col int) int {
	return 20000 + wave(col+3*plane, 200)*wave(row+7, 160)/256 + wave(2*row+col+plane, 90)
}

var patterns = map[string]pattern{
	"smooth":   func(r *rand.Rand, p, y, x int) int { return hills(p, y, x) + r.IntN(4) },
	"terraces": func(_ *rand.Rand, p, y, x int) int { return hills(p, y, x) / 2000 },
	"rain":     func(r *rand.Rand, p, y, x int) int { return max(hills(p, y, x)-22000+r.IntN(300), 0) },
	"capped":   func(r *rand.Rand, p, y, x int) int { return min(hills(p, y, x)<<12+r.IntN(1<<16), 21000<<12) },
	"precise":  func(r *rand.Rand, p, y, x int) int { return hills(p, y, x)<<15 + r.IntN(1<<20) },
	"noise":    func(r *rand.Rand, _, _, _ int) int { return int(r.Int32()) },
	"extremes": func(r *rand.Rand, _, _, _ int) int { return r.IntN(2) * math.MaxInt32 },
	"spikes": func(r *rand.Rand, _, _, _ int) int {
		if r.IntN(200) == 0 {
			return int(r.Int32())
		}
		return 1 << 30
	},
	"constant": func(*rand.Rand, int, int, int) int { return 7 },
}

// shapes are planes, rows, cols and lag. Between them they take every transposition and fold of a sweep.
var shapes = [][4]int{
	{1, 1, 1}, {1, 1, 9}, {1, 1, 3001}, {1, 700, 1}, {1, 300, 3}, {2, 400, 2}, {3, 1, 500}, {2, 3, 260}, {1, 40, 130},
	{200, 2, 3}, {5, 2, 40}, {9, 17, 9}, {6, 21, 50}, {12, 10, 33, 4}, {3, 8, 8, 5}, {1, 30, 200}, {0, 4, 4},
}

func newField(values pattern, shape [4]int, holes bool) *field.Field {
	r := rand.New(rand.NewPCG(1, 2))
	f := &field.Field{Planes: shape[0], Rows: shape[1], Cols: shape[2], Lag: shape[3]}
	for i := range f.Len() {
		plane, row, col := i/f.Cols/f.Rows, i/f.Cols%f.Rows, i%f.Cols
		f.Values = append(f.Values, int32(values(r, plane, row, col)))
		if holes {
			f.Holes = append(f.Holes, 0)
			if hills(0, 5*row, 3*col) > 23000 || r.IntN(30) == 0 {
				f.Holes[i], f.Values[i] = 1, -int32(i)
			}
		}
	}
	if holes {
		steps := []float32{1, 0.5, 2, 0, float32(math.NaN()), float32(math.Inf(1)), -1, 1e-40}
		f.Steps = slices.Repeat(steps, f.Planes)[:f.Planes]
	}
	return f
}

// blank returns what a decoder is given of f.
func blank(f *field.Field) *field.Field {
	g := *f
	g.Values = slices.Repeat([]int32{-99}, f.Len())
	return &g
}

func roundTrip(t *testing.T, f *field.Field) []byte {
	t.Helper()
	given := slices.Clone(f.Values)
	stream, g := Append([]byte{42}, f), blank(f)
	if stream[0] != 42 || !slices.Equal(given, f.Values) {
		t.Fatal("Append changed its input")
	}
	if err := Decode(g, stream[1:]); err != nil {
		t.Fatal(err)
	}
	for i, want := range f.Values {
		if (f.Holes == nil || f.Holes[i] == 0) && g.Values[i] != want {
			t.Fatalf("%dx%dx%d: value %d is %d, want %d", f.Planes, f.Rows, f.Cols, i, g.Values[i], want)
		}
	}
	return stream[1:]
}

func TestRoundTrip(t *testing.T) {
	for name, values := range patterns {
		t.Run(name, func(t *testing.T) {
			for _, shape := range shapes {
				roundTrip(t, newField(values, shape, false))
				roundTrip(t, newField(values, shape, true))
			}
		})
	}
}

func TestTruncatedOrLengthenedStreamIsRefused(t *testing.T) {
	f := newField(patterns["smooth"], [4]int{1, 12, 40}, false)
	stream := Append(nil, f)
	for n := range len(stream) + 2 {
		err := Decode(blank(f), append(slices.Clone(stream), 0)[:n])
		if n != len(stream) && !errors.Is(err, wire.ErrDamaged) {
			t.Fatalf("%d of %d bytes: got %v", n, len(stream), err)
		}
	}
}

func TestLongRowsAreFolded(t *testing.T) {
	roundTrip(t, newField(patterns["smooth"], [4]int{2, longestRow + 1, 4}, true))
}

// The noise takes 2 bits a value and its prediction a little more; a model that fails to learn takes twice that.
func TestSizes(t *testing.T) {
	for _, c := range []struct {
		pattern string
		shape   [4]int
		bits    float64
	}{
		{"smooth", [4]int{1, 200, 300}, 3.3},
		{"smooth", [4]int{24, 40, 60, 4}, 3.3},
		{"terraces", [4]int{1, 200, 300}, 0.3},
		{"precise", [4]int{1, 200, 300}, 20.8},
		{"noise", [4]int{1, 200, 300}, 31.9},
		{"extremes", [4]int{1, 200, 300}, 3.3},
		{"spikes", [4]int{1, 200, 300}, 0.6},
		{"constant", [4]int{1, 200, 300}, 0.001},
	} {
		f := newField(patterns[c.pattern], c.shape, false)
		if bits := float64(8*len(roundTrip(t, f))) / float64(f.Len()); bits > c.bits {
			t.Errorf("%s %v: %.3f bits a value, want at most %v", c.pattern, c.shape, bits, c.bits)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for i, shape := range shapes {
		for _, name := range []string{"rain", "precise", "spikes"} {
			f.Add(uint8(i), Append(nil, newField(patterns[name], shape, i%2 == 0)))
		}
	}
	f.Fuzz(func(t *testing.T, shape uint8, stream []byte) {
		i := int(shape) % len(shapes)
		g := newField(patterns["constant"], shapes[i], i%2 == 0)
		if Decode(g, stream) != nil {
			return
		}
		for k, value := range g.Values {
			if value < 0 && (g.Holes == nil || g.Holes[k] == 0) {
				t.Fatalf("value %d is %d", k, value)
			}
		}
	})
}

func FuzzRoundTrip(f *testing.F) {
	f.Add(uint8(1), uint8(3), uint8(0), slices.Repeat([]byte("0123456789abc"), 60))
	f.Fuzz(func(t *testing.T, planes, rows, shift uint8, data []byte) {
		g := &field.Field{Planes: 1 + int(planes%8), Rows: 1 + int(rows%40), Lag: int(planes >> 5)}
		g.Cols = len(data) / g.Planes / g.Rows
		for _, b := range data[:g.Len()] {
			g.Values = append(g.Values, int32(int8(b))<<(shift%25)&math.MaxInt32)
			g.Holes = append(g.Holes, b/255)
		}
		roundTrip(t, g)
	})
}
