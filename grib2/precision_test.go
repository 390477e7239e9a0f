package grib2

import (
	"math"
	"slices"
	"testing"
)

// The headers of a field of differences say nothing of how far its integers grow.
func TestFitsFloat32SeesIntegersGrow(t *testing.T) {
	outcomes := map[bool]int{}
	for i, f := range must(Parse(testFile("ncep"))) {
		layout := f.Packing.complexLayout()
		if f.Packing.Template != packingDifferences || layout.descriptorSize == 0 {
			continue
		}
		for _, sign := range []byte{0, 0x80} {
			for _, size := range []byte{0, 1, 0x7f} {
				file := messageOf(testFile("ncep"), i)
				// This is the top byte of the least difference, which every difference is counted from.
				file[must(Parse(file))[0].data.offset+int64(layout.order*layout.descriptorSize)] = sign | size
				changed := must(Parse(file))[0]
				isTooFine := func(value float64) bool {
					return math.Abs(float64(float32(value))-value) >= changed.Packing.Step()/2
				}
				want := !slices.ContainsFunc(must(changed.Values(nil)), isTooFine)
				if must(changed.FitsFloat32()) != want {
					t.Errorf("field %d with %#x: FitsFloat32 is not %v", i, sign|size, want)
				}
				outcomes[want]++
			}
		}
	}
	if len(outcomes) != 2 {
		t.Errorf("the outcomes are %v", outcomes)
	}
}
