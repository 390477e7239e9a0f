package ncfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"testing"
)

// oneRecordVariable is the header of a classic file with 3 records of one short, which start at byte 80.
func oneRecordVariable() []byte {
	header := []byte("CDF\x01")
	for _, word := range []uint32{3, 10, 1, 1, 't' << 24, 0, 0, 0, 11, 1, 1, 'v' << 24, 1, 0, 0, 0, 3, 4, 80} {
		header = binary.BigEndian.AppendUint32(header, word)
	}
	return header
}

func TestALoneRecordVariableIsNotPadded(t *testing.T) {
	if l, err := readClassicLayout(bytes.NewReader(oneRecordVariable()), 86); l.end != 86 || err != nil {
		t.Errorf("got %v, %v", l, err)
	}
}

func FuzzClassicLayout(f *testing.F) {
	f.Add(oneRecordVariable())
	f.Fuzz(func(t *testing.T, header []byte) {
		if l, err := readClassicLayout(bytes.NewReader(header), int64(len(header))); err == nil && !(l.end >= 0) {
			t.Errorf("the data ends at %v", l.end)
		}
	})
}

func FuzzStages(f *testing.F) {
	f.Add([]byte("abcabcabcabcabcabcabcabcabcabcabcabcabcabcabc, and then literals"))
	f.Add(bytes.Repeat([]byte{0xff, 0, 0}, 400))
	f.Fuzz(func(t *testing.T, chunk []byte) {
		for _, id := range []int{Deflate, Shuffle, Fletcher32, LZF, Zstd} {
			params := []uint32{3}
			stored, _ := stages[id].encode(nil, chunk, params, len(chunk))
			decoded, err := stages[id].decode(nil, stored, params, len(chunk))
			if err != nil || !bytes.Equal(decoded, chunk) {
				t.Errorf("filter %d: %v", id, err)
			}
			_, _ = stages[id].decode(nil, chunk, params, 100) // as damage, it must only not panic
		}
	})
}

func TestAStreamedFileHasTheRecordsThatItsLengthTells(t *testing.T) {
	header := oneRecordVariable()
	copy(header[4:], "\xff\xff\xff\xff")
	for size, want := range map[int64][2]float64{80: {0, 80}, 86: {3, 86}, 87: {4, 88}} { // the last is truncated
		l, err := readClassicLayout(bytes.NewReader(header), size)
		if err != nil || [2]float64{float64(l.records), l.end} != want {
			t.Errorf("%d bytes: got %v, %v", size, l, err)
		}
	}
}

func TestAFilterMayEnlargeAChunkForTheNext(t *testing.T) {
	noise := make([]byte, 4096)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for _, first := range []int{Deflate, Fletcher32, LZF, Zstd} {
		for _, second := range []int{Deflate, Shuffle, Fletcher32, LZF, Zstd} {
			v := Variable{Storage: Storage{Filters: []Filter{{ID: first}, {ID: second}}}}
			decoded := make([]byte, len(noise))
			stored, err := v.EncodeChunk(nil, noise)
			err = errors.Join(err, v.DecodeChunk(decoded, stored, 0))
			if err != nil || !bytes.Equal(decoded, noise) {
				t.Errorf("filters %d, %d: %v", first, second, err)
			}
		}
	}
}

func TestFletcher32FollowsItsDefinition(t *testing.T) {
	noise := make([]byte, 3*fletcherBlock)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	// Words of all ones bring the sums nearest to overflowing, and make them multiples of the modulus.
	for _, data := range [][]byte{noise, bytes.Repeat([]byte{0xff}, len(noise)), make([]byte, len(noise))} {
		for size := 0; size <= len(data); size += 1 + size/64 {
			padded := append(bytes.Clone(data[:size]), 0)
			var sum, sumOfSums uint64
			for at := 0; at < size; at += 2 {
				sum += uint64(binary.BigEndian.Uint16(padded[at:]))
				sumOfSums += sum
			}
			want := uint32(foldCarries(sumOfSums)<<16 | foldCarries(sum))
			if got := fletcher32(data[:size]); got != want {
				t.Fatalf("%d bytes: got %x, want %x", size, got, want)
			}
		}
	}
}
