package codecs

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gridpress/gridpress/codecs/internal/sphere"
	"github.com/gridpress/gridpress/internal/element"
)

// smoothOn returns layers of a field that is smooth on a grid's layout, with a few holes.
func smoothOn(g *sphere.Grid, layers int) []float32 {
	random := rand.New(rand.NewPCG(1, 1))
	values := make([]float32, layers*g.Points)
	for cell := range layers * g.Cells() {
		layer, line, col := cell/g.Cells(), cell%g.Cells()/g.Cols, cell%g.Cols
		point := g.Point(line/g.Rows, line%g.Rows, col)
		if point == sphere.Padding {
			continue
		}
		waves := math.Sin(float64(col)/11+float64(layer)/9) * math.Cos(float64(line)/13)
		values[layer*g.Points+point] = float32(math.Round(500*waves+random.Float64()))/8 + 280
		if point%997 == 0 {
			values[layer*g.Points+point] = float32(math.NaN())
		}
	}
	return values
}

func TestEachGlobalGridIsFoundFromItsValues(t *testing.T) {
	for _, points := range []int{12 * 32 * 32, 4 * 64 * 73, 88838} {
		for _, g := range sphere.Candidates(nil, points, nil) {
			for layers := 1; layers <= 2; layers++ {
				a := Array{element.Float32, []int{layers, 1, points}, element.AsBytes(smoothOn(&g, layers))}
				payload := Append(nil, a, Options{})
				if !bytes.HasPrefix(payload, g.Append([]byte{byUnfolding})) {
					t.Errorf("%d layers of kind %d: the payload starts with %v", layers, g.Kind, payload[:2])
				}
				back := Array{a.Type, a.Shape, make([]byte, len(a.Data))}
				if err := Decode(back, payload); err != nil || !bytes.Equal(back.Data, a.Data) {
					t.Errorf("%d layers of kind %d: other values, error %v", layers, g.Kind, err)
				}
				if described, err := Describe(a.Type, a.Shape, payload); described.Method != "lattice" {
					t.Errorf("%d layers of kind %d: %+v, error %v", layers, g.Kind, described, err)
				}
			}
		}
	}
}

func TestKnownRowsAreUsedOnlyWhereTheyFit(t *testing.T) {
	var lengths []int
	for row := range 70 {
		lengths = append(lengths, 50+row/2)
	}
	const points = 4690
	rows := NewRows(append(lengths, 0))
	g := sphere.Candidates(nil, points, rows)[0]
	values := smoothOn(&g, 2)
	for _, shape := range [][]int{{points}, {2, points}, {points - 1}, {2 * points}} {
		size := 1
		for _, length := range shape {
			size *= length
		}
		a := Array{element.Float32, shape, element.AsBytes(values[:size])}
		payload := Append(nil, a, Options{Rows: rows})
		fits := shape[len(shape)-1] == points
		if isUnfolded(payload) != fits || fits && len(payload) >= len(Append(nil, a, Options{})) {
			t.Errorf("%v: %d bytes that start with %v", shape, len(payload), payload[:2])
		}
		back := Array{a.Type, a.Shape, make([]byte, len(a.Data))}
		if err := Decode(back, payload); err != nil || !bytes.Equal(back.Data, a.Data) {
			t.Errorf("%v: other values, error %v", shape, err)
		}
	}
}

func TestOtherArraysOfThoseLengthsAreNotUnfolded(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	walk := 0.0
	for name, value := range map[string]func(i float64) float64{
		"noise":   func(float64) float64 { return 100 * random.Float64() },
		"ramp":    func(i float64) float64 { return i * (300 + i/100) },
		"showers": func(i float64) float64 { return max(0, 900*math.Sin(i/300)*math.Cos(i/1700)-500) },
		"series":  func(i float64) float64 { return 900 * math.Sin(i/7) * math.Cos(i/101) },
		"rows":    func(i float64) float64 { return 900 * math.Sin(math.Mod(i, 96)/9) * math.Cos(math.Floor(i/96)/7) },
		"walk": func(float64) float64 {
			walk += 20 * random.NormFloat64()
			return walk
		},
	} {
		values := make([]int32, 12*32*32)
		for i := range values {
			values[i] = int32(value(float64(i)))
		}
		if isUnfolded(Append(nil, Array{element.Int32, []int{len(values)}, element.AsBytes(values)}, Options{})) {
			t.Errorf("%s is unfolded", name)
		}
	}
}
