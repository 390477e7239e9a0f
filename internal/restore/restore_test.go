package restore

import (
	"bytes"
	"compress/zlib"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ncfile"
)

var (
	contiguous ncfile.Storage
	shuffled   = ncfile.Filter{ID: ncfile.Shuffle, Optional: true}
	checked    = ncfile.Filter{ID: ncfile.Fletcher32}
)

func deflated(level uint32) ncfile.Filter {
	return ncfile.Filter{ID: ncfile.Deflate, Optional: true, Params: []uint32{level}}
}

// chunked gives chunks that pass the edges of a sample's variables on every axis.
func chunked(filters ...ncfile.Filter) ncfile.Storage {
	return ncfile.Storage{Chunks: []int{2, 20, 32}, Filters: filters}
}

// assertComesBack also requires that no values were kept as bytes: the samples' would not fit the limit.
func assertComesBack(t *testing.T, path string, limit int64) {
	t.Helper()
	c := compressSample(t, path)
	if c.record.Length() > limit {
		t.Errorf("the record takes %d bytes: %s", c.record.Length(), c.reason)
	}
	var rebuilt bytes.Buffer
	err := errors.Join(c.record.Check(c.Dataset), c.record.Rebuild(&rebuilt, c.Dataset, Options{}))
	if err != nil || !bytes.Equal(rebuilt.Bytes(), must(os.ReadFile(path))) {
		t.Errorf("the source does not come back: %v", err)
	}
}

func TestClassicFilesComeBack(t *testing.T) {
	for _, format := range []ncfile.Format{ncfile.Classic, ncfile.Offset64, ncfile.CDF5} {
		s := newSample(format, 7).add("map", element.Float64, contiguous, "y", "x")
		s.add("odd", element.Int8, contiguous, "t", "y", "x").add("x", element.Int16, contiguous, "t", "x")
		s.add("t", element.Float32, contiguous, "t").add("scalar", element.Int32, contiguous)
		assertComesBack(t, s.write(t), 600)
	}
}

func TestRecordsOfAnySizeComeBack(t *testing.T) {
	samples := map[string]*sample{
		"none": newSample(ncfile.Classic, 0).add("a", element.Int16, contiguous, "t", "x"),
		"lone": newSample(ncfile.Classic, 99).add("a", element.Int16, contiguous, "t", "x"),
		"tiny": newSample(ncfile.Classic, 70000).add("a", element.Int16, contiguous, "t").
			add("b", element.Float32, contiguous, "t"),
		"large": newSample(ncfile.Classic, 2).add("a", element.Int32, contiguous, "t", "long").
			add("b", element.Int8, contiguous, "t", "x"),
	}
	for name, s := range samples {
		t.Run(name, func(t *testing.T) { assertComesBack(t, s.write(t), 500) })
	}
}

func TestOddPaddingAndEndsComeBack(t *testing.T) {
	s := newSample(ncfile.Classic, 40).add("a", element.Int16, contiguous, "t", "x")
	path := s.add("b", element.Int8, contiguous, "t", "x").write(t)
	data := must(os.ReadFile(path))
	const recordSize = 124 + 64
	data[len(data)-recordSize-1] = 0xab
	for _, edited := range [][]byte{data[:len(data)-3], append(data, "trailer"...)} {
		check(os.WriteFile(path, edited, 0o600))
		assertComesBack(t, path, 500)
	}
}

func TestEveryPipelineComesBack(t *testing.T) {
	pipelines := map[string][]ncfile.Filter{
		"none":           nil,
		"level 0":        {deflated(0)},
		"level 1":        {deflated(1)},
		"shuffle":        {shuffled},
		"checksum first": {checked, shuffled, deflated(4)},
		"checksum last":  {shuffled, deflated(9), checked},
	}
	for name, filters := range pipelines {
		t.Run(name, func(t *testing.T) {
			s := newSample(ncfile.NetCDF4, 3).add("v", element.Float32, chunked(filters...), "t", "y", "x")
			assertComesBack(t, s.add("map", element.Int16, contiguous, "y", "x").write(t), 1500)
		})
	}
}

// writeChunks writes a source of one variable, whose chunks are encoded in Go and hold other bytes past its edges.
func writeChunks(t *testing.T, filters ...ncfile.Filter) string {
	needLibraries(t)
	s := newSample(ncfile.NetCDF4, 3).add("v", element.Float32, chunked(filters...), "t", "y", "x")
	v := s.Variables[0]
	path := t.TempDir() + "/source.nc"
	w := must(ncfile.CreateHDF5(path, &s.Dataset))
	for chunk := range ncfile.WholeBox(v.Shape).Tiles(v.Storage.Chunks) {
		values := bytes.Repeat([]byte("stale"), chunk.Len()*v.Type.Size/5)
		check(v.Values.Read(chunk, values))
		check(w.WriteChunk(v, chunk.Start, must(v.EncodeChunk(nil, values))))
	}
	check(w.Close())
	return path
}

func TestStaleBytesInEdgeChunksComeBack(t *testing.T) {
	assertComesBack(t, writeChunks(t, checked), 2000)
}

func TestStoredBlocksMayEndAnywhere(t *testing.T) {
	contents := bytes.Repeat([]byte("grid"), 100)
	description := []byte{0x78, 0x01, 7, 0, 0, 0, 1, 1}
	stream := appendStoredBlocks(nil, contents, description)
	if !bytes.Equal(must(io.ReadAll(must(zlib.NewReader(bytes.NewReader(stream))))), contents) {
		t.Error("the stream holds other bytes")
	}
	if !bytes.Equal(describeStoredBlocks(stream), description) {
		t.Error("the stream is described in another way")
	}
}

// The chunks that Go deflates are not those of zlib.
func TestChunksOfAnotherDeflaterComeBack(t *testing.T) {
	path := writeChunks(t, shuffled, deflated(5), checked)
	assertComesBack(t, path, int64(len(must(os.ReadFile(path)))/2))
}

func TestWhatCannotBeRemadeIsKeptAndExplained(t *testing.T) {
	path := writeChunks(t, ncfile.Filter{ID: ncfile.LZF})
	assertComesBack(t, path, math.MaxInt64)
	if got := compressSample(t, path).reason; !strings.HasPrefix(got, "v: HDF5 filter 32000") {
		t.Errorf("the reason is %q", got)
	}
}

func TestTheRecordDependsOnNeitherThreadsNorReads(t *testing.T) {
	path := newSample(ncfile.NetCDF4, 5).add("v", element.Int16, chunked(deflated(2)), "t", "y", "x").write(t)
	want := must(io.ReadAll(compressSample(t, path).record.data))
	source := openSource(path)
	defer source.Close()
	recorder := must(NewRecorder(path, source, Options{Threads: 7}))
	defer recorder.Close()
	record := must(recorder.Finish(hashOf(path), int64(len(want))))
	defer record.Close()
	if !bytes.Equal(must(io.ReadAll(record.data)), want) {
		t.Error("the records differ")
	}
	_, err := recorder.Finish(hashOf(path), int64(len(want))-1)
	if !errors.Is(err, ErrTooLarge) {
		t.Errorf("past the limit, got %v", err)
	}
}

func TestChangesAreNoticed(t *testing.T) {
	changes := map[string]func(v *ncfile.Variable){
		"values": func(v *ncfile.Variable) { v.Values = ncfile.InMemory(make([]byte, v.Size()), v.Shape) },
		"name":   func(v *ncfile.Variable) { v.Path = "/other" },
		"shape":  func(v *ncfile.Variable) { v.Shape = []int{2, 45, 61} },
	}
	for _, storage := range []ncfile.Storage{chunked(), chunked(deflated(1))} {
		path := newSample(ncfile.NetCDF4, 3).add("v", element.Int16, storage, "t", "y", "x").write(t)
		for name, change := range changes {
			c := compressSample(t, path)
			change(c.ByNetCDFPath()["/v"])
			err := c.record.Rebuild(io.Discard, c.Dataset, Options{})
			if !errors.Is(err, ErrChanged) {
				t.Errorf("%s: got %v", name, err)
			}
			c.Close()
		}
	}
}

func annexOf(data []byte) *ncfile.Dataset {
	return &ncfile.Dataset{Annex: io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))}
}

func TestEveryFlippedByteIsDamageAndOtherBytesAreNoRecord(t *testing.T) {
	path := newSample(ncfile.Classic, 3).add("v", element.Int16, contiguous, "t", "x").write(t)
	data := must(io.ReadAll(compressSample(t, path).record.data))
	for i := range data {
		flipped := slices.Clone(data)
		flipped[i] ^= 0x10
		_, err := Open(annexOf(flipped))
		if !errors.Is(err, ErrDamaged) {
			t.Fatalf("byte %d: got %v", i, err)
		}
	}
	for _, d := range []*ncfile.Dataset{{}, annexOf(make([]byte, len(data)))} {
		_, err := Open(d)
		if !errors.Is(err, ErrNoRecord) {
			t.Errorf("got %v", err)
		}
	}
}

// series is values in chunks that span the whole first axis. It counts the chunks that are read.
type series struct {
	ncfile.Values
	grain []int
	reads *atomic.Int64
}

func (s series) Grain() []int { return s.grain }

func (s series) Read(box ncfile.Box, dst []byte) error {
	s.reads.Add(1)
	return s.Values.Read(box, dst)
}

func TestMapsFromSeriesDecodeEachChunkOnce(t *testing.T) {
	const steps, chunks = 40, 3 * 4
	v := newSample(ncfile.Classic, steps).add("v", element.Int16, contiguous, "t", "y", "x").Variables[0]
	plain := v.Values
	var reads atomic.Int64
	v.Values = series{plain, []int{steps, 20, 20}, &reads}
	g := gatherer{cores: newCores(0), usage: map[*ncfile.Variable]*usage{}}
	defer g.close()
	for step := range steps {
		part := Part{v, ncfile.Box{Start: []int{step, 0, 0}, Count: []int{1, 45, 61}}}
		p := piece{extent: &Extent{Size: 1, Parts: []Part{part}}}
		b := &batch{pieces: []piece{p}, bytes: spaceFor(p)}
		b.allocate()
		for _, r := range must(g.plan(t.Context(), b)) {
			check(r.run())
		}
		want := make([]byte, part.size())
		check(plain.Read(part.Box, want))
		if !bytes.Equal(b.values[0][0], want) {
			t.Fatalf("step %d has other values", step)
		}
	}
	if reads.Load() != chunks {
		t.Errorf("%d chunks were decoded %d times", chunks, reads.Load())
	}
}

func TestABatchEndsWhereAChunkStarts(t *testing.T) {
	const mapsPerChunk = 3
	v := &ncfile.Variable{Type: ncfile.NumberType(element.Float32), Shape: []int{12, 1000, 1000}}
	v.Values = series{grain: []int{mapsPerChunk, 1000, 1000}}
	var pieces []piece
	for step := range ncfile.WholeBox(v.Shape).Tiles([]int{1, 1000, 1000}) {
		part := Part{v, step}
		pieces = append(pieces, piece{extent: &Extent{Size: int64(part.size()), Parts: []Part{part}}})
	}
	count, bytes := firstBatch(pieces)
	if count != mapsPerChunk || bytes != mapsPerChunk*spaceFor(pieces[0]) {
		t.Errorf("the batch has %d pieces in %d bytes", count, bytes)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestAFailedWriteEndsRebuilding(t *testing.T) {
	c := compressSample(t, newSample(ncfile.Classic, 30).add("v", element.Int16, contiguous, "t", "y", "x").write(t))
	err := c.record.Rebuild(fullDisk{}, c.Dataset, Options{})
	if !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("got %v", err)
	}
}

func TestABatchThatSharesNoChunkEndsEarly(t *testing.T) {
	v := &ncfile.Variable{Type: ncfile.NumberType(element.Float32), Shape: []int{12, 400, 400}}
	v.Values = series{grain: []int{2, 400, 400}}
	var pieces []piece
	// The first four maps use up two chunks, and any fewer leave a part of one.
	for _, step := range []int{0, 2, 1, 3, 4, 5, 6, 7} {
		part := Part{v, ncfile.Box{Start: []int{step, 0, 0}, Count: []int{1, 400, 400}}}
		pieces = append(pieces, piece{extent: &Extent{Size: int64(part.size()), Parts: []Part{part}}})
	}
	if count, _ := firstBatch(pieces); count != 4 {
		t.Errorf("the batch has %d pieces", count)
	}
}
