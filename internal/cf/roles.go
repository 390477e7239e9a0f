package cf

import (
	"path"
	"slices"
	"strings"

	"github.com/gridpress/gridpress/internal/pattern"
)

// Role says what a variable is, where it is not a measured field. It is worded to follow "it is".
type Role string

const (
	field        Role = ""
	scalar       Role = "a scalar"
	coordinate   Role = "a coordinate"
	cellBounds   Role = "cell bounds"
	times        Role = "a time"
	cellMeasure  Role = "a cell measure"
	formulaTerm  Role = "a formula term"
	gridMapping  Role = "a grid mapping"
	gridMetric   Role = "a metric of the grid"
	connectivity Role = "a mesh's connectivity"
	flags        Role = "flags"
	integers     Role = "unpacked integers"
	axisWeight   Role = "a weight or coefficient along an axis"
)

// references lists the attributes that name other variables, with what those variables are.
var references = []struct {
	attribute string
	role      Role
}{
	{"coordinates", coordinate},
	{"bounds", cellBounds},
	{"climatology", cellBounds},
	{"cell_measures", cellMeasure},
	{"formula_terms", formulaTerm},
	{"grid_mapping", gridMapping},

	// UGRID, SGRID and CF's geometries name these on the variable that describes the mesh.
	{"node_coordinates", coordinate},
	{"edge_coordinates", coordinate},
	{"edge1_coordinates", coordinate},
	{"edge2_coordinates", coordinate},
	{"face_coordinates", coordinate},
	{"volume_coordinates", coordinate},
	{"edge_node_connectivity", connectivity},
	{"edge_face_connectivity", connectivity},
	{"face_node_connectivity", connectivity},
	{"face_edge_connectivity", connectivity},
	{"face_face_connectivity", connectivity},
	{"boundary_node_connectivity", connectivity},
	{"volume_node_connectivity", connectivity},
}

// These patterns match names and units in lower case.
var (
	// placeUnits has CF's spellings, and the "degrees latitude" of WRF's preprocessor.
	placeUnits = pattern.Lazy{
		Source: `^deg(ree)?s?[ _]?(n|e|north|east|south|west|lat|lon|latitude|longitude)$`,
	}
	// placeStandardName also matches the long names that stand in for a standard name in older files.
	placeStandardName = pattern.Lazy{
		Source: `^((grid_)?(latitude|longitude)|projection_[xy]_(angular_)?coordinate)$`,
	}
	// placeName has the usual names, with the prefixes and suffixes by which models tell their staggered points apart.
	placeName = pattern.Lazy{
		Source: `(^|_)([cetuvx]|geo)?(lat|lon|latitude|longitude)(c|2d|cell|edge|vertex)?(_|$)|` +
			`^[ctux]?long(_.)?$|^[xy]_(u|v|rho|psi|vert)$|^[xyz](cell|edge|vertex)$|(node|edge|face)_[xy]$`,
	}

	// wrfMetric matches WRF's map factors and rotation angles.
	wrfMetric = pattern.Lazy{Source: `^(mapfac_.*|mf_vx_inv|(sin|cos)alpha(_.)?|dx2d|area2d)$`}
	// romsMetric matches what a ROMS grid file has besides its places: spacings, angle, depth, stretching and masks.
	romsMetric = pattern.Lazy{Source: `^(pm|pn|dndx|dmde|angle|h|cs_[rw]|mask_(u|v|rho|psi))$`}
	// romsDimension matches the spatial dimensions of ROMS.
	romsDimension = pattern.Lazy{Source: `(^|/)(eta|xi|s)_(u|v|w|rho|psi)$`}
)

// Roles returns, by name, the variables that are not measured fields, and what each is.
// A requirement that names no variable leaves them exact.
func (d Dataset) Roles() map[string]Role {
	roles := map[string]Role{}
	for _, v := range d.variables {
		if role := v.ownRole(); role != field {
			roles[v.Name] = role
		}
	}
	for _, v := range d.variables {
		for _, reference := range references {
			for name := range strings.FieldsSeq(v.Text[reference.attribute]) {
				for _, named := range d.find(v, name) {
					roles[named.Name] = reference.role
				}
			}
		}
	}

	// A variable along one spatial axis of the fields is a weight or a coefficient, as CAM's gw is.
	ofFields := map[string]bool{}
	for _, v := range d.variables {
		if len(v.Dims) > 1 && roles[v.Name] == field {
			for _, dim := range v.Dims {
				ofFields[path.Base(dim)] = true
			}
		}
	}
	isSpatial := func(c Variable) bool { return !c.isTime() }
	for _, v := range d.variables {
		alongOneAxis := len(v.Dims) == 1 && ofFields[path.Base(v.Dims[0])]
		if alongOneAxis && roles[v.Name] == field && d.coordinateIs(v, v.Dims[0], isSpatial) {
			roles[v.Name] = axisWeight
		}
	}
	return roles
}

// ownRole returns the role that v's own name and attributes show.
func (v Variable) ownRole() Role {
	name := v.lowerName()
	switch {
	case len(v.Shape) == 0:
		return scalar
	case v.isCoordinate(), v.word("axis") != "", v.Text["CLASS"] == "DIMENSION_SCALE", v.isPlace():
		return coordinate
	case strings.HasSuffix(name, "_bnds"), strings.HasSuffix(name, "_bounds"):
		return cellBounds
	case v.isTime(), name == "time":
		return times
	case v.word("standard_name") == "cell_area":
		return cellMeasure
	case strings.HasSuffix(v.word("cf_role"), "_connectivity"):
		return connectivity
	case v.has("flag_values"), v.has("flag_masks"), v.has("flag_meanings"):
		return flags
	case !v.Type.IsFloat() && !v.has("scale_factor") && !v.has("add_offset"):
		return integers
	case v.has("MemoryOrder"):
		return v.wrfRole()
	case romsMetric.MatchString(name) && slices.ContainsFunc(v.Dims, romsDimension.MatchString):
		return gridMetric
	}
	return field
}

// isPlace reports whether v holds positions.
func (v Variable) isPlace() bool {
	return placeUnits.MatchString(v.word("units")) || placeName.MatchString(v.lowerName()) ||
		placeStandardName.MatchString(v.word("standard_name")) || placeStandardName.MatchString(v.word("long_name"))
}

// wrfRole returns the role of one of WRF's variables. WRF gives them all a time dimension and no coordinate variables,
// and names their other axes in the attribute MemoryOrder.
func (v Variable) wrfRole() Role {
	switch {
	case v.word("MemoryOrder") == "0":
		return scalar
	case v.word("MemoryOrder") == "z":
		return axisWeight
	case wrfMetric.MatchString(v.lowerName()):
		return gridMetric
	}
	return field
}
