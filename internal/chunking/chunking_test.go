package chunking

import (
	"slices"
	"testing"

	"github.com/gridpress/gridpress"
)

func TestShape(t *testing.T) {
	for _, test := range []struct {
		shape     []int
		unlimited []bool
		level     gridpress.Level
		want      []int
	}{
		{[]int{744, 721, 1440}, nil, 0, []int{1, 721, 1440}},
		{[]int{744, 721, 1440}, nil, gridpress.Max, []int{1, 721, 1440}},
		{[]int{744, 33, 49}, nil, gridpress.Max, []int{372, 33, 49}},
		{[]int{744, 721, 1440}, []bool{true}, gridpress.Max, []int{1, 721, 1440}},
		{[]int{24, 37, 361, 720}, nil, 0, []int{1, 4, 361, 720}},
		{[]int{744, 33, 49}, nil, 0, []int{149, 33, 49}},
		{[]int{744, 33, 49}, []bool{true}, 0, []int{5, 33, 49}},
		{[]int{3500, 7000}, nil, 0, []int{146, 7000}},
		{[]int{0, 5}, []bool{true}, 0, []int{1, 5}},
		{nil, nil, 0, []int{}},
	} {
		got := Shape(test.shape, test.unlimited, test.level)
		if !slices.Equal(got, test.want) {
			t.Errorf("%+v: got %v", test, got)
		}
	}
}

func TestGood(t *testing.T) {
	shape := []int{744, 721, 1440}
	if !Good([]int{24, 64, 64}, shape) {
		t.Error("chunks of middling size are good")
	}
	for why, chunk := range map[string][]int{"small": {1, 1, 1440}, "large": shape, "padded": {9999, 20, 20}} {
		if Good(chunk, shape) {
			t.Errorf("%v is too %s to be good", chunk, why)
		}
	}
}
