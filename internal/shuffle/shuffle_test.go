package shuffle

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/gridpress/gridpress/internal/simd"
)

func TestEachByteGoesToItsPlane(t *testing.T) { simd.Each(func() { checkEveryWidth(t) }) }

func checkEveryWidth(t *testing.T) {
	t.Helper()
	noise := make([]byte, 300)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for width := 1; width <= 16; width++ {
		for size := range noise {
			src := noise[:size]
			want := bytes.Clone(src)
			count := size / width
			for i := range count * width {
				want[i%width*count+i/width] = src[i]
			}
			got := make([]byte, size)
			Apply(got, src, width)
			if !bytes.Equal(got, want) {
				t.Fatalf("%d bytes of width %d are shuffled wrongly", size, width)
			}
			Undo(got, want, width)
			if !bytes.Equal(got, src) {
				t.Fatalf("%d bytes of width %d do not come back", size, width)
			}
		}
	}
}
