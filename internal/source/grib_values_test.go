package source

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ncfile"
)

func TestAPartOfAGRIBVariableIsThatPartOfTheWhole(t *testing.T) {
	for _, name := range []string{"products", "grids", "packings"} {
		dataset, err := OpenGRIB("../../testdata/grib/" + name + ".grib")
		if err != nil {
			t.Fatal(err)
		}
		for _, v := range dataset.Variables {
			all, part := ncfile.WholeBox(v.Shape), ncfile.WholeBox(slices.Clone(v.Shape))
			for axis, size := range v.Shape {
				part.Start[axis], part.Count[axis] = size/2, size-size/2
			}
			whole := make([]byte, v.Size())
			got, want := make([]byte, part.Len()*v.Type.Size), make([]byte, part.Len()*v.Type.Size)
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

func TestPlacesThatWereOnlyRoundedCountAsTheSame(t *testing.T) {
	places := &ncfile.Variable{Values: gribPlaces{}}
	own := element.AsBytes([]float32{10, 359.99997, float32(math.NaN())})
	for want, other := range map[bool][]float32{
		true:  {10 + 1.0/8192, 0, float32(math.NaN())},
		false: {10 + 1.0/4096, 0, float32(math.NaN())},
	} {
		if SamePlaces(places, own, element.AsBytes(other)) != want {
			t.Errorf("%v should count as the same: %v", other, want)
		}
	}
	if SamePlaces(&ncfile.Variable{}, own, own) {
		t.Error("a variable that is read from the file is taken for places")
	}
}

func TestAReducedGridsLongitudesTakeLittleRoom(t *testing.T) {
	var longitudes []float32
	for row := range 192 {
		points := 20 + 4*min(row, 191-row)
		for i := range points {
			longitudes = append(longitudes, float32(math.Round(360*8192*float64(i)/float64(points))/8192))
		}
	}
	places := &ncfile.Variable{Values: gribPlaces{}, Shape: []int{len(longitudes)}}
	layout := gridpress.Layout{Type: gridpress.Float32, Shape: places.Shape}
	options := CodecFor(places, gridpress.Options{})
	stream, err := gridpress.AppendEncodeBytes(nil, element.AsBytes(longitudes), layout, options)
	if err != nil || len(stream) > len(longitudes)/8 {
		t.Errorf("%d bytes for %d points, error %v", len(stream), len(longitudes), err)
	}
}
