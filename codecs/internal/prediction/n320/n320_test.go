package n320

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/codecs/internal/prediction/mixing"
	"github.com/gridpress/gridpress/internal/wire"
)

func TestWeightsArePinned(t *testing.T) {
	const want = "239d2612d157c9ff1eb69bc4d0f9a6ba82ad9d8b6a75f415ff80a24ded8f7ae0"
	hash := sha256.New()
	for row := 1; row < targetRows-1; row++ {
		var data []byte
		for _, c := range cornersOn(row) {
			for i, n := range c.nodes {
				data = binary.LittleEndian.AppendUint16(data, uint16(n.row))
				data = binary.LittleEndian.AppendUint16(data, uint16(n.index))
				data = binary.LittleEndian.AppendUint32(data, uint32(c.weights[i]))
			}
		}
		hash.Write(data)
	}
	if got := fmt.Sprintf("%x", hash.Sum(nil)); got != want {
		t.Errorf("hash %s, want %s", got, want)
	}
}

func TestGridIsN320(t *testing.T) {
	points := 0
	for _, n := range pointsOn {
		points += n
	}
	latitude := func(j int) float64 { return math.Asin(globe().rows[j].Cos) * 180 / math.Pi }
	if points != 542080 || math.Abs(latitude(0)-89.784876907) > 1e-8 || math.Abs(latitude(319)-0.140515176) > 1e-6 {
		t.Errorf("%d points, from latitude %.9f to %.9f", points, latitude(0), latitude(319))
	}
}

// A mesh is laid out before its links are known, on the promise that this test checks.
func TestEveryPointIsInsideANearbyTriangle(t *testing.T) {
	for row := 1; row < targetRows-1; row++ {
		north, _ := between(row)
		for x, c := range cornersOn(row) {
			for i, n := range c.nodes {
				points := pointsOn[n.row]
				across, along := int(n.row)-north, wrap(int(n.index)-x*points/targetCols+1, points)
				if across < -1 || across > 2 || along > 3 || c.weights[i] < -1 || c.weights[i] > one+1 {
					t.Fatalf("row %d, column %d: %v", row, x, c)
				}
			}
		}
	}
}

// ramp is a triangle wave from 0 to period.
func ramp(x, period int) int { return max(x%(2*period)-period, period-x%(2*period)) }

type weather struct {
	window
	planes     int
	rain, land bool
}

// field interpolates rough hills on the source grid, each plane at a phase of its own.
func (w weather) field() *field.Field {
	r := rand.New(rand.NewPCG(1, 2))
	f := &field.Field{Planes: w.planes, Rows: w.rows, Cols: w.cols}
	f.Values = make([]int32, f.Len())
	if w.land {
		f.Holes = make([]byte, f.Len())
		for i := range f.Holes {
			if y, x := i/w.cols%w.rows, i%w.cols; ramp(y, 20)+ramp(x, 30) > 38 {
				f.Holes[i] = 1
			}
		}
	}
	m := newMesh(w.window, f.Holes)
	for p := range w.planes {
		var sources []int32
		for _, b := range m.bands {
			for i := range b.rows * b.cols {
				longitude := (b.left + 1 + i%b.cols) * targetCols / pointsOn[b.top]
				value := 30*ramp(b.top+i/b.cols, 40) + 30*ramp(longitude+p, 45) + r.IntN(200)
				if w.rain {
					value = max(value-1000, 0)
				}
				sources = append(sources, int32(value))
			}
		}
		offset := int64(one / 2)
		if !w.rain {
			offset += r.Int64N(one)
		}
		for _, l := range m.links {
			f.Values[p*w.rows*w.cols+int(l.point)] = int32((l.at(sources) + offset) >> weightBits)
		}
	}
	return f
}

var weathers = map[string]weather{
	"Europe":         {window: window{top: 128, left: 1400, rows: 40, cols: 60}, planes: 5},
	"south first":    {window: window{top: 520, left: 1260, southUp: true, rows: 60, cols: 50}, planes: 3},
	"tropical rain":  {window: window{top: 250, left: 480, rows: 70, cols: 64}, planes: 4, rain: true},
	"sea":            {window: window{top: 530, left: 77, rows: 50, cols: 90}, planes: 2, land: true},
	"round the pole": {window: window{top: 0, left: 720, rows: 40, cols: targetCols}, planes: 1},
}

func blank(f *field.Field) *field.Field {
	g := *f
	g.Values = slices.Repeat([]int32{-99}, f.Len())
	return &g
}

func checkDecode(t *testing.T, f *field.Field, stream []byte) {
	t.Helper()
	g := blank(f)
	if err := Decode(g, stream); err != nil {
		t.Fatal(err)
	}
	for i, want := range f.Values {
		if (f.Holes == nil || f.Holes[i] == 0) && g.Values[i] != want {
			t.Fatalf("value %d is %d, want %d", i, g.Values[i], want)
		}
	}
}

func TestInterpolationsAreFoundAndShrink(t *testing.T) {
	for name, w := range weathers {
		t.Run(name, func(t *testing.T) {
			f := w.field()
			stream, ok := Append(nil, f)
			if !ok {
				t.Fatal("not found")
			}
			checkDecode(t, f, stream)
			if plain := len(mixing.Append(nil, f)); len(stream) > plain*95/100 {
				t.Errorf("%d bytes, against %d without the source grid", len(stream), plain)
			}
		})
	}
}

// Run this on arm64 too: the encoder's search and solver must round alike there.
func TestBytesArePinned(t *testing.T) {
	const want = "b59dfe88fc3026b4698126fe8f0cf17ddead9840baae016e87e1386b911e5e49"
	var streams []byte
	for _, name := range []string{"Europe", "tropical rain", "sea"} {
		streams, _ = Append(streams, weathers[name].field())
	}
	if got := fmt.Sprintf("%x", sha256.Sum256(streams)); got != want {
		t.Errorf("hash %s, want %s", got, want)
	}
}

func TestOtherFieldsAreRejected(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for name, change := range map[string]func(f *field.Field, i int){
		"noise":        func(f *field.Field, i int) { f.Values[i] += r.Int32N(40) },
		"constant":     func(f *field.Field, i int) { f.Values[i] = 5 },
		"too smooth":   func(f *field.Field, i int) { f.Values[i] /= 100 },
		"too wide":     func(f *field.Field, i int) { f.Values[i] <<= 16 },
		"all holes":    func(f *field.Field, i int) { f.Holes[i] = 1 },
		"moving holes": func(f *field.Field, i int) { f.Holes[0] = 1 - f.Holes[f.Len()/2] },
	} {
		f := weathers["sea"].field()
		for i := range f.Values {
			change(f, i)
		}
		if stream, ok := Append([]byte{42}, f); ok || len(stream) != 1 {
			t.Errorf("%s: accepted", name)
		}
	}
}

// The window is only a guess from a strip, so any values must survive any window.
func TestAnyValuesSurviveAnyWindow(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for trial := range 24 {
		w := window{left: r.IntN(targetCols), southUp: trial%2 == 0}
		w.rows, w.cols = leastSide+r.IntN(20), leastSide+r.IntN(50)
		w.top = []int{0, targetRows - w.rows, r.IntN(targetRows - w.rows)}[trial%3]
		if w.southUp {
			w.top += w.rows - 1
		}
		f := weather{window: w, planes: 1 + leastValues/w.rows/w.cols, land: trial%4 < 2}.field()
		for i := range f.Values {
			f.Values[i] = []int32{r.Int32N(maxValue), r.Int32N(2) * (maxValue - 1), 0, 9, f.Values[i]}[trial%5]
		}
		checkDecode(t, f, appendAt(nil, f, w))
	}
}

func TestWindowOffTheGlobeIsRefused(t *testing.T) {
	f := weathers["Europe"].field()
	stream, _ := Append(nil, f)
	copy(stream, wire.AppendCount(nil, 2*(targetRows-f.Rows+1)))
	if err := Decode(f, stream); !errors.Is(err, wire.ErrDamaged) {
		t.Errorf("got %v", err)
	}
}

func FuzzDecode(f *testing.F) {
	fields := []*field.Field{weathers["south first"].field(), weathers["sea"].field()}
	for i, g := range fields {
		stream, _ := Append(nil, g)
		f.Add(uint8(i), stream)
		f.Add(uint8(i), []byte{200, 1, 0, 3, 1, 2, 3, 9, 0})
	}
	f.Fuzz(func(t *testing.T, which uint8, stream []byte) {
		g := blank(fields[which%2])
		if Decode(g, stream) != nil {
			return
		}
		for i, value := range g.Values {
			if value < 0 && (g.Holes == nil || g.Holes[i] == 0) {
				t.Fatalf("value %d is %d", i, value)
			}
		}
	})
}
