package ncfile

import (
	"encoding/binary"
	"fmt"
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
	classAttribute, nameAttribute, dimensionListAttribute, referenceListAttribute, dimensionIDAttribute,
	coordinatesAttribute, propertiesAttribute, "_nc3_strict", "_Format", "_IsNetcdf4", "_SuperblockVersion",
	"_ARRAY_DIMENSIONS", "_Codecs", "_nczarr_attr",
}

// IsScale reports whether a variable in HDF5's view is a dimension scale.
func (v *Variable) IsScale() bool { return v.Text(classAttribute) == scaleClass }

// IsBareDimension reports whether a variable in HDF5's view only stands for a netCDF dimension.
func (v *Variable) IsBareDimension() bool {
	return v.IsScale() && strings.HasPrefix(v.Text(nameAttribute), bareDimension)
}

// scale is a dimension as HDF5 has it: a dataset that lists the variables which use it.
type scale struct {
	*Variable
	id        int32
	users     []byte // the records of the flattened REFERENCE_LIST
	userPaths []byte // the items that follow those records
}

// netCDF4Layout turns netCDF's view of a dataset into HDF5's.
type netCDF4Layout struct {
	out    Dataset
	stored map[*Variable]*Variable // what each variable became
	scales map[string]*scale       // by the dimension's path
	byID   []*scale
}

// layOutNetCDF4 returns HDF5's view of a dataset, and says what each variable became.
func layOutNetCDF4(s *session, d *Dataset) (*Dataset, map[*Variable]*Variable) {
	l := netCDF4Layout{stored: map[*Variable]*Variable{}, scales: map[string]*scale{}}
	l.out.Format = NetCDF4
	l.copyVariables(d)
	for _, g := range d.Groups {
		object := Object{Path: g.Path, Attributes: escapeReserved(g.Attributes)}
		l.out.Groups = append(l.out.Groups, &Group{Object: object, Links: []Link{}})
		for _, dimension := range g.Dimensions {
			l.addScale(join(g.Path, dimension.Name), dimension)
		}
	}
	listType, userType := s.scaleTypes()
	for _, v := range d.Variables {
		s.fail(l.attach(l.stored[v], listType))
		l.out.Variables = append(l.out.Variables, l.stored[v])
	}
	for _, sc := range l.byID {
		count := len(sc.users) / userType.Size
		if count > 0 {
			data := slices.Concat(sc.users, sc.userPaths)
			sc.Set(Attribute{Name: referenceListAttribute, Type: userType, Shape: []int{count}, Data: data})
		}
	}
	l.addLinks()
	l.out.Root().Set(TextAttribute(propertiesAttribute, "version=2,gridpress=1"))
	return &l.out, l.stored
}

// copyVariables makes each coordinate variable its dimension's scale, and renames any other of a dimension's name.
func (l *netCDF4Layout) copyVariables(d *Dataset) {
	dimensions := d.dimensionsByPath()
	for _, v := range d.Variables {
		stored := *v
		stored.Attributes = escapeReserved(v.Attributes)
		_, hasDimensionsName := dimensions[v.Path]
		if hasDimensionsName && len(v.Dimensions) > 0 && v.Dimensions[0] == v.Name() {
			l.scales[v.Path] = &scale{Variable: &stored}
		} else if hasDimensionsName {
			stored.Path = join(path.Dir(v.Path), nonCoordinatePrefix+v.Name())
		}
		l.stored[v] = &stored
	}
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

// addScale numbers a dimension. One that has no coordinate variable gets a dataset that is never written.
func (l *netCDF4Layout) addScale(at string, dimension Dimension) {
	name := dimension.Name
	sc := l.scales[at]
	if sc == nil {
		name = fmt.Sprintf("%s%10d", bareDimension, dimension.Length)
		sc = &scale{Variable: bareScale(at, dimension)}
		l.scales[at] = sc
		l.out.Variables = append(l.out.Variables, sc.Variable)
	}
	sc.id = int32(len(l.byID))
	l.byID = append(l.byID, sc)
	id := NumberAttribute(dimensionIDAttribute, sc.id)
	id.Shape = nil
	sc.Attributes = append(sc.Attributes,
		TextAttribute(classAttribute, scaleClass+"\x00"), TextAttribute(nameAttribute, name+"\x00"), id)
}

func bareScale(at string, dimension Dimension) *Variable {
	v := &Variable{Object: Object{Path: at}, Type: NumberType(element.Float32), Shape: []int{dimension.Length}}
	v.Type.BigEndian = true // as libnetcdf makes it
	if dimension.Unlimited {
		v.MaxShape = []int{Unlimited}
		v.Storage.Chunks = []int{1}
	}
	return v
}

// scaleTypes returns the types of DIMENSION_LIST and REFERENCE_LIST.
func (s *session) scaleTypes() (list, user *Type) {
	reference := predefined("H5T_STD_REF_OBJ")
	record := s.createCompoundType(2 * wordSize)
	s.addMember(record, "dataset", 0, reference)
	s.addMember(record, "dimension", wordSize, numberHandle(element.Int32, false))
	return s.typeOf(s.createSequenceType(reference)), s.typeOf(record)
}

// attach ties a variable and its dimensions to each other.
func (l *netCDF4Layout) attach(v *Variable, listType *Type) error {
	if len(v.Dimensions) == 0 {
		return nil
	}
	var scales []*scale
	var ids []int32
	for _, name := range v.Dimensions {
		sc := l.scales[nearestDimension(l.scales, v, name)]
		if sc == nil {
			return fmt.Errorf("%s: there is no dimension %s", v.Path, name)
		}
		scales = append(scales, sc)
		ids = append(ids, sc.id)
	}
	v.Set(NumberAttribute(coordinatesAttribute, ids...))
	if l.scales[v.Path] != nil { // A scale cannot have scales.
		return nil
	}
	list := make([]byte, len(scales)*listType.Size)
	for axis, sc := range scales {
		list = appendItem(list, oneReference(sc.Path))
		sc.users = native.AppendUint64(sc.users, 0) // the place of the reference
		sc.users = native.AppendUint64(sc.users, uint64(axis))
		sc.userPaths = appendItem(sc.userPaths, []byte(v.Path))
	}
	v.Set(Attribute{Name: dimensionListAttribute, Type: listType, Shape: []int{len(scales)}, Data: list})
	return nil
}

// oneReference returns the item for a sequence that holds one reference.
func oneReference(target string) []byte {
	item := binary.AppendUvarint(nil, 1)
	item = native.AppendUint64(item, 0)
	return appendItem(item, []byte(target))
}

// addLinks puts each variable, and then each group, into its parent.
func (l *netCDF4Layout) addLinks() {
	groups := map[string]*Group{}
	for _, g := range l.out.Groups {
		groups[g.Path] = g
	}
	link := func(o *Object) {
		parent := groups[path.Dir(o.Path)]
		parent.Links = append(parent.Links, Link{Name: o.Name(), Target: o.Path, utf8: true})
	}
	for _, v := range l.out.Variables {
		link(&v.Object)
	}
	for _, g := range l.out.Groups[1:] {
		link(&g.Object)
	}
}
