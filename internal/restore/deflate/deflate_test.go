package deflate

import (
	"bytes"
	"compress/zlib"
	"crypto/sha256"
	"encoding/binary"
	"flag"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/guardpage"
	"github.com/gridpress/gridpress/internal/simd"
	"github.com/gridpress/gridpress/internal/synthetic"
)

var (
	freeze = flag.Bool("freeze", false, "write testdata/zlib.txt from Python's zlib")
	cases  = flag.Int("cases", 40, "how many random cases to compare with Python's zlib")
)

// A sample is an input with its settings.
type sample struct {
	src      []byte
	settings Settings
}

// newSample strings together pieces that reach the corners of the matchers and of the Huffman codes.
func newSample(seed int) sample {
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	settings := Level(seed % 10)
	if seed%3 == 0 && settings.Level > 0 {
		settings.WindowBits = uint8(9 + random.IntN(7))
		settings.MemoryLevel = uint8(1 + random.IntN(9))
		settings.Strategy = Strategy(random.IntN(5))
	}
	window := 1 << settings.WindowBits
	sizes := []int{random.IntN(12), random.IntN(3000), random.IntN(150_000), 2*window - random.IntN(margin+4),
		3*window - random.IntN(margin+4), 1<<(settings.MemoryLevel+6) - random.IntN(3)}
	size := sizes[random.IntN(len(sizes))]
	var src []byte
	for len(src) < size {
		src = appendPiece(src, 1+random.IntN(1<<random.IntN(17)), window, random)
	}
	return sample{src[:size:size], settings}
}

func appendPiece(src []byte, size, window int, random *rand.Rand) []byte {
	kind := random.IntN(7)
	alphabet := 2 + random.IntN(6)
	distance := []int{1, 2, 3, 4, 8, tooFar, tooFar + 1, window - margin - 1, window - margin}[random.IntN(9)]
	walk := random.IntN(256)
	for range size {
		next := byte(random.Uint32())
		switch {
		case kind == 1:
			next %= byte(alphabet)
		case kind == 2:
			walk += random.IntN(3) - 1
			next = byte(walk / alphabet)
		case kind == 3:
			// Counts that halve from symbol to symbol make words that are over the limit.
			for next = byte(random.IntN(4)); random.IntN(2) == 0; {
				next += 4
			}
		case kind == 4 && len(src) >= distance, kind == 5 && len(src) >= distance && random.IntN(alphabet*4) > 0:
			next = src[len(src)-distance]
		}
		src = append(src, next)
	}
	return src
}

// Level 0 depends on the room for output, which Python gives little by little and HDF5 at once.
const zlibScript = `
import ctypes, ctypes.util, hashlib, struct, sys, zlib
if "ng" in zlib.ZLIB_RUNTIME_VERSION:
    sys.exit("this is zlib-ng")
library = ctypes.CDLL(ctypes.util.find_library("z"))
while header := sys.stdin.buffer.read(8):
    level, window, memory, strategy, size = struct.unpack("<4BI", header)
    data = sys.stdin.buffer.read(size)
    if level == 0:
        room, used = ctypes.create_string_buffer(size + 1000), ctypes.c_ulong(size + 1000)
        library.compress2(room, ctypes.byref(used), data, ctypes.c_ulong(size), 0)
        stream = room.raw[: used.value]
    else:
        deflater = zlib.compressobj(level, zlib.DEFLATED, window, memory, strategy)
        stream = deflater.compress(data) + deflater.flush()
    print(hashlib.sha256(stream).hexdigest()[:16])
`

// zlibDigests returns the start of the SHA-256 of zlib's stream for each sample.
func zlibDigests(t *testing.T, samples []sample) string {
	var input []byte
	for _, s := range samples {
		input = append(input, s.settings.Level, s.settings.WindowBits, s.settings.MemoryLevel)
		input = append(input, byte(s.settings.Strategy))
		input = binary.LittleEndian.AppendUint32(input, uint32(len(s.src)))
		input = append(input, s.src...)
	}
	python := exec.Command("python3", "-c", zlibScript)
	python.Stdin = bytes.NewReader(input)
	digests, err := python.Output()
	if err != nil {
		t.Skipf("this test needs python3 with zlib itself, not zlib-ng: %v", err)
	}
	return string(digests)
}

func newSamples(firstSeed, count int) []sample {
	samples := make([]sample, count)
	for i := range samples {
		samples[i] = newSample(firstSeed + i)
	}
	return samples
}

func compareDigests(t *testing.T, samples []sample, digests string) {
	want := strings.Fields(digests)
	if len(want) != len(samples) {
		t.Fatalf("%d digests for %d samples", len(want), len(samples))
	}
	for i, s := range samples {
		src := guardpage.AtEnd(t, s.src)
		simd.Each(func() {
			digest := sha256.Sum256(Append(nil, src, s.settings))
			if fmt.Sprintf("%x", digest[:8]) != want[i] {
				t.Errorf("sample %d with %+v differs from zlib's under instruction set %d", i, s.settings, simd.Active)
			}
		})
	}
}

func TestFrozenStreams(t *testing.T) {
	const path = "testdata/zlib.txt"
	samples := newSamples(0, 300)
	if *freeze {
		if err := os.WriteFile(path, []byte(zlibDigests(t, samples)), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	digests, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	compareDigests(t, samples, string(digests))
}

func TestAgainstZlib(t *testing.T) {
	samples := newSamples(1000, *cases)
	compareDigests(t, samples, zlibDigests(t, samples))
}

func TestRemakes(t *testing.T) {
	for _, s := range newSamples(0, 60) {
		stream := Append([]byte("before"), s.src, s.settings)[len("before"):]
		if !Remakes(stream, s.src, s.settings) {
			t.Fatalf("%+v: its own stream is not recognized", s.settings)
		}
		for _, at := range []int{1, 2, len(stream) / 2, len(stream) - 2} {
			if !Begins(stream[:at+1], s.src, s.settings) || Remakes(stream[:at+1], s.src, s.settings) {
				t.Fatalf("%+v: the first %d of %d bytes are misjudged", s.settings, at+1, len(stream))
			}
			stream[at] ^= 1
			if Remakes(stream, s.src, s.settings) || Begins(stream[:at+1], s.src, s.settings) {
				t.Fatalf("%+v: a change at byte %d of %d goes unnoticed", s.settings, at, len(stream))
			}
			stream[at] ^= 1
		}
	}
}

func TestOriginWraps(t *testing.T) {
	src := bytes.Repeat([]byte("the same strings in every call, "), 100)
	want := Append(nil, src, Level(6))
	e := new(encoder)
	e.chains.nextOrigin = math.MaxUint32 - 2*ringSize
	for call := range 4 {
		if !bytes.Equal(e.encode(nil, src, Level(6), nil), want) {
			t.Fatalf("call %d depends on those before it", call)
		}
	}
}

func FuzzAppend(f *testing.F) {
	f.Add([]byte("abcabcabcabcabcabcabcabcabcabcabd"), uint8(6), uint8(15), uint8(8), uint8(0))
	f.Fuzz(func(t *testing.T, src []byte, level, windowBits, memoryLevel, strategy uint8) {
		settings := Settings{level % 16, windowBits % 16, memoryLevel % 16, Strategy(strategy % 8)}
		if settings.Validate() != nil {
			return
		}
		reader, err := zlib.NewReader(bytes.NewReader(Append(nil, src, settings)))
		if err != nil {
			t.Fatal(err)
		}
		got, err := io.ReadAll(reader)
		if err != nil || !bytes.Equal(got, src) {
			t.Fatalf("the stream does not inflate to its input: %v", err)
		}
	})
}

func BenchmarkAppend(b *testing.B) {
	recipe := synthetic.Recipe{Kind: synthetic.Named("binary"), Type: element.Float32, Shape: []int{360, 720}}
	values := recipe.Make(1)
	shuffled := make([]byte, len(values))
	for i, value := range values {
		shuffled[i%4*(len(values)/4)+i/4] = value
	}
	for _, level := range []int{1, 4, 6, 9} {
		b.Run(fmt.Sprint("level", level), func(b *testing.B) {
			b.SetBytes(int64(len(shuffled)))
			var stream []byte
			for b.Loop() {
				stream = Append(stream[:0], shuffled, Level(level))
			}
		})
	}
}
