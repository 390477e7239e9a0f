//go:build !race && !guardpages

package gridpress

import (
	"testing"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/synthetic"
)

func TestSteadyStateAllocatesNothing(t *testing.T) {
	for _, name := range []string{"binary-by-plane", "decimal", "unpacked-twice", "signed", "rain"} {
		for _, level := range []Level{Fast, Default} {
			shape := []int{3, 100, 120}
			recipe := synthetic.Recipe{Kind: synthetic.Named(name), Type: Float32, Shape: shape, Holes: true}
			values := element.View[float32](recipe.Make(1))
			var blob []byte
			decoded := make([]float32, len(values))
			count := testing.AllocsPerRun(10, func() {
				var err error
				blob, err = AppendEncode(blob[:0], values, shape, Options{Level: level})
				if err == nil {
					err = DecodeInto(decoded, blob, 1)
				}
				if err != nil {
					t.Fatal(err)
				}
			})
			if count > 0 {
				t.Errorf("%s at %v: %v allocations", name, level, count)
			}
		}
	}
}
