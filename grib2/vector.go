package grib2

import (
	"math"
	"slices"
)

// xComponents are the WMO's and NCEP's parameters, as discipline, category and number, that are the first component
// of a vector whose second has the next number.
var xComponents = [][3]int{
	{0, 2, 2}, {0, 2, 15}, {0, 2, 17}, {0, 2, 23}, {0, 2, 27}, {0, 2, 194}, {10, 1, 2}, {10, 2, 4},
}

// xComponents1 is the same for edition 1, by its table.
var xComponents1 = map[int][]int{0: {33, 45, 49, 95, 124}, 128: {131, 165}, 228: {239, 246}}

// Component returns "x" or "y" if the field is the u or the v component of a vector, and "" otherwise.
func (f *Field) Component() string {
	numbers := f.parameterNumbers()
	isX := func(number int) bool {
		if f.Edition == 1 {
			return slices.Contains(xComponents1[f.table1(numbers[0])], number)
		}
		return slices.Contains(xComponents, [3]int{numbers[0], numbers[1], number})
	}
	number := numbers[len(numbers)-1]
	switch {
	case isX(number):
		return "x"
	case isX(number - 1):
		return "y"
	}
	return ""
}

// table1 returns 0 for the WMO's versions of edition 1's table 2, -1 for a local one, or the number of ECMWF's.
func (f *Field) table1(version int) int {
	const firstLocalVersion = 128
	switch {
	case version < firstLocalVersion:
		return 0
	case f.fromECMWF():
		return version
	}
	return -1
}

// OtherComponent returns the v that goes with the u at an index, or the u that goes with the v, or nil. It looks
// outwards from the index, since the two usually lie close together.
func OtherComponent(fields []*Field, index int) *Field {
	for distance := 1; distance < len(fields); distance++ {
		for _, i := range [...]int{index + distance, index - distance} {
			if i < 0 || i >= len(fields) {
				continue
			}
			if fields[index].pairsWith(fields[i]) || fields[i].pairsWith(fields[index]) {
				return fields[i]
			}
		}
	}
	return nil
}

// pairsWith reports whether the field is the u component of a vector whose v component is another.
func (f *Field) pairsWith(v *Field) bool {
	p, q := &f.Product, &v.Product
	same := func(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }
	nextParameter := func(a, b key) bool {
		if a.name == "parameterNumber" || a.name == "indicatorOfParameter" {
			a.value++
		}
		return a == b
	}
	sameTime := f.ReferenceTime.Equal(v.ReferenceTime) && p.Step == q.Step && p.Window == q.Window
	samePlace := f.Grid == v.Grid && same(p.Level.Value, q.Level.Value) && same(p.Level.Bottom, q.Level.Bottom)
	sameRun := p.Member == q.Member && p.Experiment == q.Experiment
	return sameTime && samePlace && sameRun && slices.EqualFunc(p.keys, q.keys, nextParameter) && f.Component() == "x"
}
