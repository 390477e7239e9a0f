package grib2

import (
	"slices"
	"strings"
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
		b.Attributes = append(b.Attributes, Attribute{"GRIB_noCoordinates", err.Error()})
		b.Attributes = append(b.Attributes, Attribute{"GRIB_gridDefinitionOctets", g.section})
	}
	if g.Transposed {
		slices.Reverse(axes)
	}
	if g.Columns == 0 {
		axes = []*Coordinate{{Name: "values"}}
	}
	for i, size := range g.Shape() {
		dimensions = append(dimensions, Dimension{b.claim(axes[i].Name), size})
		axes[i].Dimensions = []Dimension{dimensions[i]}
		if axes[i].Values != nil {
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
	crs := &Coordinate{Name: b.claim("crs"), Integer: true, Values: []float64{0}}
	crs.Attributes = slices.Concat(plane.projection.mapping(), g.Earth.describe())
	if lengths := g.RowLengths(); lengths != nil {
		numbers := mapped(lengths, func(length int) float64 { return float64(length) })
		crs.Attributes = append(crs.Attributes, Attribute{"GRIB_pl", numbers})
	}
	return dimensions, auxiliary, b.add(crs)
}

// describeAxes returns the y and the x axis.
func (p *geometry) describeAxes() []*Coordinate {
	y, x := &Coordinate{Values: p.y.values()}, &Coordinate{Values: p.x.values()}
	switch p.projection.(type) {
	case geographic:
		y.Name, y.Attributes = "latitude", latitudeAttributes
		x.Name, x.Attributes = "longitude", longitudeAttributes
	case rotated:
		y.Name, y.Attributes = "y", []Attribute{{"standard_name", "grid_latitude"}, {"units", "degrees"}}
		x.Name, x.Attributes = "x", []Attribute{{"standard_name", "grid_longitude"}, {"units", "degrees"}}
	default:
		y.Name, y.Attributes = "y", []Attribute{{"standard_name", "projection_y_coordinate"}, {"units", "m"}}
		x.Name, x.Attributes = "x", []Attribute{{"standard_name", "projection_x_coordinate"}, {"units", "m"}}
	}
	return []*Coordinate{y, x}
}

// KeepPlacesOnce leaves the latitudes and longitudes of a large projected grid to the first dataset on it, since each
// copy takes time to write and memory to read. The others still have x, y and the grid mapping.
func KeepPlacesOnce(datasets []*Dataset) {
	const large = 100_000
	holders := map[*Grid]string{}
	for _, dataset := range datasets {
		isPlaces := func(c *Coordinate) bool { return c.Values == nil }
		isLargeAndProjected := dataset.Grid.Points >= large && dataset.Grid.Columns > 0
		if !isLargeAndProjected || !slices.ContainsFunc(dataset.Coordinates, isPlaces) {
			continue
		}
		if holders[dataset.Grid] == "" {
			holders[dataset.Grid] = "/" + dataset.Name
			continue
		}
		dataset.Coordinates = slices.DeleteFunc(dataset.Coordinates, isPlaces)
		pointer := Attribute{Name: "latitude_and_longitude_in", Value: holders[dataset.Grid]}
		dataset.Attributes = append(dataset.Attributes, pointer)
		for _, v := range dataset.Variables {
			for i, a := range v.Attributes {
				if a.Name == "coordinates" {
					text, _ := a.Value.(string)
					v.Attributes[i].Value = strings.TrimSpace(strings.TrimPrefix(text, "latitude longitude"))
				}
			}
		}
	}
}
