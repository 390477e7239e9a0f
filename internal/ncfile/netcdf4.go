package ncfile

import (
	"encoding/binary"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/gridpress/gridpress/internal/element"
)

// How netCDF-4 lies in HDF5, from "File Format Specifications" in the netCDF User's Guide. It is laid out here,
// because libnetcdf rewrites a dimension's whole list of variables for each one that it attaches.
const (
	classAttribute         = "CLASS"
	nameAttribute          = "NAME"
	dimensionListAttribute = "DIMENSION_LIST"
	referenceListAttribute = "REFERENCE_LIST"
	dimensionIDAttribute   = "_Netcdf4Dimid"
	coordinatesAttribute   = "_Netcdf4Coordinates"
	propertiesAttribute    = "_NCProperties"
	scaleClass             = "DIMENSION_SCALE"
	bareDimension          = "This is a netCDF dimension but not a netCDF variable."
	nonCoordinatePrefix    = "_nc4_non_coord_"
	// reservedPrefix goes before the name of a netCDF-3 attribute that netCDF-4 keeps for itself.
	reservedPrefix = "gridpress_reserved_"
)

var reservedNames = []string{
	classAttribute, nameAttribute, dimensionListAttribute, referenceListAttribute, dimensionIDAttribute, coordinatesAttribute,
	propertiesAttribute, "_nc3_strict", "_Format", "_IsNetcdf4", "_SuperblockVersion", "_ARRAY_DIMENSIONS", "_Codecs",
	"_nczarr_attr",
}

// IsScale reports whether a variable in HDF5's view is a dimension scale.
func (v *Variable) IsScale() bool { return v.Text(classAttribute) == scaleClass }

// IsBareDimension reports whether a variable in HDF5's view only stands for a netCDF dimension.
func (v *Variable) IsBareDimension() bool {
	return v.IsScale() && strings.HasPrefix(v.Text(nameAttribute), bareDimension)
}

var defaultFills = map[element.Type][]byte{
	element.Int8: element.AsBytes([]int8{-127}), element.Uint8: {math.MaxUint8},
	element.Int16: element.AsBytes([]int16{-32767}), element.Uint16: element.AsBytes([]uint16{math.MaxUint16}),
	element.Int32: element.AsBytes([]int32{-2147483647}), element.Uint32: element.AsBytes([]uint32{math.MaxUint32}),
	element.Int64: element.AsBytes([]int64{math.MinInt64 + 2}), element.Uint64: element.AsBytes([]uint64{math.MaxUint64 - 1}),
	element.Float32: element.AsBytes([]float32{9.9692099683868690e+36}), element.Float64: element.AsBytes([]float64{9.9692099683868690e+36}),
	element.Bytes: {0},
}

// Complete gives each variable in netCDF's view the Fill and MaxShape that its attributes and dimensions imply.
func (d *Dataset) Complete() {
	if d.IsHDF5View() {
		return
	}
	dimensions := d.dimensionsByPath()
	for _, v := range d.Variables {
		v.Fill = defaultFills[v.Type.Element]
		if a := v.Attribute(fillAttribute); a != nil && a.Type.Element == v.Type.Element && len(a.Data) == v.Type.Size {
			v.Fill = a.Data
		}
		v.MaxShape = slices.Clone(v.Shape)
		for axis, name := range v.Dimensions {
			if dimensions[lookUp(dimensions, v, name)].Unlimited {
				v.MaxShape[axis] = Unlimited
			}
		}
	}
}

func (d *Dataset) dimensionsByPath() map[string]Dimension {
	dimensions := map[string]Dimension{}
	for _, g := range d.Groups {
		for _, dimension := range g.Dimensions {
			dimensions[join(g.Path, dimension.Name)] = dimension
		}
	}
	return dimensions
}

// lookUp returns the path of the nearest dimension of that name, from the variable's group upwards.
func lookUp[T any](dimensions map[string]T, v *Variable, name string) string {
	for group := path.Dir(v.Path); ; group = path.Dir(group) {
		if _, ok := dimensions[join(group, name)]; ok || group == "/" {
			return join(group, name)
		}
	}
}

// scale is a dimension as HDF5 has it.
type scale struct {
	*Variable
	id    int32
	users []byte // flattened REFERENCE_LIST: the records,
	paths []byte // and their items
}

// layOutNetCDF4 turns netCDF's view into HDF5's, and says what each variable became.
func layOutNetCDF4(s *session, d *Dataset) (*Dataset, map[*Variable]*Variable) {
	out, became := &Dataset{Format: NetCDF4}, map[*Variable]*Variable{}
	groups, scales, dimensions := map[string]*Group{}, map[string]*scale{}, d.dimensionsByPath()
	link := func(o *Object) {
		parent := groups[path.Dir(o.Path)]
		parent.Links = append(parent.Links, Link{Name: o.Name(), Target: o.Path, utf8: true})
	}
	for _, v := range d.Variables {
		stored := *v
		stored.Attributes = escapeReserved(v.Attributes)
		if _, clashes := dimensions[v.Path]; clashes && len(v.Dimensions) > 0 && v.Dimensions[0] == v.Name() {
			scales[v.Path] = &scale{Variable: &stored}
		} else if clashes {
			stored.Path = join(path.Dir(v.Path), nonCoordinatePrefix+v.Name())
		}
		became[v] = &stored
	}
	var ordered []*scale
	for _, g := range d.Groups {
		groups[g.Path] = &Group{Object: Object{Path: g.Path, Attributes: escapeReserved(g.Attributes)}, Links: []Link{}}
		out.Groups = append(out.Groups, groups[g.Path])
		for _, dimension := range g.Dimensions {
			at, name := join(g.Path, dimension.Name), dimension.Name
			if scales[at] == nil {
				scales[at], name = &scale{Variable: bareScale(at, dimension)}, fmt.Sprintf("%s%10d", bareDimension, dimension.Length)
				out.Variables = append(out.Variables, scales[at].Variable)
			}
			sc := scales[at]
			sc.id, ordered = int32(len(ordered)), append(ordered, sc)
			id := NumberAttribute(dimensionIDAttribute, sc.id)
			id.Shape = nil
			sc.Attributes = append(sc.Attributes, TextAttribute(classAttribute, scaleClass+"\x00"), TextAttribute(nameAttribute, name+"\x00"), id)
		}
	}
	listType, userType := s.scaleTypes()
	for _, v := range d.Variables {
		s.fail(attach(became[v], scales, listType))
		out.Variables = append(out.Variables, became[v])
	}
	for _, sc := range ordered {
		if len(sc.users) > 0 {
			sc.Set(Attribute{Name: referenceListAttribute, Type: userType, Shape: []int{len(sc.users) / userType.Size}, Data: append(sc.users, sc.paths...)})
		}
	}
	for _, v := range out.Variables {
		link(&v.Object)
	}
	for _, g := range out.Groups[1:] {
		link(&g.Object)
	}
	out.Root().Set(TextAttribute(propertiesAttribute, "version=2,gridpress=1"))
	return out, became
}

func escapeReserved(attributes []Attribute) []Attribute {
	attributes = slices.Clone(attributes)
	for i, a := range attributes {
		if slices.Contains(reservedNames, a.Name) {
			attributes[i].Name = reservedPrefix + a.Name
		}
	}
	return attributes
}

func bareScale(at string, dimension Dimension) *Variable {
	v := &Variable{Object: Object{Path: at}, Type: NumberType(element.Float32), Shape: []int{dimension.Length}}
	if v.Type.BigEndian = true; dimension.Unlimited {
		v.MaxShape, v.Storage.Chunks = []int{Unlimited}, []int{1}
	}
	return v
}

// scaleTypes returns the types of DIMENSION_LIST and REFERENCE_LIST.
func (s *session) scaleTypes() (list, user *Type) {
	reference, record := global("H5T_STD_REF_OBJ"), s.id("H5Tcreate", classCompound, 2*objectReferenceSize)
	s.int("H5Tinsert", record, "dataset", 0, reference)
	s.int("H5Tinsert", record, "dimension", objectReferenceSize, predefinedType(element.Int32, false))
	return s.typeOf(s.id("H5Tvlen_create", reference)), s.typeOf(record)
}

// attach ties a variable and its dimensions to each other.
func attach(v *Variable, scales map[string]*scale, listType *Type) error {
	if len(v.Dimensions) == 0 {
		return nil
	}
	var ids []int32
	list := make([]byte, len(v.Dimensions)*listType.Size)
	for axis, name := range v.Dimensions {
		sc := scales[lookUp(scales, v, name)]
		if sc == nil {
			return fmt.Errorf("%s: there is no dimension %s", v.Path, name)
		}
		if ids = append(ids, sc.id); scales[v.Path] == nil { // a scale cannot have scales
			list = appendItem(list, appendItem(append(binary.AppendUvarint(nil, 1), make([]byte, objectReferenceSize)...), []byte(sc.Path)))
			sc.users = native.AppendUint64(native.AppendUint64(sc.users, 0), uint64(axis))
			sc.paths = appendItem(sc.paths, []byte(v.Path))
		}
	}
	if v.Set(NumberAttribute(coordinatesAttribute, ids...)); scales[v.Path] == nil {
		v.Set(Attribute{Name: dimensionListAttribute, Type: listType, Shape: []int{len(ids)}, Data: list})
	}
	return nil
}
