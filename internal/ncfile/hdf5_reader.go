package ncfile

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"
	"sync"
	"syscall"
)

// Constants of HDF5's.
const (
	kindGroup, kindType, kindDataset                              = 2, 3, 5    // H5I_type_t
	layoutCompact, layoutContiguous, layoutChunked, layoutVirtual = 0, 1, 2, 3 // H5D_layout_t
	spaceScalar, spaceNull                                        = 0, 2       // H5S_class_t
	orderTracked, orderIndexed                                    = 1, 2       // H5P_CRT_ORDER_*
	fillIfSet, fillUserDefined                                    = 2, 2       // H5D_fill_time_t, H5D_fill_value_t
	byName, asStored                                              = 0, 2       // H5_iter_order_t
	filterOptional                                                = 1
	maxFilterParams, maxLinkValue, maxValueCount                  = 256, 1 << 16, 1 << 56
)

// hdf5Reader describes a file in two passes, because an attribute may refer to any object.
type hdf5Reader struct {
	*hdf5File
	file    *os.File
	dataset Dataset
}

// OpenHDF5 opens an HDF5 or netCDF-4 file in HDF5's view.
func OpenHDF5(name string) (*Dataset, error) {
	if err := Load(); err != nil {
		return nil, err
	}
	file, size, err := openInput(name)
	if err != nil {
		return nil, err
	}
	var s session
	id := s.keep(s.id("H5Fopen", name, 0, 0))
	if s.err != nil && strings.EqualFold(s.err.Error(), syscall.EWOULDBLOCK.Error()) {
		s.err = errors.New("it is locked by a program that has it open for writing")
	}
	if s.err != nil {
		return nil, fmt.Errorf("cannot be opened as HDF5: %w", errors.Join(s.end(), file.Close()))
	}
	r := hdf5Reader{file: file, hdf5File: &hdf5File{id: id, paths: map[uint64]string{s.address(id, "/"): "/"}}}
	d := &r.dataset
	d.Format, d.Release = HDF5, func() { _, _ = r.close(), file.Close() } // nothing was written, so nothing can be lost
	r.find(&s, "/")
	for _, g := range d.Groups {
		s.within(g.Path, func(s *session) { r.readObject(s, &g.Object, s.id("H5Oopen", id, g.Path, 0), "H5Gget_create_plist") })
	}
	for _, t := range d.Types {
		s.within(t.Path, func(s *session) {
			object := s.id("H5Oopen", id, t.Path, 0)
			t.Type = s.typeOf(s.id("H5Tcopy", object))
			r.readObject(s, &t.Object, object, "H5Tget_create_plist")
		})
	}
	for _, v := range d.Variables {
		s.within(v.Path, func(s *session) { r.readVariable(s, v) })
		if v.Attribute(dimensionIDAttribute) != nil || d.Root().Attribute(propertiesAttribute) != nil {
			d.Format = NetCDF4
		}
	}
	r.readSurroundings(&s, size)
	if err := s.end(); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// find lists the object at a path, and those below it that no earlier link has led to.
func (r *hdf5Reader) find(s *session, at string) {
	var below []string
	s.within(at, func(s *session) {
		switch id := s.id("H5Oopen", r.id, at, 0); s.int("H5Iget_type", id) {
		case kindGroup:
			below = r.readLinks(s, at, id)
		case kindDataset:
			r.dataset.Variables = append(r.dataset.Variables, &Variable{Object: Object{Path: at}})
		case kindType:
			r.dataset.Types = append(r.dataset.Types, &NamedType{Object: Object{Path: at}})
		default:
			s.fail(errors.New("this kind of object cannot be carried over"))
		}
	})
	for _, child := range below {
		r.find(s, child)
	}
}

func join(group, name string) string { return strings.TrimSuffix(group, "/") + "/" + name }

func (r *hdf5Reader) readLinks(s *session, at string, id hid) (found []string) {
	var order uint32
	s.int("H5Pget_link_creation_order", s.id("H5Gget_create_plist", id), &order)
	g := &Group{Object: Object{Path: at}, Links: []Link{}, unorderedLinks: order&orderTracked == 0}
	r.dataset.Groups = append(r.dataset.Groups, g)
	for _, entry := range s.list("H5Literate2|H5Literate", id, !g.unorderedLinks, byName) {
		link := Link{Name: entry.name, Kind: LinkKind(entry.info[0]), utf8: entry.info[4] != 0}
		switch link.Kind {
		case HardLink:
			address := s.address(id, link.Name)
			if r.paths[address] == "" {
				r.paths[address] = join(at, link.Name)
				found = append(found, r.paths[address])
			}
			link.Target = r.paths[address]
		case SoftLink, ExternalLink:
			value := make([]byte, maxLinkValue+2)
			s.int("H5Lget_val", id, link.Name, value, maxLinkValue, 0)
			if link.Kind == ExternalLink { // a byte of flags, the file and the path
				link.File = cString(value[1:])
				value = value[len(link.File)+2:]
			}
			link.Target = cString(value)
		default:
			s.fail(fmt.Errorf("the user-defined link %s cannot be carried over", link.Name))
		}
		g.Links = append(g.Links, link)
	}
	return found
}

func cString(buffer []byte) string {
	text, _, _ := bytes.Cut(buffer, []byte{0})
	return string(text)
}

func (r *hdf5Reader) readObject(s *session, o *Object, id hid, getProperties string) (properties hid) {
	var order uint32
	properties = s.id(getProperties, id)
	s.int("H5Pget_attr_creation_order", properties, &order)
	o.Unordered = order&orderTracked == 0
	if length := s.size("H5Oget_comment", id, nil, 0); length > 0 {
		comment := make([]byte, length+1)
		s.size("H5Oget_comment", id, comment, len(comment))
		o.Comment = cString(comment)
	}
	for _, entry := range s.list("H5Aiterate2", id, !o.Unordered, asStored) { // netCDF shows them so
		s.within("attribute "+entry.name, func(s *session) {
			attribute := s.id("H5Aopen", id, entry.name, 0)
			a := Attribute{Name: entry.name, utf8: entry.info[2] != 0}
			a.Type, a.TypePath = r.readType(s, s.id("H5Aget_type", attribute))
			a.Shape, _, a.Null = s.readSpace(s.id("H5Aget_space", attribute))
			if values := make([]byte, a.length()*a.Type.Size); len(values) > 0 {
				s.int("H5Aread", attribute, a.Type.id, values)
				a.Data = s.flatten(nil, a.Type, values, r.paths)
			}
			o.Attributes = append(o.Attributes, a)
		})
	}
	return properties
}

func (r *hdf5Reader) readType(s *session, id hid) (t *Type, named string) {
	if s.int("H5Tcommitted", id) > 0 {
		named = r.paths[s.address(id, ".")]
	}
	return s.typeOf(id), named
}

func (s *session) readSpace(id hid) (shape, maxShape []int, null bool) {
	rank := s.int("H5Sget_simple_extent_ndims", id)
	shape, maxShape = make([]int, rank), make([]int, rank)
	s.int("H5Sget_simple_extent_dims", id, shape, maxShape)
	count := 1.0
	for _, n := range shape {
		count *= float64(uint64(n))
	}
	if count > maxValueCount {
		s.fail(fmt.Errorf("the shape %v has more than 2^56 values", shape))
		return nil, nil, true
	}
	return shape, maxShape, s.int("H5Sget_simple_extent_type", id) == spaceNull
}

func (r *hdf5Reader) readVariable(s *session, v *Variable) {
	id := s.id("H5Dopen2", r.id, v.Path, 0)
	properties := r.readObject(s, &v.Object, id, "H5Dget_create_plist")
	v.Type, v.TypePath = r.readType(s, s.id("H5Dget_type", id))
	v.Shape, v.MaxShape, v.Null = s.readSpace(s.id("H5Dget_space", id))
	v.Dimensions = dimensionNames(v)
	layout := s.int("H5Pget_layout", properties)
	if layout == layoutVirtual || s.int("H5Pget_external_count", properties) > 0 {
		s.fail(errors.New("a virtual or external dataset cannot be carried over: its values lie in other files"))
	}
	var chunkOptions uint32
	if v.Storage.Compact = layout == layoutCompact; layout == layoutChunked {
		v.Storage.Chunks = make([]int, len(v.Shape))
		s.int("H5Pget_chunk", properties, len(v.Shape), v.Storage.Chunks)
		s.int("H5Pget_chunk_opts", properties, &chunkOptions)
	}
	s.patience = v.indexPatience()
	v.Stored = int64(s.size("H5Dget_storage_size", id))
	for i := range s.int("H5Pget_nfilters", properties) {
		flags, count, params := uint32(0), maxFilterParams, make([]uint32, maxFilterParams)
		filterID := s.int("H5Pget_filter2", properties, i, &flags, &count, params, 0, nil, nil)
		v.Storage.Filters = append(v.Storage.Filters, Filter{filterID, flags&filterOptional != 0, append([]uint32(nil), params[:min(count, len(params))]...)})
	}
	var fillStatus, fillTime int32
	s.int("H5Pget_fill_time", properties, &fillTime)
	if s.int("H5Pfill_value_defined", properties, &fillStatus); fillStatus == fillUserDefined {
		fill := make([]byte, v.Type.Size)
		s.int("H5Pget_fill_value", properties, v.Type.id, fill)
		v.Fill = s.flatten(nil, v.Type, fill, r.paths)
	}
	v.fillTime = int(fillTime) + 1
	// Its one option leaves edge chunks unfiltered, with nothing in the chunk to say so.
	values := &hdf5Values{file: r.hdf5File, v: *v, direct: v.CodesInGo() && chunkOptions == 0}
	values.written, values.complete = sync.OnceValues(values.listWritten), sync.OnceValue(values.hasEveryChunk)
	if v.Values = values; layout == layoutContiguous && v.Type.IsFlat() && v.Stored > 0 && v.Stored == v.Size() {
		values.flat = newFlatValues(r.file, v, int64(s.size("H5Dget_offset", id)), 0)
	}
}

// dimensionNames names each axis after the first dimension scale attached to it.
func dimensionNames(v *Variable) []string {
	names := make([]string, len(v.Shape))
	if v.IsScale() && len(names) > 0 {
		names[0] = v.Name()
	}
	a := v.Attribute(dimensionListAttribute)
	if a == nil || a.Type.Name != "sequence of reference" || a.length() != len(names) {
		return names
	}
	rest := a.Data[len(names)*a.Type.Size:]
	for axis := range names {
		var scales []byte
		if scales, rest = cutItem(rest); scales[0] > 0 && scales[0] < 0x80 {
			first, _ := cutItem(scales[1+int(scales[0])*objectReferenceSize:])
			names[axis] = path.Base(string(first))
		}
	}
	return names
}

// readSurroundings looks at what precedes and follows HDF5's own part of the file.
func (r *hdf5Reader) readSurroundings(s *session, size int64) {
	var start, end int64
	s.int("H5Pget_userblock", s.id("H5Fget_create_plist", r.id), &start)
	if s.int("H5Fget_eoa", r.id, &end); s.err != nil {
		return
	}
	if start > 0 {
		r.dataset.UserBlock = make([]byte, start)
		_, s.err = r.file.ReadAt(r.dataset.UserBlock, 0)
	}
	if s.err == nil {
		r.dataset.Trailer, s.err = readTrailer(r.file, end, size)
	}
}
