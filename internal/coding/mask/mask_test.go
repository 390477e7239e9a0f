package mask

import (
	"slices"
	"testing"

	"github.com/gridpress/gridpress/internal/coding/bytecoder"
	"github.com/gridpress/gridpress/internal/wire"
)

func TestEveryMaskOfASmallBlockComesBack(t *testing.T) {
	const points = 12
	var coder Coder
	for _, shape := range []Shape{{1, 1, 12}, {1, 2, 6}, {1, 4, 3}, {1, 12, 1}, {2, 2, 3}, {3, 1, 4}, {3, 2, 2}} {
		for pattern := range 1 << points {
			want := make([]byte, points)
			got := make([]byte, points)
			for i := range want {
				want[i] = byte(pattern >> i & 1)
			}
			r := wire.NewReader(coder.Append(nil, Find(nil, want, 1), shape, bytecoder.Huff))
			runs, err := coder.Decode(nil, &r, shape)
			Paint(got, runs, 1)
			if err != nil || !slices.Equal(got, want) {
				t.Fatalf("%v in %+v came back as %v (error: %v)", want, shape, got, err)
			}
		}
	}
}
