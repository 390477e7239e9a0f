package jpeg2000

import (
	"bytes"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"unsafe"

	"github.com/gridpress/gridpress/internal/guardpage"
	"github.com/gridpress/gridpress/internal/simd"
)

// agree runs a function with each instruction set. The right values of valid codestreams are tested with the whole
// reader.
func agree[T comparable](t *testing.T, run func() []T) {
	t.Helper()
	var results [][]T
	simd.Each(func() {
		results = append(results, run())
		if !slices.Equal(results[len(results)-1], results[0]) {
			t.Fatalf("instruction set %d gives other values", simd.Active)
		}
	})
}

func TestPassesAgreeOnRandomBytesWithinTheDecoder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	fresh := newBlockDecoder()
	// The collector does not see pointers in guarded memory: the tables are global, and fresh keeps the words.
	fresh.words = make([]uint32, 0, 1024)
	d := (*blockDecoder)(unsafe.Pointer(&guardpage.AtEnd(t, make([]uint64, unsafe.Sizeof(*fresh)/8))[0]))
	*d = *fresh
	for range 200 {
		block := codeBlock{width: 1 + random.IntN(64), height: 1 + random.IntN(64), orientation: random.IntN(4)}
		block.planes = 1 + random.IntN(maxPlanes)
		block.passes = 1 + random.IntN(3*block.planes-2)
		block.data = make([]byte, random.IntN(2000))
		for i := range block.data {
			block.data[i] = byte(random.UintN(255))
		}
		agree(t, func() []int32 {
			image := guardpage.AtEnd(t, make([]int32, block.width*block.height))
			d.decode(&block, image, block.width)
			return image
		})
	}
	if &d.words[0] != &fresh.words[:1][0] {
		t.Error("the words have moved")
	}
}

func TestRowKernelsStayWithinTheirSlices(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for size := 1; size < 40; size++ {
		values := make([]int32, size)
		for i := range values {
			values[i] = int32(random.Uint32())
		}
		agree(t, func() []uint32 {
			a := guardpage.AtEnd(t, values)
			b := guardpage.AtEnd(t, values)
			src := guardpage.AtEnd(t, values)
			both := guardpage.AtEnd(t, make([]int32, 2*size))
			samples := guardpage.AtEnd(t, make([]uint32, 2*size))
			update(a, src, src, b)
			predict(b, src, a, src)
			interleave(both, a, b)
			toSamples(samples, both, 1<<30)
			return samples
		})
	}
}

func FuzzDecode(f *testing.F) {
	start := []byte{0xff, 0x4f, 0xff, 0x51}
	for _, name := range []string{"jpeg2000", "irreversible"} {
		file, err := os.ReadFile("../../../testdata/grib/" + name + ".grib")
		if err != nil {
			f.Fatal(err)
		}
		for _, rest := range bytes.Split(file, start)[1:] {
			f.Add(slices.Concat(start, rest[:bytes.Index(rest, []byte("7777"))]))
		}
	}
	d := new(Decoder)
	f.Fuzz(func(t *testing.T, src []byte) {
		c, err := readCodestream(src)
		if err != nil || uint64(c.width)*uint64(c.height) > 1<<17 {
			return
		}
		agree(t, func() (samples []uint32) {
			err := d.Decode(src, c.width*c.height, 1, func(batch []uint32) { samples = append(samples, batch...) })
			if err == nil && len(samples) != c.width*c.height {
				t.Fatalf("%d samples of %d x %d", len(samples), c.width, c.height)
			}
			return samples
		})
	})
}
