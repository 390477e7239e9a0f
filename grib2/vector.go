package grib2

import (
	"math"
	"slices"
	"strings"
)

// xComponents are the WMO's and NCEP's parameters, as discipline, category and number, that are the first component
// of a vector whose second has the next number.
var xComponents = [][3]int{
	{0, 2, 2}, {0, 2, 15}, {0, 2, 17}, {0, 2, 23}, {0, 2, 27}, {0, 2, 194}, {10, 1, 2}, {10, 2, 4},
}

// xComponents1 is the same for edition 1's table 2.
var xComponents1 = []int{33, 45, 49, 95, 124}

// Component returns "x" or "y" if the field is the u or the v component of a vector, and "" otherwise.
func (f *Field) Component() string {
	for offset, component := range []string{"x", "y"} {
		n := f.keyValues("discipline", "parameterCategory", "parameterNumber", "table2Version", "indicatorOfParameter")
		if f.Edition == 2 && slices.Contains(xComponents, [3]int{n[0], n[1], n[2] - offset}) ||
			f.Edition == 1 && n[3] < 128 && slices.Contains(xComponents1, n[4]-offset) {
			return component
		}
	}
	if name := f.Parameter().Name; f.Edition == 1 && strings.Contains(name, "wind") {
		for letter, component := range map[string]string{"U ": "x", "V ": "y"} {
			if strings.Contains(" "+name, " "+letter) {
				return component
			}
		}
	}
	return ""
}

// PairsWith reports whether the field is the u component of a vector whose v component is another.
func (f *Field) PairsWith(v *Field) bool {
	p, q := &f.Product, &v.Product
	same := func(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }
	nextParameter := func(a, b key) bool {
		if a.name == "parameterNumber" || a.name == "indicatorOfParameter" {
			a.value++
		}
		return a == b
	}
	return f.Address != v.Address && f.Grid.id == v.Grid.id && f.ReferenceTime.Equal(v.ReferenceTime) && p.Step == q.Step && p.Window == q.Window &&
		p.Member == q.Member && p.Experiment == q.Experiment && same(p.Level.Value, q.Level.Value) && same(p.Level.Bottom, q.Level.Bottom) &&
		slices.EqualFunc(p.keys, q.keys, nextParameter) && f.Component() == "x"
}
