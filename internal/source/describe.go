package source

import (
	"path"
	"slices"

	"github.com/gridpress/gridpress/internal/cf"
	"github.com/gridpress/gridpress/internal/ncfile"
)

// Describe returns a variable in the form in which package cf reads its attributes.
func Describe(v *ncfile.Variable) cf.Variable {
	d := cf.Variable{
		Name:    Name(v),
		Type:    v.Type.Element,
		Dims:    v.Dimensions,
		Shape:   v.Shape,
		Text:    map[string]string{},
		Numbers: map[string][]float64{},
	}
	for _, a := range v.Attributes {
		if text, isText := a.Text(); isText {
			d.Text[a.Name] = text
		} else if numbers := a.Numbers(); numbers != nil {
			d.Numbers[a.Name] = numbers
		}
	}
	// HDF5 keeps a fill value outside the attributes. It is zero where nobody chose one.
	if fill := v.Type.Floats(nil, v.Fill); len(fill) == 1 && fill[0] != 0 {
		d.Numbers["missing_value"] = append(slices.Clip(d.Numbers["missing_value"]), fill[0])
	}
	return d
}

// DescribeAll describes every variable of a dataset.
func DescribeAll(d *ncfile.Dataset) []cf.Variable {
	// xarray lists the coordinates that no variable uses in an attribute of their group.
	groupCoordinates := map[string]string{}
	for _, g := range d.Groups {
		groupCoordinates[g.Path] = g.Text("coordinates")
	}
	var all []cf.Variable
	for _, v := range d.Variables {
		if v.IsBareDimension() {
			continue
		}
		described := Describe(v)
		described.Text["coordinates"] += " " + groupCoordinates[path.Dir(v.Path)]
		all = append(all, described)
	}
	return all
}
