package grib2

import (
	"math"
	"slices"
)

var (
	latitudeAttributes  = []Attribute{{"standard_name", "latitude"}, {"units", "degrees_north"}}
	longitudeAttributes = []Attribute{{"standard_name", "longitude"}, {"units", "degrees_east"}}
)

// describeGrid adds the grid's coordinates. It returns its dimensions, and the names of its auxiliary coordinates and
// of its grid mapping.
func (b *builder) describeGrid() (dimensions []Dimension, auxiliary []string, mapping string) {
	g := b.Grid
	b.Attributes = append(b.Attributes, g.identity...)
	axes := []*Coordinate{{Name: "y"}, {Name: "x"}}
	plane, err := g.locate()
	if err == nil {
		axes = plane.describeAxes()
	} else {
		b.Attributes = append(b.Attributes, Attribute{"GRIB_noCoordinates", err.Error()}, Attribute{"GRIB_gridDefinitionOctets", g.section})
	}
	if g.Transposed {
		slices.Reverse(axes)
	}
	if g.Columns == 0 {
		axes = []*Coordinate{{Name: "values"}}
	}
	for i, size := range g.Shape() {
		dimensions = append(dimensions, Dimension{b.claim(axes[i].Name), size})
		if axes[i].Dimensions = []Dimension{dimensions[i]}; axes[i].Values != nil {
			b.add(axes[i])
		}
	}
	if err != nil {
		return dimensions, nil, ""
	}
	if b.taken["latitude"] == 0 {
		auxiliary = []string{
			b.add(&Coordinate{Name: b.claim("latitude"), Dimensions: dimensions, Attributes: latitudeAttributes}),
			b.add(&Coordinate{Name: b.claim("longitude"), Dimensions: dimensions, Attributes: longitudeAttributes}),
		}
	}
	crs := &Coordinate{Name: b.claim("crs"), Integer: true, Values: []float64{0}, Attributes: slices.Concat(plane.projection.mapping(), g.Earth.describe())}
	if lengths := g.RowLengths(); lengths != nil {
		crs.Attributes = append(crs.Attributes, Attribute{"GRIB_pl", mapped(lengths, func(length int) float64 { return float64(length) })})
	}
	return dimensions, auxiliary, b.add(crs)
}

// describeAxes returns the y and the x axis.
func (p *geometry) describeAxes() []*Coordinate {
	y, x := &Coordinate{Values: p.y.values()}, &Coordinate{Values: p.x.values()}
	switch p.projection.(type) {
	case geographic:
		y.Name, y.Attributes, x.Name, x.Attributes = "latitude", latitudeAttributes, "longitude", longitudeAttributes
	case rotated:
		y.Name, y.Attributes = "y", []Attribute{{"standard_name", "grid_latitude"}, {"units", "degrees"}}
		x.Name, x.Attributes = "x", []Attribute{{"standard_name", "grid_longitude"}, {"units", "degrees"}}
	default:
		y.Name, y.Attributes = "y", []Attribute{{"standard_name", "projection_y_coordinate"}, {"units", "m"}}
		x.Name, x.Attributes = "x", []Attribute{{"standard_name", "projection_x_coordinate"}, {"units", "m"}}
	}
	return []*Coordinate{y, x}
}

func (e Earth) describe() []Attribute {
	switch {
	case math.IsNaN(e.Major):
		return nil
	case e.Major == e.Minor:
		return []Attribute{{"earth_radius", e.Major}}
	}
	return []Attribute{{"semi_major_axis", e.Major}, {"semi_minor_axis", e.Minor}}
}
