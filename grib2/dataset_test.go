package grib2

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// checkNothingLost checks that every field has exactly one cell, and that names and dimensions are consistent.
func checkNothingLost(t *testing.T, fields []*Field) {
	t.Helper()
	placed := map[*Field]int{}
	for _, dataset := range Group(fields) {
		names := map[string]bool{}
		sizes := map[string]int{}
		count := func(name string, dimensions []Dimension) int {
			cells := 1
			for _, d := range dimensions {
				size, seen := sizes[d.Name]
				if seen && size != d.Size {
					t.Fatalf("dimension %s has two sizes", d.Name)
				}
				sizes[d.Name] = d.Size
				cells *= d.Size
			}
			if names[name] {
				t.Fatalf("two arrays are called %s", name)
			}
			names[name] = true
			return cells
		}
		for _, c := range dataset.Coordinates {
			if cells := count(c.Name, c.Dimensions); c.Values != nil && cells != len(c.Values) {
				t.Fatalf("%s has %d values for %d cells", c.Name, len(c.Values), cells)
			}
		}
		for _, v := range dataset.Variables {
			if count(v.Name, v.Dimensions) != len(v.Fields)*dataset.Grid.Points {
				t.Fatalf("%s has %d fields for %v", v.Name, len(v.Fields), v.Dimensions)
			}
			for _, field := range v.Fields {
				placed[field]++
			}
		}
	}
	for _, field := range fields {
		if placed[field] != 1 {
			t.Fatalf("the field at %d has %d cells", field.Offset(), placed[field])
		}
	}
}

func TestGroupLosesNoGeneratedField(t *testing.T) {
	var all []byte
	for _, name := range generated {
		all = append(all, testFile(name)...)
	}
	checkNothingLost(t, must(Parse(all)))
}

func TestGroupLosesNoRealField(t *testing.T) {
	for _, path := range realFiles(t) {
		checkNothingLost(t, must(Parse(must(os.ReadFile(path)))))
	}
}

func TestADatasetsFilterSelectsIt(t *testing.T) {
	fields := must(Parse(testFile("products")))
	for _, dataset := range Group(fields) {
		again := Group(must(Select(fields, dataset.Filter)))
		if len(again) != 1 || len(again[0].Variables) != len(dataset.Variables) {
			t.Errorf("%v does not select %s", dataset.Filter, dataset.Name)
		}
	}
}

func TestScatteredFieldsAreListedAndNotPadded(t *testing.T) {
	var fields []*Field
	first := must(Parse(testFile("products")))[0]
	for i := range 100 {
		field := *first
		field.ReferenceTime = first.ReferenceTime.AddDate(0, 0, i)
		field.Product.Step = time.Duration(i) * time.Hour
		fields = append(fields, &field)
	}
	checkNothingLost(t, fields)
	got := Group(fields)[0].Variables[0]
	if !slices.Equal(got.Fields, fields) {
		t.Errorf("%d cells along %v", len(got.Fields), got.Dimensions)
	}
}

func TestAFileRepeatedManyTimesHasNoMoreVariables(t *testing.T) {
	fields := must(Parse(bytes.Repeat(testFile("products"), 20)))
	checkNothingLost(t, fields)
	once := Group(fields[:len(fields)/20])
	for i, dataset := range Group(fields) {
		if len(dataset.Variables) > len(once[i].Variables) {
			t.Errorf("%s has %d variables", dataset.Name, len(dataset.Variables))
		}
	}
}

func BenchmarkOpenAndGroup(b *testing.B) {
	for _, path := range realFiles(b) {
		b.Run(filepath.Base(path), func(b *testing.B) {
			for b.Loop() {
				file := must(Open(path))
				Group(file.Fields)
				_ = file.Close()
			}
		})
	}
}
