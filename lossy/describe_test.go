package lossy

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gridpress/gridpress/codecs"
	"github.com/gridpress/gridpress/internal/element"
)

func parsed(t *testing.T, text string) Requirement {
	r, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// TestPackedVariablesHoldAsReadersUnpackThem judges in physical units, unpacked in float32.
func TestPackedVariablesHoldAsReadersUnpackThem(t *testing.T) {
	const fill = -32767
	stored := make([]int16, 60*60)
	for i := range stored {
		stored[i] = int16(16000*wave(0, i/60, i%60)) + int16(i*i%7)
		if i%60 < 9 {
			stored[i] = fill
		}
	}
	for _, packing := range [][2]float32{{0.001, 280}, {-0.001, 280}, {0.01, 0}, {0.002, 10}} {
		unpacked := func(data []byte) []byte {
			var values []float32
			for _, k := range element.View[int16](data) {
				values = append(values, float32(float32(k)*packing[0])+packing[1])
				if k == fill {
					values[len(values)-1] = float32(math.NaN())
				}
			}
			return element.AsBytes(values)
		}
		d := Description{
			Name:  "t",
			Type:  element.Int16,
			Dims:  []string{"y", "x"},
			Shape: []int{60, 60},
			Numbers: map[string][]float64{
				"scale_factor": {float64(packing[0])}, "add_offset": {float64(packing[1])}, "_FillValue": {fill},
			},
		}
		for _, require := range []string{
			"abs=0.1", "rel=0.5%", "mean-abs=0.1", "mean-rel=0.2%", "range-rel=0.1%",
			"abs=0.5,min=270.0005,max=290.0005", "gradient=0.1@1",
		} {
			v, err := Describe(d, nil, parsed(t, strings.Replace(require, "@1", "@x", 1)))
			if err != nil {
				t.Fatal(err)
			}
			c := Chunk{Type: d.Type, Shape: d.Shape, Data: element.AsBytes(stored)}
			_, decoded, plan := encode(t, v, c, "", codecs.Default)
			physical := report(
				t,
				variable(t, require, d.Shape),
				Chunk{Type: element.Float32, Shape: d.Shape, Data: unpacked(c.Data)},
				unpacked(decoded),
			)
			own := report(t, v, c, decoded)
			if !physical.OK || plan == "exact" || math.Abs(own.MeanError/physical.MeanError-1) > 1e-3 {
				t.Errorf("%s packed as %v, by %s: %+v, reported as %+v", require, packing, plan, physical, own)
			}
		}
	}
}

func TestValuesKeepTheirSideOfTheValidRange(t *testing.T) {
	c := floatChunk([]int{50, 50}, func(_, row, col int) float64 { return 50 + 40*wave(0, row, col) })
	d := Description{Type: c.Type, Shape: c.Shape, Numbers: map[string][]float64{"valid_range": {10.1, 99.9}}}
	v, err := Describe(d, nil, parsed(t, "abs=1.3"))
	if err != nil {
		t.Fatal(err)
	}
	_, decoded, _ := encode(t, v, c, "", codecs.Default)
	x := numbers(c.Type, c.Data)
	for i, y := range numbers(c.Type, decoded) {
		if (10.1 <= y && y <= 99.9) != (10.1 <= x[i] && x[i] <= 99.9) {
			t.Fatalf("%v became %v", x[i], y)
		}
	}
}

func TestSignedIntegersMayStandForUnsignedOnes(t *testing.T) {
	const unsignedTransform = 129 + 64
	stored := make([]uint16, 60*60)
	for i := range stored {
		stored[i] = uint16(32768 + 9000*wave(0, i/60, i%60))
	}
	stored[7] = math.MaxUint16
	d := Description{
		Type:    element.Int16,
		Shape:   []int{60, 60},
		Text:    map[string]string{"_Unsigned": "true"},
		Numbers: map[string][]float64{"_FillValue": {-1}},
	}
	v, err := Describe(d, nil, parsed(t, "abs=100"))
	if err != nil {
		t.Fatal(err)
	}
	c := Chunk{Type: d.Type, Shape: d.Shape, Data: element.AsBytes(stored)}
	payload, decoded, _ := encode(t, v, c, "", codecs.Default)
	c.Type = element.Uint16
	if payload[0] != unsignedTransform || !referenceHolds(variable(t, "abs=100,missing=65535", d.Shape), c, decoded) {
		t.Errorf("method %d breaks the bound on the unsigned values, or is not the transform", payload[0])
	}
}

func dataset() []Description {
	field := func(name string, t element.Type, text ...string) Description {
		d := Description{
			Name:  name,
			Type:  t,
			Dims:  []string{"time", "p", "cell"},
			Shape: []int{2, 3, 4},
			Text:  map[string]string{},
		}
		for pair := range slices.Chunk(text, 2) {
			d.Text[pair[0]] = pair[1]
		}
		return d
	}
	packed := field("packed", element.Int16)
	packed.Numbers = map[string][]float64{"scale_factor": {0.5}}
	return []Description{
		{
			Name:  "p",
			Type:  element.Float32,
			Dims:  []string{"p"},
			Shape: []int{3},
			Text:  map[string]string{"units": "hPa", "bounds": "edges", "formula_terms": "a: hyam ps: ps"},
		},
		field("q", element.Float32, "coordinates", "glam gphi", "cell_measures", "area: size"),
		packed,
		field("direction", element.Float32, "units", "degree"),
		field("y", element.Float64, "units", "degrees_north"),
		field("edges", element.Float64),
		field("hyam", element.Float64),
		field("ps", element.Float32),
		field("glam", element.Float32),
		field("size", element.Float32),
		field("count", element.Int32),
		field("quality", element.Float32, "flag_meanings", "good bad"),
		field("observed", element.Float64, "units", "days since 2000-01-01"),
		{Name: "radius", Type: element.Float64},
		{Name: "weight", Type: element.Float64, Dims: []string{"p"}, Shape: []int{3}},
		{Name: "series", Type: element.Float64, Dims: []string{"time"}, Shape: []int{2}},
		{
			Name:  "time",
			Type:  element.Float64,
			Dims:  []string{"time"},
			Shape: []int{2},
			Text:  map[string]string{"units": "days since 2000-01-01"},
		},
	}
}

func TestARequirementWithNoNameSparesAllButFields(t *testing.T) {
	resolved, err := Resolve(
		dataset(),
		[]Request{
			{"", parsed(t, "abs=1")},
			{"ps", parsed(t, "abs=5")},
			{"ps", parsed(t, "min=0")},
			{"direction", parsed(t, "lossless")},
		},
		false,
	)
	if err != nil {
		t.Fatal(err)
	}
	diff := cmp.Diff([]string{"packed", "ps", "q", "series"}, slices.Sorted(maps.Keys(resolved)))
	if diff != "" {
		t.Fatal(diff)
	}
	ps := resolved["ps"]
	if ps.Recorded.String() != "abs=5,min=0" || *ps.Variable.LevelAxis != 1 {
		t.Errorf("ps has %v on axis %d", ps.Recorded, *ps.Variable.LevelAxis)
	}
}

func TestResolveNamesWhatItRefuses(t *testing.T) {
	group := dataset()
	group[1].Text[RequirementAttribute] = "abs=2"
	for want, request := range map[string]Request{
		`"Q": there is no numeric variable of that name, but there are: p, q,`: {"Q", parsed(t, "abs=1")},
		"q: it is already lossy (abs=2)":                                       {"", parsed(t, "abs=1")},
		"ps with dimensions (time, p, cell)":                                   {"ps", parsed(t, "gradient=1@lon")},
	} {
		if _, err := Resolve(
			group,
			[]Request{request},
			false,
		); !errors.Is(err, ErrRequirement) ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if resolved, err := Resolve(group, []Request{{"q", parsed(t, "abs=1")}}, true); err != nil || len(resolved) != 1 {
		t.Errorf("forced: %v, %v", resolved, err)
	}
}

func TestKeepBitsIsRecordedOnlyWhereItRounds(t *testing.T) {
	packing := map[string][]float64{"scale_factor": {0.5}}
	group := []Description{
		{Name: "a", Type: element.Float32},
		{Name: "b", Type: element.Float32, Numbers: packing},
		{Name: "c", Type: element.Int16},
	}
	recorded := map[string]int{"keep-bits=0": 0, "keep-bits=23": 23, "keep-bits=24": 0, "keep-bits=5,abs=1": 0}
	for require, want := range recorded {
		r := parsed(t, require)
		resolved, err := Resolve(group, []Request{{"a", r}, {"b", r}, {"c", r}}, false)
		if err != nil || len(resolved) != 1 || resolved["a"].KeptBits != want {
			t.Errorf("%s: %+v, %v", require, resolved, err)
		}
	}
}

func TestUnsignedIntegersMayStandForSignedOnes(t *testing.T) {
	const signedTransform = 129 + 32
	stored := make([]int16, 60*60)
	for i := range stored {
		stored[i] = int16(9000 * wave(0, i/60, i%60))
	}
	d := Description{Type: element.Uint16, Shape: []int{60, 60}, Text: map[string]string{"_Unsigned": "false"}}
	v, err := Describe(d, nil, parsed(t, "abs=100"))
	if err != nil {
		t.Fatal(err)
	}
	c := Chunk{Type: d.Type, Shape: d.Shape, Data: element.AsBytes(stored)}
	payload, decoded, _ := encode(t, v, c, "", codecs.Default)
	c.Type = element.Int16
	if payload[0] != signedTransform || !referenceHolds(variable(t, "abs=100", d.Shape), c, decoded) {
		t.Errorf("method %d breaks the bound on the signed values, or is not the transform", payload[0])
	}
}

func TestPackedFloatsHoldAsReadersUnpackThemInFloat32(t *testing.T) {
	const scale, offset = float32(0.3), float32(101325)
	c := floatChunk([]int{60, 60}, func(p, r, c int) float64 { return 40*wave(p, r, c) + roughness(p, r, c) })
	d := Description{Type: c.Type, Shape: c.Shape}
	d.Numbers = map[string][]float64{"scale_factor": {float64(scale)}, "add_offset": {float64(offset)}}
	unpacked := func(data []byte) []byte {
		var values []float32
		for _, value := range element.View[float32](data) {
			values = append(values, float32(value*scale)+offset)
		}
		return element.AsBytes(values)
	}
	physical := Chunk{Type: c.Type, Shape: c.Shape, Data: unpacked(c.Data)}
	for _, require := range []string{"abs=0.03", "rel=1e-6", "range-rel=0.1%", "quadratic=0.3@101320:101340"} {
		v, err := Describe(d, nil, parsed(t, require))
		if err != nil {
			t.Fatal(err)
		}
		_, decoded, plan := encode(t, v, c, "", codecs.Default)
		if found := report(t, variable(t, require, c.Shape), physical, unpacked(decoded)); !found.OK || plan == Exact {
			t.Errorf("%s by %s: %+v", require, plan, found)
		}
	}
}

func TestStoredUnitsIgnoreThePackingAndAreRecordedOnlyWhereThereIsOne(t *testing.T) {
	packed := Description{Name: "packed", Type: element.Int16, Numbers: map[string][]float64{"scale_factor": {8}}}
	plain := Description{Name: "plain", Type: element.Int16}
	r := parsed(t, "abs=2,stored-units")
	resolved, err := Resolve([]Description{packed, plain}, []Request{{"packed", r}, {"plain", r}}, false)
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(
		resolved["packed"].Variable.Require,
		" ",
		resolved["packed"].Recorded,
		" ",
		resolved["plain"].Recorded,
	)
	if got != "abs=2,stored-units,missing=-32767 abs=2,stored-units abs=2" {
		t.Errorf("got %s", got)
	}
}
