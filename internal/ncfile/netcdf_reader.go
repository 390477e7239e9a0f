package ncfile

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/gridpress/gridpress/internal/element"
)

// ErrEnhanced is for what netCDF's view cannot describe: netCDF-4's strings and user types.
var ErrEnhanced = errors.New("has a type that netCDF-3 lacks")

// ncElements is indexed by nc_type.
var ncElements = []element.Type{
	1: element.Int8, ncChar: element.Bytes, element.Int16, element.Int32, element.Float32, element.Float64,
	element.Uint8, element.Uint16, element.Uint32, element.Int64, element.Uint64,
}

// ncFormats is indexed by what nc_inq_format gives. Format 4 is netCDF-4 with the classic data model.
var ncFormats = map[int32]Format{1: Classic, 2: Offset64, 3: NetCDF4, 4: NetCDF4, 5: CDF5}

// netCDFReader describes a file through libnetcdf. Values are read without that library.
type netCDFReader struct {
	found      Dataset
	dimensions map[ncDimension]Dimension
	records    int // of a netCDF-3 file; libnetcdf takes a header's STREAMING for a number
}

// OpenClassic opens a netCDF-3 file.
func OpenClassic(name string) (*Dataset, error) {
	if err := Load(); err != nil {
		return nil, err
	}
	file, size, err := openInput(name)
	if err != nil {
		return nil, err
	}
	d, err := readClassic(file, size)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	d.Release = func() { _ = file.Close() } // It was only read.
	return d, nil
}

func readClassic(file *os.File, size int64) (*Dataset, error) {
	layout, err := checkClassicLayout(file, size)
	if err != nil {
		return nil, err
	}
	r := netCDFReader{records: layout.records}
	d, err := r.describe(new(session), file)
	if err != nil {
		return nil, err
	}
	for i, v := range d.Variables {
		place := Placement{Offset: layout.offsets[i], Swapped: v.Type.Size > 1}
		if slices.Contains(v.MaxShape, Unlimited) {
			place.RecordSize = layout.recordSize
		}
		v.Values = newFlatValues(file, v.Shape, v.Type, place)
	}
	d.Trailer, err = readTrailer(file, layout.paddedEnd(), size)
	return d, err
}

// describe returns all of a dataset but its Values.
func (r *netCDFReader) describe(s *session, file *os.File) (*Dataset, error) {
	root := s.ncOpen(file)
	if s.err != nil {
		return nil, s.err
	}
	d := &r.found
	d.Format = ncFormats[s.ncFormat(root)]
	r.dimensions = map[ncDimension]Dimension{}
	r.readGroup(s, root, "/")
	s.ncClose(root)
	if s.err != nil {
		return nil, s.err
	}
	d.Root().Remove(censusAttribute, annexAttribute)
	d.Complete()
	return d, nil
}

func (r *netCDFReader) readGroup(s *session, id ncGroup, at string) {
	g := &Group{Object: Object{Path: at}, Dimensions: r.readDimensions(s, id)}
	g.Attributes = r.readAttributes(s, id, ncGlobal)
	r.found.Groups = append(r.found.Groups, g)
	for _, variable := range s.ncVariables(id) {
		name := s.ncVariableName(id, variable)
		s.fail(checkName(name))
		v := &Variable{Object: Object{Path: join(at, name)}}
		s.within(v.Path, func(s *session) { r.readVariable(s, v, id, variable) })
		r.found.Variables = append(r.found.Variables, v)
	}
	if r.found.Format.IsClassic() {
		return
	}
	if len(s.ncUserTypes(id)) > 0 {
		s.fail(fmt.Errorf("%s: %w", at, ErrEnhanced))
	}
	for _, child := range s.ncGroups(id) {
		r.readGroup(s, child, join(at, s.ncGroupName(child)))
	}
}

func (r *netCDFReader) readDimensions(s *session, group ncGroup) (dimensions []Dimension) {
	unlimited := s.ncUnlimitedDimensions(group)
	for _, id := range s.ncDimensions(group) {
		dimension := Dimension{Unlimited: slices.Contains(unlimited, id)}
		dimension.Name, dimension.Length = s.ncDimension(group, id)
		s.fail(checkName(dimension.Name))
		if dimension.Unlimited && r.found.Format.IsClassic() {
			dimension.Length = r.records
		}
		r.dimensions[id] = dimension
		dimensions = append(dimensions, dimension)
	}
	return dimensions
}

// checkName refuses what netCDF-3 files of other writers can hold, but HDF5 would take for a path.
func checkName(name string) error {
	if strings.Contains(name, "/") || slices.Contains([]string{"", ".", ".."}, name) {
		return fmt.Errorf("netCDF-4 cannot hold the name %q: ncrename can change it", name)
	}
	return nil
}

func (s *session) elementOf(t ncType) element.Type {
	if int(t) >= len(ncElements) {
		s.fail(ErrEnhanced)
		return element.Bytes
	}
	return ncElements[t]
}

func (r *netCDFReader) readVariable(s *session, v *Variable, group ncGroup, id ncVariable) {
	for _, dimension := range s.ncVariableDimensions(group, id) {
		v.Dimensions = append(v.Dimensions, r.dimensions[dimension].Name)
		v.Shape = append(v.Shape, r.dimensions[dimension].Length)
	}
	t := s.ncVariableType(group, id)
	if t == ncChar {
		v.Type = TextType(1)
	} else {
		v.Type = NumberType(s.elementOf(t))
	}
	v.Stored = v.Size()
	v.Attributes = r.readAttributes(s, group, id)
}

func (r *netCDFReader) readAttributes(s *session, group ncGroup, id ncVariable) (attributes []Attribute) {
	for _, name := range s.ncAttributeNames(group, id) {
		s.within("attribute "+name, func(s *session) {
			t, length := s.ncAttribute(group, id, name)
			e := s.elementOf(t)
			data := make([]byte, length*e.Size())
			s.ncReadAttribute(group, id, name, data)
			if !r.found.Format.IsClassic() {
				name = strings.TrimPrefix(name, reservedPrefix)
			}
			if t == ncChar {
				attributes = append(attributes, TextAttribute(name, string(data)))
			} else {
				attributes = append(attributes, numberAttribute(name, e, data))
			}
		})
	}
	return attributes
}
