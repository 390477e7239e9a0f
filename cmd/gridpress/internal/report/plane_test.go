package report

import (
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ncfile"
)

func TestValuesAreDrawnAsReadersSeeThem(t *testing.T) {
	nan := math.NaN()
	for _, test := range []struct {
		attribute ncfile.Attribute
		want      []float64
	}{
		{ncfile.TextAttribute("_Unsigned", "true"), []float64{255, 0, 9}},
		{ncfile.NumberAttribute("valid_range", int8(0), 5), []float64{nan, 0, nan}},
		{ncfile.NumberAttribute("valid_max", int8(5)), []float64{-1, 0, nan}},
		{ncfile.NumberAttribute("missing_value", int8(-1), 0), []float64{nan, nan, 9}},
		{ncfile.NumberAttribute("scale_factor", 0.5), []float64{-0.5, 0, 4.5}},
	} {
		v, values := &ncfile.Variable{Type: ncfile.NumberType(element.Int8)}, []float64{-1, 0, 9}
		v.Path = "/v"
		v.Set(test.attribute)
		unpack(values, v)
		if !cmp.Equal(values, test.want, cmpopts.EquateNaNs()) {
			t.Errorf("%s: got %v", test.attribute.Name, values)
		}
	}
}
