package source

import (
	"errors"
	"math"
	"path"

	"github.com/gridpress/gridpress/grib2"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ncfile"
)

// FormatGRIB is the format of a dataset that was made from GRIB fields.
const FormatGRIB ncfile.Format = "GRIB"

// OpenGRIB presents one or more GRIB files as one of CF netCDF. It fails unless every field can be unpacked.
func OpenGRIB(paths ...string) (*ncfile.Dataset, error) {
	file, err := grib2.OpenAll(paths)
	if file == nil {
		return nil, err
	}
	dataset := &ncfile.Dataset{Format: FormatGRIB, Release: func() { _ = file.Close() }}
	if err == nil {
		err = addGRIBGroups(dataset, grib2.Group(file.Fields))
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	dataset.Complete()
	return dataset, nil
}

func addGRIBGroups(dataset *ncfile.Dataset, groups []*grib2.Dataset) error {
	wide, err := grib2.NeedFloat64(groups)
	if err != nil {
		return err
	}
	if groups[0].Name != "" {
		root := gribObject("/", groups[0].Attributes[:1]) // the conventions
		dataset.Groups = append(dataset.Groups, &ncfile.Group{Object: root})
	}
	grib2.KeepPlacesOnce(groups)
	for _, source := range groups {
		group := &ncfile.Group{Object: gribObject("/"+source.Name, source.Attributes)}
		dataset.Groups = append(dataset.Groups, group)
		defined := map[string]bool{}
		add := func(name string, dimensions []grib2.Dimension, attributes []grib2.Attribute) *ncfile.Variable {
			v := &ncfile.Variable{Object: gribObject(path.Join(group.Path, name), attributes)}
			for _, d := range dimensions {
				v.Dimensions = append(v.Dimensions, d.Name)
				v.Shape = append(v.Shape, d.Size)
				if !defined[d.Name] {
					defined[d.Name] = true
					group.Dimensions = append(group.Dimensions, ncfile.Dimension{Name: d.Name, Length: d.Size})
				}
			}
			dataset.Variables = append(dataset.Variables, v)
			return v
		}
		for _, c := range source.Coordinates {
			setCoordinate(add(c.Name, c.Dimensions, c.Attributes), c, source.Grid)
		}
		for _, v := range source.Variables {
			target := add(v.Name, v.Dimensions, v.Attributes)
			if wide[v] {
				setFields[float64](target, v, source.Grid)
			} else {
				setFields[float32](target, v, source.Grid)
			}
		}
	}
	return nil
}

func gribObject(path string, attributes []grib2.Attribute) ncfile.Object {
	var converted []ncfile.Attribute
	for _, a := range attributes {
		switch value := a.Value.(type) {
		case string:
			converted = append(converted, ncfile.TextAttribute(a.Name, value))
		case int:
			converted = append(converted, scalarAttribute(a.Name, int64(value)))
		case float64:
			converted = append(converted, scalarAttribute(a.Name, value))
		case []float64:
			converted = append(converted, ncfile.NumberAttribute(a.Name, value...))
		}
	}
	return ncfile.Object{Path: path, Attributes: converted}
}

// scalarAttribute saves room, since a variable's thirty keys can outweigh what is gained on a small field.
func scalarAttribute[T element.Number](name string, value T) ncfile.Attribute {
	a := ncfile.NumberAttribute(name, value)
	a.StoredAsScalar = true
	return a
}

func setCoordinate(v *ncfile.Variable, c *grib2.Coordinate, grid *grib2.Grid) {
	switch {
	case c.Values == nil:
		v.Type, v.Values = ncfile.NumberType(element.Float32), gribPlaces{grid, c.Name == "longitude"}
	case c.Integer:
		whole := make([]int64, len(c.Values))
		for i, value := range c.Values {
			whole[i] = int64(value)
		}
		v.Type, v.Values = ncfile.NumberType(element.Int64), ncfile.InMemory(element.AsBytes(whole), v.Shape)
	default:
		v.Type, v.Values = ncfile.NumberType(element.Float64), ncfile.InMemory(element.AsBytes(c.Values), v.Shape)
	}
}

func setFields[T grib2.Float](v *ncfile.Variable, source *grib2.Variable, grid *grib2.Grid) {
	v.Type = ncfile.NumberType(element.TypeOf[T]())
	v.Values = &gribFields[T]{fields: source.Fields, shape: v.Shape, grid: grid}
	v.Set(ncfile.NumberAttribute("_FillValue", T(math.NaN())))
	for _, field := range source.Fields {
		if field != nil {
			v.Stored += field.PackedSize()
		}
	}
}
