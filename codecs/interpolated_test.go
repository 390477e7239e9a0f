package codecs

import (
	"bytes"
	"math"
	"testing"

	"github.com/gridpress/gridpress/internal/coding/mesh"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
)

// longitudes returns those of a polar stereographic grid whose pole lies at a row. Rows past the real ones are NaN.
func longitudes(rows, cols int, poleRow float64, realRows int) Array {
	plane := make([]float32, rows*cols)
	mesh.Fit(plane, rows, cols, func(dst []float64, row, col int) {
		for i := range dst {
			dst[i] = 180 + math.Atan2(float64(col+i-cols/3), float64(row)-poleRow)*180/math.Pi
			if row >= realRows {
				dst[i] = math.NaN()
			}
		}
	})
	return Array{element.Float32, []int{rows, cols}, element.AsBytes(plane)}
}

func TestInterpolatedPlanesAreSmallAndExact(t *testing.T) {
	// The last chunk of a variable is fitted with rows that do not exist, which then get the fill value.
	padded := longitudes(600, 401, -2000, 598)
	ints.Fill(element.View[float32](padded.Data)[598*401:], 9.96921e36)
	for name, c := range map[string]struct {
		Array
		mostBits float64 // a value
	}{
		"smooth":      {longitudes(300, 401, -2000, 300), 0.05},
		"with a pole": {longitudes(900, 801, 100, 900), 0.4},
		"padded":      {padded, 0.5},
	} {
		payload := Append(nil, c.Array, Options{})
		decoded := Array{c.Type, c.Shape, make([]byte, len(c.Data))}
		if err := Decode(decoded, payload); err != nil || !bytes.Equal(decoded.Data, c.Data) {
			t.Errorf("%s: other values, error %v", name, err)
		}
		bits := 32 * float64(len(payload)) / float64(len(c.Data))
		if payload[0] != byInterpolation || bits > c.mostBits {
			t.Errorf("%s: %.3f bits a value by method %d", name, bits, payload[0])
		}
	}
}

func FuzzInterpolated(f *testing.F) {
	a := longitudes(100, 101, -300, 99)
	f.Add(appendInterpolated(nil, a, Options{})[1:], uint8(99), uint8(100))
	f.Fuzz(func(t *testing.T, payload []byte, rows, cols uint8) {
		shape := []int{int(rows) + 1, int(cols) + 1}
		var planes [2][]byte
		for i := range planes {
			// Whatever was in the buffer before must not show.
			planes[i] = bytes.Repeat([]byte{byte(i)}, 4*shape[0]*shape[1])
			if decodeInterpolated(Array{element.Float32, shape, planes[i]}, payload) != nil {
				return
			}
		}
		if !bytes.Equal(planes[0], planes[1]) {
			t.Fatal("a part of the plane was not written")
		}
	})
}
