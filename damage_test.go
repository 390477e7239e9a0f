package gridpress

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gridpress/gridpress/codecs"
	"github.com/gridpress/gridpress/internal/simd"
	"github.com/gridpress/gridpress/internal/synthetic"
)

// releasedStreams returns the streams of every method in testdata, released or new.
func releasedStreams(t testing.TB) (blobs [][]byte) {
	paths, err := filepath.Glob("testdata/*/*.gp")
	for _, path := range paths {
		var blob []byte
		blob, err = os.ReadFile(path)
		isKnown := slices.ContainsFunc(blobs, func(known []byte) bool { return bytes.Equal(known, blob) })
		if err == nil && len(blob) < 1<<15 && !isKnown {
			blobs = append(blobs, blob)
		}
	}
	if err != nil || len(blobs) == 0 {
		t.Fatalf("no streams in testdata (error: %v)", err)
	}
	return blobs
}

func decodeAll(blob []byte) ([]byte, error) {
	layout, err := ReadLayout(blob)
	if err != nil {
		return nil, err
	}
	data := make([]byte, layout.Size())
	return data, DecodeBytes(data, blob, 1)
}

func isStreamError(err error) bool {
	return errors.Is(err, ErrDamaged) || errors.Is(err, ErrUnsupported)
}

func TestDamageIsAnErrorOrHarmless(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	best := simd.Active
	defer func() { simd.Active = best }()
	for _, blob := range releasedStreams(t) {
		want, err := decodeAll(blob)
		if err != nil {
			t.Fatal(err)
		}
		for range max(1, 50**rounds/(1+len(want)>>17)) {
			simd.Active = simd.Set(random.IntN(int(best) + 1))
			broken := synthetic.Damage(blob, random)
			_, _ = Inspect(broken)
			got, err := decodeAll(broken)
			harmless := err == nil && bytes.Equal(got, want)
			if len(got) > len(want) || !harmless && !isStreamError(err) {
				t.Fatalf("%d bytes and error %v from %x", len(got), err, broken)
			}
		}
	}
}

func TestErrorsNameTheirCause(t *testing.T) {
	values := slices.Repeat([]int32{1, 5, 2}, 40)
	blob, err := Encode(values, []int{120}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	changed := func(at int, bits byte) []byte {
		other := bytes.Clone(blob)
		other[at] ^= bits
		return other
	}
	decode := func(blob []byte) error { _, _, err := Decode[int32](blob); return err }
	encode := func(shape []int, o Options) error { _, err := Encode(values, shape, o); return err }
	claim := func(shape ...int) error {
		return decode(header{Layout: Layout{Type: Int32, Shape: shape}}.append(nil))
	}
	for _, c := range []struct {
		err, kind error
		text      string
	}{
		{decode(nil), ErrDamaged, "truncated"},
		{decode([]byte("\x89HDF\r\n")), ErrDamaged, "not a gridpress stream"},
		{decode(blob[:len(blob)-1]), ErrDamaged, "truncated"},
		{decode(append(bytes.Clone(blob), 0)), ErrDamaged, "after the last block"},
		{decode(changed(2, 3)), ErrUnsupported, "format version 2"},
		{decode(changed(5, 1)), ErrDamaged, "header checksum"},
		{decode(changed(11, 0x70)), ErrUnsupported, "unknown method"},
		{decode(changed(len(blob)-1, 1)), ErrDamaged, "block 0: checksum mismatch"},
		{claim(1<<18, 1<<19), ErrDamaged, "truncated"},
		{claim(1<<30, 1<<30, 1<<30), ErrUnsupported, "limit of 2^40 bytes"},
		{DecodeInto(make([]float32, 120), blob, 1), ErrArgument, "holds int32, not float32"},
		{DecodeInto(make([]int32, 119), blob, 1), ErrArgument, "480 bytes"},
		{encode([]int{11, 11}, Options{}), ErrArgument, "needs 484 bytes"},
		{encode([]int{-1, -120}, Options{}), ErrArgument, "negative"},
		{encode(make([]int, 33), Options{}), ErrArgument, "limit of 32"},
		{encode([]int{120}, Options{Level: 3}), ErrArgument, "fast, default or max"},
		{encode([]int{120}, Options{Model: "lag0"}), ErrArgument, "unknown model"},
		{encode([]int{120}, Options{Coder: "gzip"}), ErrArgument, "unknown coder"},
		{encode([]int{120}, Options{Checksum: 2}), ErrArgument, "xxh3 or sha256"},
	} {
		if !errors.Is(c.err, c.kind) || !strings.Contains(c.err.Error(), c.text) {
			t.Errorf("got %v, want %q as %v", c.err, c.text, c.kind)
		}
	}
}

// FuzzPayload goes past the checksums, so that the parsers and kernels of every method see the damage.
func FuzzPayload(f *testing.F) {
	for _, blob := range releasedStreams(f) {
		s, err := openStream(blob, nil)
		axes := append([]int{1, 1, 1, 1}, s.Shape...)[len(s.Shape):]
		if err == nil && s.Len() > 0 && slices.Max(axes) < 256 {
			f.Add(byte(s.Type), byte(axes[0]), byte(axes[1]), byte(axes[2]), byte(axes[3]), byte(0), s.next().payload)
		}
	}
	best := simd.Active
	f.Fuzz(func(t *testing.T, elementType, a, b, c, d, set byte, payload []byte) {
		layout := Layout{Type: Type(elementType), Shape: []int{int(a), int(b), int(c), int(d)}}
		if !layout.Type.Valid() || layout.Len() == 0 || layout.Len() > 1<<16 || len(payload) == 0 {
			return
		}
		defer func() { simd.Active = best }()
		simd.Active = best - simd.Set(set)%(best+1)
		decode := codecs.Decode
		describe := codecs.Describe
		if payload[0] >= codecs.FirstLossyMethod {
			decode = decodeLossyBlock
			describe = describeLossyBlock
		}
		_, describeErr := describe(layout.Type, layout.Shape, payload)
		block := codecs.Array{Type: layout.Type, Shape: layout.Shape, Data: make([]byte, layout.Size())}
		for _, err := range []error{describeErr, decode(block, payload)} {
			if err != nil && !isStreamError(err) {
				t.Fatalf("an error of no known kind: %v", err)
			}
		}
	})
}

// FuzzRoundTrip gives the encoder any bits.
func FuzzRoundTrip(f *testing.F) {
	for i, blob := range releasedStreams(f) {
		layout, _ := ReadLayout(blob)
		if data, err := decodeAll(blob); err == nil && len(layout.Shape) > 0 && i%3 == 0 {
			cols := layout.Shape[len(layout.Shape)-1]
			f.Add(byte(layout.Type), byte(3), byte(cols), uint64(i), data[:min(len(data), 4096)])
		}
	}
	f.Fuzz(func(t *testing.T, elementType, planes, cols byte, seed uint64, data []byte) {
		layout := Layout{Type: Type(elementType), Shape: []int{int(planes%8) + 1, 1, int(cols) + 1}}
		if layout.Type.Valid() {
			layout.Shape[1] = len(data) / layout.Size()
			roundTrip(t, data[:layout.Size()], layout, randomOptions(rand.New(rand.NewPCG(seed, 0))))
		}
	})
}
