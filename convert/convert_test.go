package convert

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/scan"
)

func writeClassic(t *testing.T, path string) {
	t.Helper()
	shape := []int{40, 90, 120}
	counts := make([]int32, scan.Points(shape))
	for i := range counts {
		counts[i] = int32(i)
	}
	v := &ncfile.Variable{
		Object: ncfile.Object{Path: "/v"}, Type: ncfile.NumberType(element.Int32), Shape: shape,
		Dimensions: []string{"t", "y", "x"}, Values: ncfile.InMemory(element.AsBytes(counts), shape),
	}
	d := &ncfile.Dataset{Format: ncfile.Classic, Variables: []*ncfile.Variable{v}, Groups: []*ncfile.Group{{
		Object: ncfile.Object{Path: "/"},
		Dimensions: []ncfile.Dimension{
			{Name: "t", Length: 40, Unlimited: true}, {Name: "y", Length: 90}, {Name: "x", Length: 120},
		},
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
			err := errors.Join(first, second, third, reading)
			if err != nil || !verdict.OK || !bytes.Equal(original, restored) {
				t.Errorf("%v %v", err, verdict.Differences)
			}
		})
	}
}

func TestProgressOfFilesAtWorkTogetherAddsUpToTheTree(t *testing.T) {
	folder := t.TempDir()
	const files = 5
	for i := range files {
		writeClassic(t, filepath.Join(folder, strconv.Itoa(i)))
	}
	var lastDone, lastTotal int64
	options := Options{Replace: true, Threads: 3}
	options.Progress = func(done, total int64) { lastDone, lastTotal = done, total }
	result, err := CompressFolder(t.Context(), folder, "", options)
	if err != nil || len(result.Failures) > 0 || len(result.Files) != files {
		t.Fatal(result, err)
	}
	for i, file := range result.Files {
		if filepath.Base(file.Input) != strconv.Itoa(i) || file.Status != Compressed {
			t.Errorf("file %d of the result is %s: %s", i, file.Input, file.Status)
		}
	}
	if lastDone != lastTotal || lastTotal < result.InputBytes {
		t.Errorf("progress ended at %d of %d, for %d bytes", lastDone, lastTotal, result.InputBytes)
	}
}

// BenchmarkCompress times the file that GRIDPRESS_BENCH_FILE names, in this process so that it can be profiled.
func BenchmarkCompress(b *testing.B) {
	input := os.Getenv("GRIDPRESS_BENCH_FILE")
	if input == "" {
		b.Skip("GRIDPRESS_BENCH_FILE is not set")
	}
	for b.Loop() {
		r := request{Task: compressing, Path: input, Draft: filepath.Join(b.TempDir(), "out.nc")}
		if _, err := runConversion(r); err != nil {
			b.Fatal(err)
		}
	}
}
