package gridpress

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/synthetic"
)

func TestUnusualArraysGetTheirMethods(t *testing.T) {
	expected := map[string]struct {
		method string
		bits   float64 // a value, at most
	}{
		"coordinates":        {"extrapolated", 9},
		"single-coordinates": {"extrapolated", 7},
		"times":              {"extrapolated", 4},
		"sorted":             {"extrapolated", 22},
		"corners":            {"copies", 10},
		"mirrored":           {"copies", 29},
		"classes":            {"runs", 0.1},
		"speckle":            {"integers", 9.8},
		"stations":           {"lattice", 4.7},
		"nested":             {"integers", 3.1},
		"rings":              {"integers", 3.7},
		"octahedral":         {"integers", 2.7},
		"flattened":          {"lattice", 4},
	}
	for _, array := range synthetic.Unusual() {
		layout := Layout{Type: array.Type, Shape: array.Shape}
		blob := roundTrip(t, array.Data, layout, Options{})
		info, _ := Inspect(blob)
		bits := 8 * float64(len(blob)) / float64(layout.Len())
		want := expected[array.Name]
		if info.Blocks[0].Method != want.method || bits > want.bits {
			t.Errorf("%s takes %.2f bits a value by %+v", array.Name, bits, info.Blocks[0].Description)
		}
		roundTrip(t, array.Data, layout, Options{Level: Fast})
		atMax := roundTrip(t, array.Data, layout, Options{Level: Max})
		if len(atMax) > len(blob) {
			t.Errorf("%s takes %d bytes at level max, and %d by default", array.Name, len(atMax), len(blob))
		}
	}
}

func TestFlattenedVariablesAreAsSmallAsTheirMaps(t *testing.T) {
	const variables, rows, cols = 4, 90, 180
	array := synthetic.Flattened(variables, rows, cols)
	for _, level := range []Level{Fast, Default} {
		flattened := len(roundTrip(t, array.Data, Layout{Type: Float32, Shape: array.Shape}, Options{Level: level}))
		maps := 0
		for variable := range variables {
			data := array.Data[variable*rows*cols*4:][:rows*cols*4]
			maps += len(roundTrip(t, data, Layout{Type: Float32, Shape: []int{rows, cols}}, Options{Level: level}))
		}
		if flattened > maps*11/10 {
			t.Errorf("at level %v the chunk takes %d bytes, and its maps %d", level, flattened, maps)
		}
	}
}

func TestRoundedLongitudesOfAReducedGridTakeTheirLattice(t *testing.T) {
	const rows, stepsPerDegree = 640, 8192
	var longitudes []float32
	for row := range rows {
		points := 20 + 4*min(row, rows-1-row)
		for point := range points {
			longitude := 360 * float64(point) / float64(points)
			longitudes = append(longitudes, float32(math.Round(longitude*stepsPerDegree)/stepsPerDegree))
		}
	}
	blob, err := Encode(longitudes, []int{len(longitudes)}, Options{})
	if bits := 8 * float64(len(blob)) / float64(len(longitudes)); err != nil || bits > 1.6 {
		t.Errorf("they take %.2f bits a value (error: %v)", bits, err)
	}
}

func TestEmptyLevelsDoNotHideTheStepBefore(t *testing.T) {
	const steps, levels, emptyLevels, rows, cols = 12, 10, 2, 20, 30
	random := rand.New(rand.NewPCG(5, 6))
	state := make([]int16, levels*rows*cols)
	for i := range state {
		state[i] = int16(random.IntN(4000))
	}
	var full, padded []int16
	for range steps {
		for i := range state {
			state[i] += int16(random.IntN(9))
		}
		full = append(full, state...)
		padded = append(padded, state...)
		padded = append(padded, make([]int16, emptyLevels*rows*cols)...)
	}
	size := func(values []int16, levels int) int {
		layout := Layout{Type: Int16, Shape: []int{steps, levels, rows, cols}}
		roundTrip(t, element.AsBytes(values), layout, Options{Level: Max})
		return len(roundTrip(t, element.AsBytes(values), layout, Options{}))
	}
	without := size(full, levels)
	with := size(padded, levels+emptyLevels)
	if with > without*13/10 {
		t.Errorf("the array takes %d bytes with empty levels, and %d without", with, without)
	}
}
