package restore

import (
	"crypto/sha256"
	"encoding/hex"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/source"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func needLibraries(t testing.TB) {
	if err := ncfile.Load(); err != nil {
		t.Skip(err)
	}
}

// sample describes a source in netCDF's view. Its first dimension is the unlimited one.
type sample struct{ ncfile.Dataset }

func newSample(format ncfile.Format, records int) *sample {
	root := &ncfile.Group{Object: ncfile.Object{Path: "/"}}
	root.Dimensions = []ncfile.Dimension{
		{Name: "t", Length: records, Unlimited: true}, {Name: "y", Length: 45}, {Name: "x", Length: 61},
		{Name: "long", Length: 200001},
	}
	return &sample{ncfile.Dataset{Format: format, Groups: []*ncfile.Group{root}}}
}

// add adds a variable whose bytes are of few kinds, so that deflate finds matches in them.
func (s *sample) add(name string, t element.Type, storage ncfile.Storage, dimensions ...string) *sample {
	v := &ncfile.Variable{Object: ncfile.Object{Path: "/" + name}, Type: ncfile.NumberType(t), Storage: storage}
	v.Dimensions = dimensions
	for _, name := range dimensions {
		at := slices.IndexFunc(s.Root().Dimensions, func(d ncfile.Dimension) bool { return d.Name == name })
		v.Shape = append(v.Shape, s.Root().Dimensions[at].Length)
	}
	data := make([]byte, v.Size())
	random := rand.New(rand.NewPCG(uint64(len(s.Variables)), 1))
	for i := range data {
		data[i] = byte(random.IntN(4))
	}
	v.Values = ncfile.InMemory(data, v.Shape)
	s.Variables = append(s.Variables, v)
	s.Complete()
	return s
}

// write has the libraries write the sample, with their own filters.
func (s *sample) write(t testing.TB) string {
	needLibraries(t)
	path := filepath.Join(t.TempDir(), "source.nc")
	var w ncfile.Writer
	if s.Format.IsClassic() {
		w = must(ncfile.CreateClassic(path, &s.Dataset))
	} else {
		w = must(ncfile.CreateHDF5(path, &s.Dataset))
	}
	copyValues(w, s.Variables)
	check(w.Close())
	return path
}

func copyValues(w ncfile.Writer, variables []*ncfile.Variable) {
	for _, v := range variables {
		if v.Len() > 0 && !v.IsBareDimension() {
			values := make([]byte, v.Size())
			check(v.Values.Read(ncfile.WholeBox(v.Shape), values))
			check(w.Write(v, ncfile.WholeBox(v.Shape), values))
		}
	}
}

func openSource(path string) *ncfile.Dataset {
	return must(source.Open(path))
}

func hashOf(path string) string {
	digest := sha256.Sum256(must(os.ReadFile(path)))
	return hex.EncodeToString(digest[:])
}

// compressed is a file that has a record, with what the recorder had to say.
type compressed struct {
	*ncfile.Dataset
	path   string
	record *Record
	reason string
}

// compressSample copies a source into a file whose chunks are whole on the first axis and short on the others.
func compressSample(t testing.TB, path string) compressed {
	source := openSource(path)
	defer source.Close()
	recorder := must(NewRecorder(path, source, Options{}))
	defer recorder.Close()
	target := *source
	target.Variables = nil
	for _, v := range source.Variables {
		copied := *v
		if len(v.Shape) > 0 && !v.IsBareDimension() {
			copied.Storage.Chunks = []int{max(v.Shape[0], 1)}
			for _, length := range v.Shape[1:] {
				copied.Storage.Chunks = append(copied.Storage.Chunks, length/3+1)
			}
			check(copied.UseGridpress(gridpress.Fast))
		}
		target.Variables = append(target.Variables, &copied)
	}
	c := compressed{path: filepath.Join(t.TempDir(), "small.nc")}
	w := must(ncfile.CreateHDF5(c.path, &target))
	copyValues(w, target.Variables)
	record := must(recorder.Finish(hashOf(path), math.MaxInt64))
	defer record.Close()
	check(record.Attach(w))
	check(w.Close())
	c.reason = recorder.Reason()
	c.Dataset = must(ncfile.OpenHDF5(c.path))
	t.Cleanup(c.Close)
	c.record = must(Open(c.Dataset))
	return c
}
