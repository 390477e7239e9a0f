package filter

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gridpress/gridpress"
)

var floats = Dataset{Class: classFloat, Size: 4, Chunk: []int{2, 30, 41}}

func smoothChunk(n int) (chunk []byte) {
	for i := range n {
		value := math.Round(64*(280+20*math.Sin(float64(i)/50))) / 64
		chunk = binary.LittleEndian.AppendUint32(chunk, math.Float32bits(float32(value)))
	}
	return chunk
}

// hdf5Shuffle is the shuffle filter as HDF5 documents it: a partial element stays at the end.
func hdf5Shuffle(chunk []byte, width int) []byte {
	n := len(chunk) / width
	out := slices.Clone(chunk)
	for i := range n * width {
		out[i%width*n+i/width] = chunk[i]
	}
	return out
}

func derive(t testing.TB, d Dataset) []uint32 {
	t.Helper()
	params, err := Derive(nil, d)
	if err != nil {
		t.Fatal(err)
	}
	return params
}

func decode(stored []byte, params []uint32) ([]byte, error) {
	size, err := DecodedSize(stored, params)
	if err != nil {
		return nil, err
	}
	chunk := make([]byte, size)
	return chunk, Decode(chunk, stored)
}

func roundTrip(t testing.TB, chunk []byte, params []uint32) (stored []byte) {
	t.Helper()
	original := slices.Clone(chunk)
	stored, err := AppendEncode(nil, chunk, params)
	if err != nil {
		t.Fatal(err)
	}
	for _, known := range [][]uint32{params, nil} {
		decoded, err := decode(stored, known)
		if err != nil || !bytes.Equal(decoded, original) || !bytes.Equal(chunk, original) {
			t.Fatalf("%d bytes with parameters %v did not come back: %v", len(chunk), known, err)
		}
	}
	return stored
}

func TestDerive(t *testing.T) {
	deep := slices.Repeat([]int{2}, 17)
	for name, test := range map[string]struct {
		given   []uint32
		dataset Dataset
		want    []uint32
	}{
		"no parameters":   {nil, floats, []uint32{0, 1, 9, 0, 0, 2, 30, 41, 0}},
		"another shape's": {[]uint32{2, 1, 3, 1, 1, 7, 7, 7, 7}, floats, []uint32{2, 1, 9, 0, 0, 2, 30, 41, 2}},
		"big-endian int16": {
			[]uint32{1}, Dataset{Size: 2, Signed: true, BigEndian: true, Chunk: []int{9}},
			[]uint32{1, 1, 3, 1, 0, 9, 1},
		},
		"half floats":  {nil, Dataset{Class: classFloat, Size: 2, Chunk: []int{9}}, []uint32{0, 1, 4, 0, 0, 9, 0}},
		"long doubles": {nil, Dataset{Class: classFloat, Size: 16, Chunk: []int{9}}, []uint32{0}},
		"compounds":    {[]uint32{1, 1, 9, 0, 0, 9}, Dataset{Class: 6, Size: 4, Chunk: []int{9}}, []uint32{1}},
		"17 dimensions": {
			nil, Dataset{Size: 1, Chunk: deep},
			slices.Concat([]uint32{0, 1, 2, 0, 0, 16}, slices.Repeat([]uint32{2}, 13), []uint32{0}),
		},
	} {
		got, err := Derive(test.given, test.dataset)
		diff := cmp.Diff(test.want, got)
		if err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
	if _, err := Derive([]uint32{3}, floats); !errors.Is(err, gridpress.ErrArgument) {
		t.Errorf("level 3 gave %v", err)
	}
}

func TestAChunkIsABareStream(t *testing.T) {
	chunk := smoothChunk(count(floats.Chunk))
	want, err := gridpress.AppendEncodeBytes(nil, chunk, floats.Layout(), gridpress.Options{})
	got := roundTrip(t, chunk, derive(t, floats))
	if err != nil || !bytes.Equal(got, want) {
		t.Errorf("the stored chunk is not the array's stream: %v", err)
	}
}

func TestFiltersAheadCostOnlyTheEnvelope(t *testing.T) {
	for _, width := range []int{1, 2, 4, 8} {
		dataset := Dataset{Size: width, Chunk: []int{25, 40}}
		array := smoothChunk(1000 * width / 4)
		plain := len(roundTrip(t, array, derive(t, dataset)))
		pipelines := [][]int{{shuffleID}, {fletcher32ID}, {shuffleID, fletcher32ID}, {fletcher32ID, shuffleID}}
		for _, before := range pipelines {
			chunk := slices.Clone(array)
			for _, id := range before {
				if id == shuffleID {
					chunk = hdf5Shuffle(chunk, width)
				} else {
					chunk = append(chunk, 1, 2, 3, 4)
				}
			}
			dataset.Before = before
			size := len(roundTrip(t, chunk, derive(t, dataset)))
			if size > plain+maxEnvelopeSize {
				t.Errorf("%d-byte elements behind %v take %d bytes, against %d alone", width, before, size, plain)
			}
		}
	}
}

func TestAnyBytesOfAnyLengthComeBack(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	params := derive(t, Dataset{Class: classFloat, Size: 8, Chunk: []int{3, 2}, Before: []int{fletcher32ID, shuffleID}})
	for size := range 60 {
		chunk := make([]byte, size)
		_, _ = random.Read(chunk)
		roundTrip(t, chunk, params)
	}
}

func TestDamageToTheEnvelopeIsFound(t *testing.T) {
	dataset := floats
	dataset.Before = []int{shuffleID, fletcher32ID}
	params := derive(t, dataset)
	stored := roundTrip(t, smoothChunk(count(floats.Chunk)+1), params)
	for bit := range 8 * maxEnvelopeSize {
		damaged := slices.Clone(stored)
		damaged[bit/8] ^= 1 << (bit % 8)
		for _, chunk := range [][]byte{damaged, stored[:bit/8]} {
			if _, err := decode(chunk, params); !errors.Is(err, gridpress.ErrDamaged) {
				t.Fatalf("damage at bit %d gave %v", bit, err)
			}
		}
	}
}

func TestAnotherDatasetsChunkIsRefused(t *testing.T) {
	small := Dataset{Class: classFloat, Size: 4, Chunk: []int{10}}
	stored := roundTrip(t, smoothChunk(10), derive(t, small))
	if _, err := DecodedSize(stored, derive(t, floats)); !errors.Is(err, gridpress.ErrDamaged) {
		t.Errorf("got %v", err)
	}
}

// FuzzParameters takes each byte as a parameter, with 255 standing for the largest.
func FuzzParameters(f *testing.F) {
	f.Add([]byte{}, []byte("no parameters"))
	f.Add([]byte{0, 1, 9, 0, 0, 4, 5, 0}, smoothChunk(20))
	f.Add([]byte{1, 1, 10, 1, 2, 10, 1}, smoothChunk(21))
	f.Add([]byte{2, 1, 3, 0, 1, 255, 255, 255, 2}, smoothChunk(4))
	f.Add([]byte{0, 1, 9, 0, 1, 0, 0}, roundTrip(f, smoothChunk(1), []uint32{0, 1, 9, 0, 1, 1, 0}))
	f.Fuzz(func(t *testing.T, numbers, chunk []byte) {
		var params []uint32
		for _, n := range numbers {
			params = append(params, uint32(n))
			if n == math.MaxUint8 {
				params[len(params)-1] = math.MaxUint32
			}
		}
		if size, err := DecodedSize(chunk, params); err == nil && size < 1<<20 {
			_ = Decode(make([]byte, size), chunk) // it must not panic
		}
		derived, err := Derive(params, floats)
		if err != nil {
			if _, err := AppendEncode(nil, chunk, params); !errors.Is(err, gridpress.ErrArgument) {
				t.Fatalf("parameters %v gave %v", params, err)
			}
			return
		}
		want := derive(t, floats)
		if !slices.Equal(derived[1:len(derived)-1], want[1:len(want)-1]) {
			t.Fatalf("parameters %v leaked into %v", params, derived)
		}
		roundTrip(t, chunk, params)
	})
}
