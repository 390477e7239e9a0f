package source

import (
	"errors"
	"math"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/gridpress/gridpress/grib2"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ncfile"
)

// FormatGRIB is the format of a dataset that was made from GRIB fields.
const FormatGRIB ncfile.Format = "GRIB"

// openGRIB presents a GRIB file as CF netCDF. It fails unless every field can be unpacked.
func openGRIB(name string) (*ncfile.Dataset, error) {
	file, err := grib2.Open(name)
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
	return dataset, nil
}

func addGRIBGroups(dataset *ncfile.Dataset, groups []*grib2.Dataset) error {
	wide, err := needFloat64(groups)
	if err != nil {
		return err
	}
	if groups[0].Name != "" {
		root := ncfile.Object{Path: "/", Attributes: gribAttributes(groups[0].Attributes[:1])} // the conventions
		dataset.Groups = append(dataset.Groups, &ncfile.Group{Object: root})
	}
	storePlacesOnce(groups)
	for _, source := range groups {
		group := &ncfile.Group{Object: ncfile.Object{Path: "/" + source.Name, Attributes: gribAttributes(source.Attributes)}}
		dataset.Groups = append(dataset.Groups, group)
		defined := map[string]bool{}
		add := func(name string, dimensions []grib2.Dimension, attributes []grib2.Attribute) *ncfile.Variable {
			v := &ncfile.Variable{Object: ncfile.Object{Path: path.Join(group.Path, name), Attributes: gribAttributes(attributes)}}
			for _, d := range dimensions {
				if v.Dimensions, v.Shape = append(v.Dimensions, d.Name), append(v.Shape, d.Size); !defined[d.Name] {
					defined[d.Name], group.Dimensions = true, append(group.Dimensions, ncfile.Dimension{Name: d.Name, Length: d.Size})
				}
			}
			dataset.Variables = append(dataset.Variables, v)
			return v
		}
		for _, c := range source.Coordinates {
			setCoordinate(add(c.Name, c.Dimensions, c.Attributes), c, source.Grid)
		}
		for _, v := range source.Variables {
			if target := add(v.Name, v.Dimensions, v.Attributes); wide[v].Load() {
				setFields[float64](target, v, source.Grid)
			} else {
				setFields[float32](target, v, source.Grid)
			}
		}
	}
	return nil
}

// storePlacesOnce leaves the latitudes and longitudes of a large projected grid to the first group on it, since they
// take as much room as a field. The others still have x, y and the grid mapping.
func storePlacesOnce(groups []*grib2.Dataset) {
	const large = 100_000
	holders := map[*grib2.Grid]string{}
	for _, group := range groups {
		isPlaces := func(c *grib2.Coordinate) bool { return c.Values == nil }
		if group.Grid.Points < large || group.Grid.Columns == 0 || !slices.ContainsFunc(group.Coordinates, isPlaces) {
			continue
		}
		if holders[group.Grid] == "" {
			holders[group.Grid] = "/" + group.Name
			continue
		}
		group.Coordinates = slices.DeleteFunc(group.Coordinates, isPlaces)
		group.Attributes = append(group.Attributes, grib2.Attribute{Name: "latitude_and_longitude_in", Value: holders[group.Grid]})
		for _, v := range group.Variables {
			for i, a := range v.Attributes {
				if text, _ := a.Value.(string); a.Name == "coordinates" {
					v.Attributes[i].Value = strings.TrimSpace(strings.TrimPrefix(text, "latitude longitude"))
				}
			}
		}
	}
}

// needFloat64 finds the variables in which float32 would merge or move packed integers.
func needFloat64(groups []*grib2.Dataset) (map[*grib2.Variable]*atomic.Bool, error) {
	wide := map[*grib2.Variable]*atomic.Bool{}
	var checks errgroup.Group
	checks.SetLimit(min(runtime.GOMAXPROCS(0), 4)) // each may hold a field
	for _, group := range groups {
		for _, v := range group.Variables {
			found := new(atomic.Bool)
			wide[v] = found
			for _, field := range v.Fields {
				if field == nil {
					continue
				}
				checks.Go(func() error {
					if found.Load() {
						return field.Err()
					}
					fits, err := field.FitsFloat32()
					found.CompareAndSwap(false, !fits)
					return err
				})
			}
		}
	}
	return wide, checks.Wait()
}

func gribAttributes(attributes []grib2.Attribute) (converted []ncfile.Attribute) {
	for _, a := range attributes {
		switch value := a.Value.(type) {
		case string:
			converted = append(converted, ncfile.TextAttribute(a.Name, value))
		case int:
			converted = append(converted, ncfile.NumberAttribute(a.Name, int64(value)))
		case float64:
			converted = append(converted, ncfile.NumberAttribute(a.Name, value))
		case []float64:
			converted = append(converted, ncfile.NumberAttribute(a.Name, value...))
		}
	}
	return converted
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
	v.Type, v.Values = ncfile.NumberType(element.TypeOf[T]()), &gribFields[T]{fields: source.Fields, shape: v.Shape, grid: grid}
	v.Set(ncfile.NumberAttribute("_FillValue", T(math.NaN())))
	for _, field := range source.Fields {
		if field != nil {
			v.Stored += field.PackedSize()
		}
	}
}
