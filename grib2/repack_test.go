package grib2

import (
	"bytes"
	"encoding/hex"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gridpress/gridpress/internal/simd"
)

var freeze = flag.Bool("freeze", false, "write the recipes in testdata/restore")

// repacked are the generated files whose [repackedFields] can be made again.
var repacked = []string{"packings", "ncep", "jpeg2000", "scanning", "edition1", "secondorder"}

// repackedFields returns a file's fields but those in the WMO's three forms of second-order packing.
func repackedFields(file []byte) []*Field {
	return slices.DeleteFunc(must(Parse(file)), func(f *Field) bool {
		return strings.HasPrefix(f.Packing.Name(), "grid_second_order_")
	})
}

// extentOf returns the bytes of a field that Repack makes.
func extentOf(f *Field, file []byte) []byte {
	offset, size := f.Extent()
	return file[offset:][:size]
}

// checkRepack makes a field again, and returns its recipe.
func checkRepack[T Float](f *Field, file []byte) ([]byte, error) {
	values, err := Decode[T](f, nil, 1)
	if err != nil {
		return nil, err
	}
	want := extentOf(f, file)
	for recipe, err := range Recipes(f, values, Quick) {
		if err != nil {
			return nil, err
		}
		made, _ := Repack([]byte("before"), recipe, values, len(want))
		if bytes.Equal(made, slices.Concat([]byte("before"), want)) {
			return recipe, nil
		}
	}
	return nil, errors.New("other bytes were made")
}

// repackNarrowly is checkRepack with the type that a conversion gives the field.
func repackNarrowly(f *Field, file []byte) ([]byte, error) {
	if fits, _ := f.FitsFloat32(); fits {
		return checkRepack[float32](f, file)
	}
	return checkRepack[float64](f, file)
}

func TestEveryFieldIsMadeAgain(t *testing.T) {
	for _, name := range repacked {
		file := testFile(name)
		for i, f := range repackedFields(file) {
			var first []byte
			simd.Each(func() {
				recipe, err := repackNarrowly(f, file)
				if err != nil {
					t.Fatalf("%s %d (%s), instruction set %d: %v", name, i, f.Packing.Name(), simd.Active, err)
				}
				if first == nil {
					first = recipe
				}
				if !bytes.Equal(recipe, first) {
					t.Errorf("%s %d: instruction set %d gives another recipe", name, i, simd.Active)
				}
			})
		}
	}
}

// The choices of NCEP's complex packing and of libaec are all foreseen, so their recipes hold little but the headers.
func TestUsualEncodersLeaveNothingToRecord(t *testing.T) {
	const fewBytes = 32
	for name, templates := range map[string][]int{
		"ncep":     {packingComplex, packingDifferences},
		"packings": {packingSimple, packingIEEE, packingCCSDS, packingRunLength},
	} {
		file := testFile(name)
		for i, f := range must(Parse(file)) {
			twoKindsOfHole := f.Packing.grouped() && f.Packing.complexLayout().markers == 2
			if !slices.Contains(templates, f.Packing.Template) || twoKindsOfHole {
				continue
			}
			recipe := must(repackNarrowly(f, file))
			if extra := len(recipe) - len(must(parseRecipe(recipe)).headers); extra > fewBytes {
				t.Errorf("%s %d (%s): %d bytes beside the headers", name, i, f.Packing.Name(), extra)
			}
		}
	}
}

// Of ecCodes' second-order packing, only the lengths of the groups need to be kept.
func TestSecondOrderPackingRecordsLittleButItsLengths(t *testing.T) {
	const fewBytes = 48
	file := testFile("secondorder")
	for i, f := range repackedFields(file) {
		recipe := must(repackNarrowly(f, file))
		extra := len(recipe) - len(must(parseRecipe(recipe)).headers)
		if groups := f.Packing.secondOrder.groups; extra > groups+fewBytes {
			t.Errorf("field %d: %d bytes for %d groups", i, extra, groups)
		}
	}
}

func TestTheAimDecidesHowALargeFieldsLengthsAreKept(t *testing.T) {
	file, err := os.ReadFile("../../shared/grib/gfs_0p25_c3.grib2")
	if err != nil {
		t.Skip("no real files in ../shared/grib")
	}
	f := must(Parse(file))[0]
	values, want := must(f.Values32(nil)), extentOf(f, file)
	sizes := map[Aim]int{}
	for _, aim := range []Aim{Quick, Small} {
		recipe := must(record(f, values, aim, true))
		if !bytes.Equal(must(Repack(nil, recipe, values, len(want))), want) {
			t.Errorf("aim %d: the field is not made again", aim)
		}
		sizes[aim] = len(recipe)
	}
	if 2*sizes[Small] > sizes[Quick] {
		t.Errorf("the recipes take %v bytes", sizes)
	}
}

// A field that is changed and still decodes stands for an encoder with other habits: its choices differ from the
// expected ones, or its padding is not zeros.
func TestUnusualChoicesAreRecorded(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	tried, made := map[int]int{}, map[int]int{}
	for _, name := range []string{"packings", "ncep"} {
		for i := range must(Parse(testFile(name))) {
			for range 20 {
				file := messageOf(testFile(name), i)
				data := must(Parse(file))[0].data
				if data.size == 0 {
					continue
				}
				file[data.end()-1-random.Int64N(data.size)>>random.IntN(12)] ^= 1 << random.IntN(8)
				f := must(Parse(file))[0]
				if _, err := f.Values(nil); err != nil {
					continue
				}
				tried[f.Packing.Template]++
				if _, err := checkRepack[float64](f, file); err == nil {
					made[f.Packing.Template]++
				}
			}
		}
	}
	for _, template := range []int{packingSimple, packingComplex, packingDifferences, packingCCSDS} {
		if made[template] < tried[template]*9/10 || tried[template] < 20 {
			t.Errorf("template 5.%d: only %d of %d were made again", template, made[template], tried[template])
		}
	}
}

// The frozen recipes are stored data: whatever Recipe comes to write, Repack must go on making the same bytes of them.
func TestFrozenRecipes(t *testing.T) {
	for _, name := range repacked {
		path := "../testdata/restore/" + name
		if *freeze {
			var text []byte
			file := testFile(name)
			for _, f := range repackedFields(file) {
				text = fmt.Appendf(text, "%x\n", must(checkRepack[float64](f, file)))
			}
			err := errors.Join(os.WriteFile(path+".grib", file, 0o644), os.WriteFile(path+".recipes", text, 0o644))
			if err != nil {
				t.Fatal(err)
			}
		}
		file := must(os.ReadFile(path + ".grib"))
		recipes := strings.Fields(string(must(os.ReadFile(path + ".recipes"))))
		for i, f := range repackedFields(file) {
			want := extentOf(f, file)
			made, err := Repack(nil, must(hex.DecodeString(recipes[i])), must(f.Values(nil)), len(want))
			if !bytes.Equal(made, want) {
				t.Errorf("%s %d (%s) is not made again: %v", name, i, f.Packing.Name(), err)
			}
		}
	}
}

func TestRealFilesAreMadeAgain(t *testing.T) {
	paths, _ := filepath.Glob("../../shared/grib/*.grib[12]")
	if len(paths) == 0 {
		t.Skip("no real files in ../shared/grib")
	}
	for _, path := range paths {
		file := must(os.ReadFile(path))
		for i, f := range must(Parse(file)) {
			const mostPoints, mostFields = 500_000, 4 // the others take seconds
			if f.Grid.Points > mostPoints || i >= mostFields {
				continue
			}
			if _, err := repackNarrowly(f, file); err != nil {
				t.Errorf("%s %d: %v", filepath.Base(path), i, err)
			}
		}
	}
}

// FuzzRepack gives any recipe to the values of a real field. Every instruction set must agree on the outcome.
func FuzzRepack(f *testing.F) {
	var values [][]float64
	for _, name := range repacked {
		file := testFile(name)
		for _, field := range repackedFields(file) {
			f.Add(must(checkRepack[float64](field, file)), uint8(len(values)), uint16(len(extentOf(field, file))))
			values = append(values, must(field.Values(nil)))
		}
	}
	f.Fuzz(func(t *testing.T, recipe []byte, index uint8, size uint16) {
		var results [][]byte
		simd.Each(func() {
			made, err := Repack(nil, recipe, values[int(index)%len(values)], int(size))
			if err == nil && len(made) != int(size) {
				t.Fatalf("%d bytes were made, not %d", len(made), size)
			}
			results = append(results, made)
			if !bytes.Equal(made, results[0]) {
				t.Fatalf("instruction set %d makes other bytes", simd.Active)
			}
		})
	})
}

// FuzzRecipe records any field that decodes.
func FuzzRecipe(f *testing.F) {
	for _, name := range []string{"packings", "ncep", "jpeg2000", "secondorder"} {
		for i := range must(Parse(testFile(name))) {
			f.Add(messageOf(testFile(name), i))
		}
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		const mostPoints = 1 << 16
		fields, _ := Parse(file)
		for _, field := range fields {
			if field.Grid.Points > mostPoints {
				continue
			}
			values, err := field.Values(nil)
			if err != nil {
				continue
			}
			for recipe, err := range Recipes(field, values, Small) {
				if _, unread := parseRecipe(recipe); err == nil && unread != nil {
					t.Fatalf("a recipe was written that cannot be read: %v", unread)
				}
			}
		}
	})
}

func BenchmarkRepack(b *testing.B) {
	paths, _ := filepath.Glob("../../shared/grib/*.grib[12]")
	for _, path := range paths {
		f := must(Parse(must(os.ReadFile(path))))[0]
		values := must(f.Values(nil))
		recipe, err := record(f, values, Small, false)
		if err != nil {
			continue
		}
		_, size := f.Extent()
		b.Run(filepath.Base(path), func(b *testing.B) {
			b.SetBytes(size)
			var made []byte
			for b.Loop() {
				made = must(Repack(made[:0], recipe, values, int(size)))
			}
		})
	}
}
