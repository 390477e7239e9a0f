package codecs

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/gridpress/gridpress/internal/element"
)

// The corners of cells are like this: each value comes again, but never at a neighbour.
func TestMaxFindsValuesThatRepeatFromAfar(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	values := make([]float32, 100*200)
	for i := range values {
		values[i] = r.Float32()
		if i >= 1013 {
			values[i] = values[i-1013]
		}
	}
	a := Array{element.Float32, []int{100, 200}, element.AsBytes(values)}
	payload := Append(nil, a, Options{Level: Max})
	if len(payload) > 4*1013+200 {
		t.Errorf("%d bytes for 1013 distinct values", len(payload))
	}
	decoded := Array{a.Type, a.Shape, make([]byte, len(a.Data))}
	if err := Decode(decoded, payload); err != nil || !bytes.Equal(decoded.Data, a.Data) {
		t.Errorf("not decoded: %v", err)
	}
}
