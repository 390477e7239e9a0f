//go:build !reader

package main

import (
	"math"
	"slices"

	"github.com/gridpress/gridpress/grib2"
)

// arrayJSON is a coordinate or a variable, as include/gridpress/grib.h describes it.
type arrayJSON struct {
	Name       string           `json:"name"`
	Dims       []string         `json:"dims"`
	Shape      []int            `json:"shape"`
	Attributes [][2]any         `json:"attributes"`
	Integer    bool             `json:"integer"`
	Values     []float64        `json:"values"`
	Fields     []*grib2.Address `json:"fields,omitempty"`
	Files      []int            `json:"files,omitempty"`
	Float64    bool             `json:"float64,omitempty"`
	GridRank   int              `json:"grid_rank"`
}

func datasetJSON(dataset *grib2.Dataset, wide map[*grib2.Variable]bool) any {
	describe := func(name string, dimensions []grib2.Dimension, attributes []grib2.Attribute) arrayJSON {
		array := arrayJSON{Name: name, Dims: []string{}, Shape: []int{}, Attributes: attributesJSON(attributes)}
		array.GridRank = len(dataset.Grid.Shape())
		for _, dimension := range dimensions {
			array.Dims = append(array.Dims, dimension.Name)
			array.Shape = append(array.Shape, dimension.Size)
		}
		return array
	}
	var coordinates, variables []arrayJSON
	for _, c := range dataset.Coordinates {
		array := describe(c.Name, c.Dimensions, c.Attributes)
		array.Integer, array.Values = c.Integer, c.Values
		coordinates = append(coordinates, array)
	}
	for _, v := range dataset.Variables {
		array := describe(v.Name, v.Dimensions, v.Attributes)
		array.Float64 = wide[v]
		array.Fields = make([]*grib2.Address, len(v.Fields))
		array.Files = make([]int, len(v.Fields))
		for i, field := range v.Fields {
			if field != nil {
				array.Fields[i], array.Files[i] = &field.Address, field.SourceIndex()
			}
		}
		variables = append(variables, array)
	}
	return map[string]any{
		"name": dataset.Name, "filter": dataset.Filter, "attributes": attributesJSON(dataset.Attributes),
		"coordinates": coordinates, "variables": variables,
	}
}

// attributesJSON gives pairs, which keep their order. JSON has no place for a list with NaN in it.
func attributesJSON(attributes []grib2.Attribute) [][2]any {
	pairs := make([][2]any, 0, len(attributes))
	for _, attribute := range attributes {
		list, _ := attribute.Value.([]float64)
		if !slices.ContainsFunc(list, func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }) {
			pairs = append(pairs, [2]any{attribute.Name, attribute.Value})
		}
	}
	return pairs
}
