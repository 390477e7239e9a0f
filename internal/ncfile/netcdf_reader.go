package ncfile

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gridpress/gridpress/internal/element"
)

// ErrEnhanced is for what netCDF's view cannot describe: netCDF-4's strings and user types.
var ErrEnhanced = errors.New("has a type that netCDF-3 lacks")

// Constants of libnetcdf's.
const (
	ncGlobal  = -1
	ncMaxName = 256
	ncChar    = 2
	ncDouble  = 6 // the last type of the classic format
)

// ncTypes is indexed by nc_type.
var ncTypes = []element.Type{
	1: element.Int8, ncChar: element.Bytes, element.Int16, element.Int32, element.Float32, element.Float64,
	element.Uint8, element.Uint16, element.Uint32, element.Int64, element.Uint64,
}

var ncFormats = map[int32]Format{1: Classic, 2: Offset64, 3: NetCDF4, 4: NetCDF4, 5: CDF5}

type netCDFReader struct {
	dataset    Dataset
	dimensions map[int32]Dimension
	records    int // of a netCDF-3 file; libnetcdf takes a header's STREAMING for a number
}

// OpenClassic opens a netCDF-3 file.
func OpenClassic(name string) (*Dataset, error) {
	file, size, err := openInput(name)
	if err != nil {
		return nil, err
	}
	layout, err := checkClassicLayout(file, size)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	r := netCDFReader{records: layout.records}
	d, err := r.open(new(session), name, func() { _ = file.Close() }) // it was only read
	if err != nil {
		return nil, err
	}
	for i, v := range d.Variables {
		values := newFlatValues(file, v, layout.offsets[i], layout.recordSize*int64(number(slices.Contains(v.MaxShape, Unlimited))))
		v.Values, values.swap = values, v.Type.Element
	}
	if d.Trailer, err = readTrailer(file, layout.paddedEnd(), size); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// OpenNetCDF4 opens a netCDF-4 file that has only netCDF-3's types in netCDF's view.
func OpenNetCDF4(name string) (*Dataset, error) {
	hdf5, err := OpenHDF5(name)
	if err != nil {
		return nil, err
	}
	objects := time.Duration(len(hdf5.Groups) + len(hdf5.Variables))
	d, err := new(netCDFReader).open(&session{patience: objects * objects * perObjectPair}, name, hdf5.Close)
	if err == nil {
		readChunksDirectly(d, hdf5)
	}
	return d, err
}

// open describes a file through libnetcdf. It calls release when the dataset is closed, or on an error.
func (r *netCDFReader) open(s *session, name string, release func()) (*Dataset, error) {
	s.fail(Load())
	name, err := filepath.Abs(name) // libnetcdf would take some other names for URLs
	s.fail(err)
	var id, format int32
	if s.nc("nc_open", name, 0, &id); s.err != nil {
		release()
		return nil, s.err
	}
	d := &r.dataset
	s.nc("nc_inq_format", id, &format)
	d.Format, d.Release = ncFormats[format], func() {
		new(session).nc("nc_close", id)
		release()
	}
	r.dimensions = map[int32]Dimension{}
	if r.readGroup(s, id, "/"); s.err != nil {
		d.Close()
		return nil, s.err
	}
	d.Complete()
	return d, nil
}

// readChunksDirectly takes Values, Storage and the trailer from HDF5's view.
func readChunksDirectly(d, hdf5 *Dataset) {
	d.Trailer = hdf5.Trailer
	stored := map[string]*Variable{}
	for _, v := range hdf5.Variables {
		if !v.IsBareDimension() {
			stored[join(path.Dir(v.Path), strings.TrimPrefix(v.Name(), nonCoordinatePrefix))] = v
		}
	}
	for _, v := range d.Variables {
		if h := stored[v.Path]; h != nil {
			// A variable that is shorter than its unlimited dimension is padded by libnetcdf.
			if v.Storage, v.Stored = h.Storage, h.Stored; slices.Equal(h.Shape, v.Shape) && h.Type.Name == v.Type.Name {
				v.Values = h.Values
			}
		}
	}
}

// ids calls a function that gives a count and a list.
func (s *session) ids(name string, group int32, more ...any) []int32 {
	var count int32
	s.nc(name, append([]any{group, &count, nil}, more...)...)
	ids := make([]int32, count)
	s.nc(name, append([]any{group, &count, ids}, more...)...)
	return ids
}

func (r *netCDFReader) readGroup(s *session, id int32, at string) {
	g, name := &Group{Object: Object{Path: at}}, make([]byte, ncMaxName+1)
	r.dataset.Groups = append(r.dataset.Groups, g)
	unlimited := s.ids("nc_inq_unlimdims", id)
	for _, dimension := range s.ids("nc_inq_dimids", id, 0) {
		var length int
		if s.nc("nc_inq_dim", id, dimension, name, &length); r.dataset.Format.IsClassic() && slices.Contains(unlimited, dimension) {
			length = r.records
		}
		r.dimensions[dimension] = Dimension{s.objectName(name), length, slices.Contains(unlimited, dimension)}
		g.Dimensions = append(g.Dimensions, r.dimensions[dimension])
	}
	r.readAttributes(s, &g.Object, id, ncGlobal)
	for _, variable := range s.ids("nc_inq_varids", id) {
		s.nc("nc_inq_varname", id, variable, name)
		v := &Variable{Object: Object{Path: join(at, s.objectName(name))}}
		s.within(v.Path, func(s *session) { r.readVariable(s, v, id, variable) })
		r.dataset.Variables = append(r.dataset.Variables, v)
	}
	if r.dataset.Format.IsClassic() {
		return
	}
	if len(s.ids("nc_inq_typeids", id)) > 0 {
		s.fail(fmt.Errorf("%s: %w", at, ErrEnhanced))
	}
	for _, child := range s.ids("nc_inq_grps", id) {
		s.nc("nc_inq_grpname", child, name)
		r.readGroup(s, child, join(at, cString(name)))
	}
}

// objectName refuses what netCDF-3 files of other writers can hold, but HDF5 would take for a path.
func (s *session) objectName(text []byte) string {
	name := cString(text)
	if strings.Contains(name, "/") || slices.Contains([]string{"", ".", ".."}, name) {
		s.fail(fmt.Errorf("netCDF-4 cannot hold the name %q: ncrename can change it", name))
	}
	return name
}

func (s *session) elementOf(ncType int32) element.Type {
	if int(ncType) >= len(ncTypes) {
		s.fail(ErrEnhanced)
		return element.Bytes
	}
	return ncTypes[ncType]
}

func (r *netCDFReader) readVariable(s *session, v *Variable, group, id int32) {
	var ncType, rank int32
	s.nc("nc_inq_vartype", group, id, &ncType)
	s.nc("nc_inq_varndims", group, id, &rank)
	dimensions := make([]int32, rank)
	s.nc("nc_inq_vardimid", group, id, dimensions)
	for _, dimension := range dimensions {
		v.Dimensions, v.Shape = append(v.Dimensions, r.dimensions[dimension].Name), append(v.Shape, r.dimensions[dimension].Length)
	}
	if v.Type = NumberType(s.elementOf(ncType)); ncType == ncChar {
		v.Type = TextType(1)
	}
	v.Stored, v.Values = v.Size(), netCDFValues{group, id}
	r.readAttributes(s, &v.Object, group, id)
}

func (r *netCDFReader) readAttributes(s *session, o *Object, group, id int32) {
	var count int32
	s.nc("nc_inq_varnatts", group, id, &count)
	for i := range count {
		name, ncType, length := make([]byte, ncMaxName+1), int32(0), 0
		s.nc("nc_inq_attname", group, id, i, name)
		s.within("attribute "+cString(name), func(s *session) {
			s.nc("nc_inq_att", group, id, name, &ncType, &length)
			t := s.elementOf(ncType)
			data := make([]byte, length*t.Size())
			s.nc("nc_get_att", group, id, name, data)
			a := numberAttribute(cString(name), t, data)
			if ncType == ncChar {
				a = TextAttribute(a.Name, string(data))
			}
			if !r.dataset.Format.IsClassic() {
				a.Name = strings.TrimPrefix(a.Name, reservedPrefix)
			}
			o.Attributes = append(o.Attributes, a)
		})
	}
}

// netCDFValues reads a variable through libnetcdf.
type netCDFValues struct{ group, id int32 }

func (netCDFValues) Grain() []int { return nil }

func (n netCDFValues) Read(box Box, dst []byte) error {
	var s session
	s.nc("nc_get_vara", n.group, n.id, box.Start, box.Count, dst)
	return s.err
}
