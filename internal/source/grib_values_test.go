package source

import (
	"bytes"
	"slices"
	"testing"

	"github.com/gridpress/gridpress/internal/ncfile"
)

func TestAPartOfAGRIBVariableIsThatPartOfTheWhole(t *testing.T) {
	for _, name := range []string{"products", "grids", "packings"} {
		dataset, err := openGRIB("../../testdata/grib/" + name + ".grib")
		if err != nil {
			t.Fatal(err)
		}
		for _, v := range dataset.Variables {
			all, part := ncfile.WholeBox(v.Shape), ncfile.WholeBox(slices.Clone(v.Shape))
			for axis, size := range v.Shape {
				part.Start[axis], part.Count[axis] = size/2, size-size/2
			}
			whole, got, want := make([]byte, v.Size()), make([]byte, part.Len()*v.Type.Size), make([]byte, part.Len()*v.Type.Size)
			if err := v.Values.Read(all, whole); err != nil {
				t.Fatal(err)
			}
			ncfile.CopyOverlap(want, part, whole, all, v.Type.Size)
			if err := v.Values.Read(part, got); err != nil || !bytes.Equal(got, want) {
				t.Errorf("%s%s: other values, error %v", name, v.Path, err)
			}
		}
		dataset.Close()
	}
}
