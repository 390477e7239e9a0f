package convert

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ncfile"
)

// counting is an array whose every value is its index, and which counts the grains that are read.
type counting struct {
	shape, grain []int
	reads        *atomic.Int64
}

func (c counting) Grain() []int { return c.grain }

func (c counting) Read(box ncfile.Box, dst []byte) error {
	for range box.Tiles(c.grain) {
		c.reads.Add(1)
	}
	values := element.View[int32](dst)[:0]
	for t := range box.Count[0] {
		for y := range box.Count[1] {
			for x := range box.Count[2] {
				values = append(values, int32(((box.Start[0]+t)*c.shape[1]+box.Start[1]+y)*c.shape[2]+box.Start[2]+x))
			}
		}
	}
	return nil
}

func countingVariable(shape, grain []int) *ncfile.Variable {
	return &ncfile.Variable{
		Object: ncfile.Object{Path: "/v"}, Type: ncfile.NumberType(element.Int32), Shape: shape,
		Dimensions: []string{"t", "y", "x"}, Values: counting{shape, grain, new(atomic.Int64)},
	}
}

func TestScanVisitsEveryValueOnceAndReadsLittle(t *testing.T) {
	for name, test := range map[string]struct {
		shape, grain, tile []int
		spills             bool
	}{
		"same":           {[]int{9, 50, 70}, []int{2, 20, 30}, []int{2, 20, 30}, false},
		"misaligned":     {[]int{31, 301, 403}, []int{7, 64, 50}, []int{3, 301, 90}, false},
		"one grain":      {[]int{40, 100, 100}, []int{40, 100, 100}, []int{1, 100, 100}, false},
		"series to maps": {[]int{230, 500, 501}, []int{230, 10, 10}, []int{1, 500, 501}, true},
	} {
		v := countingVariable(test.shape, test.grain)
		if _, efficient := slabShape(v, test.tile); efficient == test.spills {
			t.Errorf("%s: efficient is %v", name, efficient)
		}
		s, visited := scanning{threads: 3, spillDir: t.TempDir()}.start(), 0
		s.scan(v, test.tile, func(box ncfile.Box, values []byte) (func() error, error) {
			want := make([]byte, len(values))
			if _ = countingVariable(test.shape, test.shape).Values.Read(box, want); !bytes.Equal(values, want) {
				return nil, errors.New("wrong values")
			}
			return func() error { visited += box.Len(); return nil }, nil
		})
		if err := s.wait(); err != nil || visited != v.Len() {
			t.Errorf("%s: visited %d of %d: %v", name, visited, v.Len(), err)
		}
		grains := len(slices.Collect(ncfile.WholeBox(v.Shape).Tiles(test.grain)))
		if reads := v.Values.(counting).reads.Load(); reads > int64(grains)*3/2 {
			t.Errorf("%s: %d reads of %d grains", name, reads, grains)
		}
	}
}

func writeClassic(t *testing.T, path string) {
	t.Helper()
	v := countingVariable([]int{40, 90, 120}, []int{40, 90, 120})
	d := &ncfile.Dataset{Format: ncfile.Classic, Variables: []*ncfile.Variable{v}, Groups: []*ncfile.Group{{
		Object:     ncfile.Object{Path: "/"},
		Dimensions: []ncfile.Dimension{{Name: "t", Length: 40, Unlimited: true}, {Name: "y", Length: 90}, {Name: "x", Length: 120}},
	}}}
	if err := ncfile.Load(); err != nil {
		t.Skip(err)
	}
	w, err := ncfile.CreateClassic(path, d)
	if err != nil {
		t.Fatal(err)
	}
	values, whole := make([]byte, v.Size()), ncfile.WholeBox(v.Shape)
	if err := errors.Join(v.Values.Read(whole, values), w.Write(v, whole, values), w.Close()); err != nil {
		t.Fatal(err)
	}
}

func TestRoundTripsAtOnceGiveTheOriginalsBytes(t *testing.T) {
	for _, settings := range []Settings{{}, {Portable: true}, {Chunks: map[string]int{"t": 7, "x": 50}}} {
		t.Run(settings.String(), func(t *testing.T) {
			t.Parallel()
			folder := t.TempDir()
			a, b, c := filepath.Join(folder, "a"), filepath.Join(folder, "b"), filepath.Join(folder, "c")
			writeClassic(t, a)
			_, first := Compress(t.Context(), a, b, Options{Settings: settings, Threads: 4})
			_, second := Decompress(t.Context(), b, c, Options{Threads: 4})
			verdict, third := Verify(t.Context(), a, b, Options{Threads: 4})
			original, _ := os.ReadFile(a)
			restored, reading := os.ReadFile(c)
			if err := errors.Join(first, second, third, reading); err != nil || !verdict.OK || !bytes.Equal(original, restored) {
				t.Errorf("%v %v", err, verdict.Differences)
			}
		})
	}
}

// BenchmarkCompress times the file that GRIDPRESS_BENCH_FILE names, in this process so that it can be profiled.
func BenchmarkCompress(b *testing.B) {
	input := os.Getenv("GRIDPRESS_BENCH_FILE")
	if input == "" {
		b.Skip("GRIDPRESS_BENCH_FILE is not set")
	}
	for b.Loop() {
		if _, err := runConversion(request{Task: compressing, Path: input, Draft: filepath.Join(b.TempDir(), "out.nc")}); err != nil {
			b.Fatal(err)
		}
	}
}
