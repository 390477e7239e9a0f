package model

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/internal/wire"
)

func TestMaxUndoesASecondPacking(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	once := field.Field{Planes: 2, Rows: 60, Cols: 80}
	twice := once
	for i := range once.Len() {
		value := int32(i/80%60*30+i%80*7) + r.Int32N(8)
		once.Values = append(once.Values, value)
		twice.Values = append(twice.Values, (value*171+int32(i/4800*50))/100)
	}
	stream := appendMax(nil, &twice)
	plain := len(appendMax(nil, &once))
	if len(stream) > plain*102/100 {
		t.Errorf("%d bytes, against %d before the second packing", len(stream), plain)
	}
	decoded := twice
	decoded.Values = make([]int32, twice.Len())
	if err := decodeMax(&decoded, stream); err != nil || !slices.Equal(decoded.Values, twice.Values) {
		t.Errorf("not decoded: %v", err)
	}
}

func TestMaxRefusesUnknownPredictors(t *testing.T) {
	for _, stream := range [][]byte{{byStacked + 1}, {byThinning, 0, byThinning}, {byThinning, 0, byLorenzo}} {
		if err := decodeMax(&field.Field{}, stream); !errors.Is(err, wire.ErrUnsupported) {
			t.Errorf("%v: got %v", stream, err)
		}
	}
}
