package grib2

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// These tests are about what a field is, and so which fields make one variable.

func coordinate(d *Dataset, name string) *Coordinate {
	if at := slices.IndexFunc(d.Coordinates, func(c *Coordinate) bool { return c.Name == name }); at >= 0 {
		return d.Coordinates[at]
	}
	return nil
}

func attribute(attributes []Attribute, name string) any {
	if at := slices.IndexFunc(attributes, func(a Attribute) bool { return a.Name == name }); at >= 0 {
		return attributes[at].Value
	}
	return nil
}

// firstValues returns the first value of each field of each variable.
func firstValues(d *Dataset) map[string][]float64 {
	values := map[string][]float64{}
	for _, v := range d.Variables {
		values[v.Name] = mapped(v.Fields, func(f *Field) float64 { return must(f.Value(0)) })
	}
	return values
}

// In local.grib, each four fields are two series over two steps, and hold the value of the key that sets them apart.
func TestLocalKeysKeepSeriesApart(t *testing.T) {
	fields := must(Parse(testFile("local")))
	members := Group(fields[:4])[0]
	if diff := cmp.Diff(map[string][]float64{"z": {1, 1, 2, 2}}, firstValues(members)); diff != "" {
		t.Errorf("members of local definition 4: %s", diff)
	}
	for i, key := range []string{
		"lowerThreshold", "dataOrigin", "channelNumber", "systemNumber", "forecastProbabilityNumber",
		"innerLengthOfTimeRange",
	} {
		d := Group(fields[4*(i+1):][:4])[0]
		name := d.Variables[0].Fields[0].Parameter().VariableName + "_" + key
		want := map[string][]float64{name + "1": {1, 1}, name + "2": {2, 2}}
		if diff := cmp.Diff(want, firstValues(d)); diff != "" {
			t.Fatalf("%s: %s", key, diff)
		}
		if got := attribute(d.Variables[1].Attributes, "GRIB_"+key); got != 2 {
			t.Errorf("the attribute of %s is %v", key, got)
		}
	}
}

// withLocalSection is a field of a centre whose local section is not known.
func withLocalSection(step int, local ...byte) []byte {
	s := sectionsOf("products", instantField).put(1, 6, 2, 161).put(4, 19, 4, step)
	s[2] = append([]byte{0, 0, 0, 0, sectionLocalUse}, local...)
	return s.message()
}

func TestOctetsThatNoKeyHoldsKeepSeriesApart(t *testing.T) {
	// The first octet differs in every message, as the time of writing does. The second sets two series apart.
	d := Group(must(Parse(slices.Concat(
		withLocalSection(6, 11, 1, 9), withLocalSection(6, 12, 2, 9),
		withLocalSection(12, 13, 2, 9), withLocalSection(12, 14, 1, 9),
	))))[0]
	if len(d.Variables) != 2 {
		t.Fatalf("%d variables", len(d.Variables))
	}
	for i, written := range []string{"2.6_0b 2.6_0e", "2.6_0c 2.6_0d"} {
		v := d.Variables[i]
		got := []any{
			v.Name,
			attribute(v.Attributes, "GRIB_otherOctets"),
			attribute(coordinate(d, v.Name+"_otherOctets").Attributes, "flag_meanings"),
		}
		want := []any{fmt.Sprint("t2m_octet2_7_", i+1), fmt.Sprintf("2.7_0%d09", i+1), written}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
}

// A change to any octet of the sections that say what a field is must show in its dataset.
func TestNoOctetOfAProductIsLost(t *testing.T) {
	describe := func(message []byte) string {
		fields, err := Parse(message)
		if err != nil {
			return err.Error()
		}
		d := Group(fields)[0]
		text := fmt.Sprint(d.Variables[0].Attributes)
		for _, c := range d.Coordinates {
			text += fmt.Sprint(*c)
		}
		return text
	}
	const probability, channel = 20, 12 // in local.grib
	for index, sections := range map[int][]int{probability: {1, 4}, channel: {1}} {
		message := messageOf(testFile("local"), index)
		f := must(Parse(message))[0]
		// Edition 1 has the grid's number, flags, an unused period and the decimal scale here; edition 2 a count of
		// coefficients that are not there, and a surface's value where there is no surface.
		exempt := map[int][]int{1: {7, 8, 20, 27, 28}, 2: {6, 7, 24, 25, 26, 27, 28, 30, 31, 32, 33, 34}}[f.Edition]
		for _, section := range sections {
			start, end := f.Address.Sections[section], f.Address.Sections[section+1]
			if end == 0 {
				end = f.Address.Sections[section+2]
			}
			for at := start + int64(2*f.Edition+1); at < end; at++ {
				changed := slices.Clone(message)
				changed[at] ^= 2
				octet := int(at-start) + 1
				isExempt := slices.Contains(exempt, octet) && (f.Edition == 1 || section == sectionProduct)
				if describe(changed) == describe(message) && !isExempt {
					t.Errorf("edition %d, section %d: octet %d is lost", f.Edition, section, octet)
				}
			}
		}
	}
}

func TestTheTimeAtWhichDWDWroteAMessageIsNoLabel(t *testing.T) {
	const dwd = 78
	var file []byte
	for step := range 2 {
		s := sectionsOf("products", instantField).put(1, 6, 2, dwd).put(4, 19, 4, step)
		s[2] = []byte{0, 0, 0, 0, sectionLocalUse, 254, 0, 7, 230, 10, 6, 3, 42, byte(step), 0, 52}
		file = append(file, s.message()...)
	}
	if d := Group(must(Parse(file)))[0]; coordinate(d, "t2m_otherOctets") != nil || len(d.Variables) != 1 {
		t.Errorf("%d variables, with the attributes %v", len(d.Variables), d.Variables[0].Attributes)
	}
}

func TestTimeRangesOfEdition1(t *testing.T) {
	for indicator, want := range map[byte][3]any{
		0: {9, 0, "instant"}, 3: {12, 3, "avg"}, 6: {-3, 6, "avg"}, 7: {12, 21, "avg"}, 10: {9<<8 + 12, 0, "instant"},
		113: {9, 0, "avgfc"}, 118: {12, 3, "max"}, 130: {12, 3, "avgad"},
	} {
		message := messageOf(testFile("edition1"), 0)
		second := byte(12)
		if indicator == rangeAverageBefore {
			second = 3
		}
		copy(message[8+17:], []byte{1, 9, second, indicator}) // octets 18 to 21
		f := must(Parse(message))[0]
		got := [3]any{int(f.Product.Step / time.Hour), int(f.Product.Window / time.Hour), f.StepType()}
		if got != want {
			t.Errorf("indicator %d: step, window and type are %v, want %v", indicator, got, want)
		}
	}
}

func TestDerivedQuantitiesHaveTheirOwnUnitsAndNoStandardName(t *testing.T) {
	local := must(Parse(testFile("local")))
	const ensembleMean = 16 // in products.grib, of a temperature on an altitude
	derivedAs := func(code int) *Field { return sectionsOf("products", ensembleMean).put(4, 35, 1, code).field() }
	for name, test := range map[string]struct {
		field *Field
		want  [3]any
	}{
		"threshold":   {local[4], [3]any{"z", "%", nil}},
		"probability": {local[20], [3]any{"t", "%", nil}},
		"2ti":         {local[28], [3]any{"2ti", "Numeric", nil}},
		"tpi":         {local[29], [3]any{"tpi", "Numeric", nil}},
		"mean":        {derivedAs(0), [3]any{"t", "K", "air_temperature"}},
		"spread":      {derivedAs(4), [3]any{"t", "K", nil}},
		"variance":    {derivedAs(10), [3]any{"t", "(K)**2", nil}},
		"NCEP's EFI":  {derivedAs(199), [3]any{"t", "Numeric", nil}},
	} {
		all := Group([]*Field{test.field})[0].Variables[0].Attributes
		got := [3]any{attribute(all, "GRIB_shortName"), attribute(all, "units"), attribute(all, "standard_name")}
		if got != test.want {
			t.Errorf("%s: %v, want %v", name, got, test.want)
		}
	}
}
