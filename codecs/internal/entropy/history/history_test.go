package history

import (
	"math/rand/v2"
	"testing"
)

func TestEightAtOnceFollowTheFormat(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	meanOf := func(a, b byte) byte { return byte((int(a) + int(b) + 1) / 2) }
	for range 100 {
		var above [Batch + 2*Reach]byte
		var earlier, sizes, flags, history [Batch]byte
		for _, bytes := range [][]byte{above[:], earlier[:], sizes[:], flags[:]} {
			for i := range bytes {
				bytes[i] = byte(random.Uint32())
			}
		}
		SetMagnitudes(&history, &above)
		Blend(&history, &earlier)
		Remember(&history, &sizes, &flags)
		for i, got := range history {
			want := meanOf(meanOf(above[i+1], above[i+3]), meanOf(meanOf(above[i], above[i+4]), above[i+2]))
			want = meanOf(want, earlier[i])
			if flags[i]&Skip == 0 {
				want = meanOf(want, sizes[i])
			}
			if got != want {
				t.Fatalf("point %d has history %d, not %d", i, got, want)
			}
		}
	}
}
