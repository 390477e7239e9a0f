package lossy

import (
	"bytes"
	"fmt"
	"math"
	"math/bits"
	"testing"

	"github.com/gridpress/gridpress/codecs"
	"github.com/gridpress/gridpress/internal/cf"
	"github.com/gridpress/gridpress/internal/element"
)

func quantized(t *testing.T, require string, c Chunk) Chunk {
	t.Helper()
	c.Data, c.Origin = bytes.Clone(c.Data), nil
	if err := variable(t, require, c.Shape).Quantize(c.Data, c); err != nil {
		t.Fatal(err)
	}
	return c
}

func exactSize(c Chunk) int {
	return len(codecs.Append(nil, codecs.Array{Type: c.Type, Shape: c.Shape, Data: c.Data}, codecs.Options{}))
}

// A coder that was told the grid would store each value's number on it. The exact coder must find as much by itself.
func TestTheExactCoderFindsTheGrid(t *testing.T) {
	wide := func(plane, row, col int) float64 {
		return math.Exp(4*wave(plane, row, col) + roughness(plane, row, col))
	}
	narrow := func(plane, row, col int) float64 { return 280 + 9*wave(plane, row, col) + 9*roughness(plane, row, col) }
	// ratios returns how many rungs within a relative bound lie between 1 and x.
	ratios := func(x, share float64) float64 { return math.Log(x) / math.Log((1+share)/(1-share)) }
	type grid struct {
		require string
		value   func(plane, row, col int) float64
		number  func(x float64) float64
	}
	grids := []grid{
		{"abs=0.07", narrow, func(x float64) float64 { return x / 0.14 }},
		{"abs=0.07|rel=1e-6", narrow, func(x float64) float64 { return x / 0.14 }},
		{"abs=1|rel=1%", wide, func(x float64) float64 { return min(x, 100)/2 + ratios(max(1, x/100), 0.01) }},
		{"abs=1,rel=1%", wide, func(x float64) float64 { return max(x, 100)/2 + ratios(min(x, 100), 0.01) }},
	}
	for _, share := range []float64{0.05, 0.01, 0.001, 0.0002} {
		number := func(x float64) float64 { return ratios(x, share) }
		grids = append(grids, grid{fmt.Sprint("rel=", share), wide, number})
		if share < 0.01 { // wider ones leave so few values that luck decides
			grids = append(grids, grid{fmt.Sprint("rel=", share), narrow, number})
		}
	}
	for _, g := range grids {
		for _, shape := range [][]int{{1, 90, 91}, {4, 100, 200}} {
			told := exactSize(
				floatChunk(shape, func(p, r, c int) float64 { return math.Round(g.number(g.value(p, r, c))) }),
			)
			found := exactSize(quantized(t, g.require, floatChunk(shape, g.value)))
			// The encoder may give up 3% on either for a quicker entropy coder.
			if found > told*108/100 {
				t.Errorf("%s in %v takes %d bytes, and its numbers %d", g.require, shape, found, told)
			}
		}
	}
}

func TestQuantizeKeepsTheDefaultFillInAnyPiece(t *testing.T) {
	for _, other := range []float64{cf.DefaultFloatFill, 3} {
		c := floatChunk([]int{2}, func(_, _, col int) float64 { return []float64{9.96921e36, other}[col] })
		got := element.View[float32](quantized(t, "rel=1%", c).Data)[0]
		if got != 9.96921e36 {
			t.Errorf("beside %v it became %v", other, got)
		}
	}
}

func TestQuantizingInPiecesOrTwiceChangesNothing(t *testing.T) {
	whole := floatChunk(
		[]int{4, 30, 30},
		func(plane, row, col int) float64 { return wave(plane, row, col) * math.Pow(4, float64(plane)) },
	)
	for _, require := range []string{
		"abs=0.01", "abs=0.3,min=0", "rel=1%", "abs=0.01|rel=5%", "abs=0.1,rel=1%",
		"abs=0.003|rel=3%,abs=0.7", "keep-bits=5", "gradient=0.1@1",
	} {
		once := quantized(t, require, whole)
		if bytes.Equal(once.Data, whole.Data) || !bytes.Equal(quantized(t, require, once).Data, once.Data) {
			t.Errorf("%s: the first time changes nothing, or the second does", require)
		}
		for i, want := range cut(once, []int{1, 10, 6}) {
			got := quantized(t, require, cut(whole, []int{1, 10, 6})[i])
			if !bytes.Equal(got.Data, want.Data) {
				t.Errorf("%s: the piece at %v is on another grid", require, want.Origin)
				break
			}
		}
	}
}

func TestQuantizeLeavesACoarserLatticeAlone(t *testing.T) {
	c := floatChunk(
		[]int{8, 30, 30},
		func(plane, row, col int) float64 { return float64(plane)/7 + math.Floor(64*wave(plane, row, col))/64 },
	)
	if !bytes.Equal(quantized(t, "abs=1e-4", c).Data, c.Data) {
		t.Error("the values changed")
	}
}

func TestQuantizeJudgesItsGainOnAllOfALargeArray(t *testing.T) {
	c := floatChunk([]int{2, 5, 200, 200}, func(plane, row, col int) float64 {
		if plane == 5 { // the middle alone is on a coarse lattice
			return math.Floor(64*wave(plane, row, col)) / 64
		}
		return math.Floor(0x1p20*wave(plane, row, col)+99*roughness(plane, row, col)) / 0x1p20
	})
	rounded := exactSize(quantized(t, "abs=1e-4", c))
	exact := exactSize(c)
	if rounded > exact/2 {
		t.Errorf("%d bytes became %d", exact, rounded)
	}
}

func TestQuantizeForGzipLeavesLowBitsZero(t *testing.T) {
	c := floatChunk([]int{30, 30}, func(plane, row, col int) float64 { return 6 + wave(plane, row, col) })
	for require, zeros := range map[string]int{"abs=0.01": 15, "rel=1%": 17, "mean-abs=0.01": 16} {
		quantized := make([]byte, len(c.Data))
		union := uint32(0)
		if err := variable(t, require, c.Shape).QuantizeForGzip(quantized, c); err != nil {
			t.Fatal(err)
		}
		for _, word := range element.View[uint32](quantized) {
			union |= word
		}
		got := bits.TrailingZeros32(union)
		if got != zeros {
			t.Errorf("%s leaves %d zero bits, not %d", require, got, zeros)
		}
	}
}
