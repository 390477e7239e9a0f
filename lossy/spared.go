package lossy

import (
	"path"
	"slices"
	"strings"
)

// references lists the attributes that name other variables, with what those are.
var references = []struct{ attribute, role string }{
	{"coordinates", "a coordinate"},
	{"bounds", "cell bounds"},
	{"climatology", "cell bounds"},
	{"cell_measures", "a cell measure"},
	{"formula_terms", "a formula term"},
	{"grid_mapping", "a grid mapping"},
}

// placeNames are the usual names of latitudes and longitudes that no attribute marks.
var placeNames = []string{"lat", "lon", "latitude", "longitude", "xlat", "xlong", "nav_lat", "nav_lon"}

// Spared returns, by name, the variables that a requirement with no variable's name leaves exact, and what each is.
func Spared(group []Description) map[string]string {
	roles := map[string]string{}
	for _, d := range group {
		for _, reference := range references {
			for name := range strings.FieldsSeq(d.Text[reference.attribute]) {
				roles[path.Base(name)] = reference.role
			}
		}
	}
	spared := map[string]string{}
	for _, d := range group {
		role := d.role()
		if named, found := roles[path.Base(d.Name)]; found {
			role = named
		}
		if role != "" {
			spared[d.Name] = role
		}
	}
	axes := spatialAxes(group, spared)
	for _, d := range group {
		if len(d.Dims) == 1 && axes[d.Dims[0]] && spared[d.Name] == "" {
			spared[d.Name] = "a weight or coefficient along an axis"
		}
	}
	return spared
}

// spatialAxes returns the dimensions of fields of several that have a coordinate which is no time.
func spatialAxes(group []Description, spared map[string]string) map[string]bool {
	ofFields, axes := map[string]bool{}, map[string]bool{}
	for _, d := range group {
		for _, dim := range d.Dims {
			ofFields[dim] = ofFields[dim] || len(d.Dims) > 1 && spared[d.Name] == ""
		}
	}
	for _, d := range group {
		if d.isCoordinate() && !d.isTime() {
			axes[d.Dims[0]] = ofFields[d.Dims[0]]
		}
	}
	return axes
}

func (d Description) isTime() bool {
	return strings.Contains(strings.ToLower(d.Text["units"]), " since ")
}

// role says what d is, where its own description shows that it is no measured field.
func (d Description) role() string {
	name, units := strings.ToLower(path.Base(d.Name)), strings.ToLower(d.Text["units"])
	place := strings.HasPrefix(units, "degree") && slices.Contains([]string{"north", "east", "n", "e"}, strings.TrimLeft(units[6:], "s_ "))
	switch {
	case len(d.Shape) == 0:
		return "a scalar"
	case d.isCoordinate(), d.Text["axis"] != "", d.Text["CLASS"] == "DIMENSION_SCALE",
		place, slices.Contains(placeNames, name), slices.Contains(placeNames, d.Text["standard_name"]):
		return "a coordinate"
	case strings.HasSuffix(name, "_bnds"), strings.HasSuffix(name, "_bounds"):
		return "cell bounds"
	case d.isTime():
		return "a time"
	case d.Text["standard_name"] == "cell_area":
		return "a cell measure"
	case d.Numbers["flag_values"] != nil, d.Numbers["flag_masks"] != nil, d.Text["flag_meanings"] != "":
		return "flags"
	case !d.Type.IsFloat() && d.Numbers["scale_factor"] == nil && d.Numbers["add_offset"] == nil:
		return "unpacked integers"
	}
	return ""
}
