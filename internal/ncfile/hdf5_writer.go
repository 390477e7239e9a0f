package ncfile

import "github.com/gridpress/gridpress/filter"

// Writer takes the values of a new file, whose structure is already there. One goroutine uses it at a time.
// After an error the file stays open until the process ends, since HDF5 cannot close what it cannot flush.
type Writer interface {
	// Write stores a box of a variable of the dataset that the file was created from.
	Write(v *Variable, box Box, values []byte) error
	// Close finishes the file.
	Close() error
}

// Versions of HDF5's format, as H5F_libver_t.
const (
	// format18 is the oldest that holds large attributes, and the one that netCDF writes.
	format18 = 1
	// format110 has indexes of chunks that are small and have checksums. Damage to an older one can make a chunk look
	// unwritten, which every reader then shows as fill values. Arrays that need the plugin anyway get these,
	// unless they are sparse: these have a place for every chunk that could be.
	format110 = 2
)

// HDF5Writer is a [Writer] that also takes chunks which have been through their filters.
type HDF5Writer struct {
	hdf5File
	name         string
	dataset      *Dataset
	addresses    map[string]uint64 // of objects, by path
	named        map[string]hid    // types
	stored       map[*Variable]*Variable
	newestFormat int32
}

// CreateHDF5 creates a file with all of a dataset but its variables' values. One in netCDF's view becomes netCDF-4.
func CreateHDF5(name string, d *Dataset) (*HDF5Writer, error) {
	if err := Load(); err != nil {
		return nil, err
	}
	var s session
	w := &HDF5Writer{name: name, dataset: d, addresses: map[string]uint64{}, named: map[string]hid{}}
	if !d.IsHDF5View() {
		d, w.stored = layOutNetCDF4(&s, d)
	}
	access := s.id("H5Pcreate", global("H5P_CLS_FILE_ACCESS_ID"))
	s.int("H5Pget_libver_bounds", access, new(int32), &w.newestFormat)
	s.int("H5Pset_libver_bounds", access, format18, w.newestFormat)
	creation := s.groupProperties("FILE", d.Root())
	s.int("H5Pset_userblock", creation, len(d.UserBlock))
	const truncate = 2 // H5F_ACC_TRUNC
	if w.id = s.keep(s.id("H5Fcreate", name, truncate, creation, access)); s.err != nil {
		return nil, s.end()
	}
	w.createObjects(&s, d)
	if err := s.end(); err != nil {
		return nil, err
	}
	return w, nil
}

// createObjects makes links in their order, then attributes, which may refer to any object.
func (w *HDF5Writer) createObjects(s *session, d *Dataset) {
	objects, unmade := []*Object{}, map[string]func(*session) hid{}
	for _, t := range d.Types { // first, because a variable may come before its type
		id := s.id("H5Tcopy", t.Type.id)
		s.int("H5Tcommit_anon", w.id, id, s.objectProperties("DATATYPE", &t.Object), 0)
		objects, w.named[t.Path], unmade[t.Path] = append(objects, &t.Object), id, func(*session) hid { return id }
	}
	for _, v := range d.Variables {
		objects, unmade[v.Path] = append(objects, &v.Object), func(s *session) hid { return w.createDataset(s, v) }
	}
	for _, g := range d.Groups {
		objects = append(objects, &g.Object)
		unmade[g.Path] = func(s *session) hid { return s.id("H5Gcreate_anon", w.id, s.groupProperties("GROUP", g), 0) }
	}
	w.addresses["/"] = s.address(w.id, "/")
	for _, g := range d.Groups { // in the order that they were found, so a second link comes after the first
		for _, link := range g.Links {
			at := join(g.Path, link.Name)
			s.within(at, func(s *session) { w.createLink(s, at, link, unmade[at]) })
		}
	}
	for _, o := range objects {
		s.within(o.Path, func(s *session) { w.writeAttributes(s, o) })
	}
}

func (w *HDF5Writer) createLink(s *session, at string, link Link, create func(*session) hid) {
	properties := s.id("H5Pcreate", global("H5P_CLS_LINK_CREATE_ID"))
	s.int("H5Pset_char_encoding", properties, number(link.utf8))
	switch {
	case link.Kind == SoftLink:
		s.int("H5Lcreate_soft", link.Target, w.id, at, properties, 0)
	case link.Kind == ExternalLink:
		s.int("H5Lcreate_external", link.File, link.Target, w.id, at, properties, 0)
	case link.Target != at:
		s.int("H5Lcreate_hard", w.id, link.Target, w.id, at, properties, 0)
	default:
		s.int("H5Olink", create(s), w.id, at, properties, 0)
		w.addresses[at] = s.address(w.id, at)
	}
}

// compactAttributes are kept in an object's header, where each search is linear. Past HDF5's usual 8 they would move to
// a heap with two indexes, which takes 2 KB more.
const compactAttributes = 128

func (s *session) objectProperties(class string, o *Object) hid {
	id := s.id("H5Pcreate", global("H5P_CLS_"+class+"_CREATE_ID"))
	s.int("H5Pset_obj_track_times", id, 0) // so that the same input gives the same bytes
	if !o.Unordered {                      // or else netCDF would show them in another order
		s.int("H5Pset_attr_phase_change", id, compactAttributes, compactAttributes)
	}
	s.int("H5Pset_attr_creation_order", id, number(!o.Unordered)*(orderTracked|orderIndexed))
	return id
}

func (s *session) groupProperties(class string, g *Group) hid {
	id := s.objectProperties(class, &g.Object)
	s.int("H5Pset_link_creation_order", id, number(!g.unorderedLinks)*(orderTracked|orderIndexed))
	return id
}

func (s *session) createSpace(shape, maxShape []int, null bool) hid {
	switch {
	case null:
		return s.id("H5Screate", spaceNull)
	case len(shape) == 0:
		return s.id("H5Screate", spaceScalar)
	}
	return s.id("H5Screate_simple", len(shape), shape, maxShape)
}

func (w *HDF5Writer) fileType(s *session, t *Type, path string) hid {
	if path != "" {
		return w.named[path]
	}
	return s.handle(t)
}

func (w *HDF5Writer) createDataset(s *session, v *Variable) hid {
	properties := s.objectProperties("DATASET", &v.Object)
	if v.Storage.Compact {
		s.int("H5Pset_layout", properties, layoutCompact)
	} else if v.Storage.Chunks != nil {
		s.int("H5Pset_chunk", properties, len(v.Storage.Chunks), v.Storage.Chunks)
	}
	for _, f := range v.Storage.Filters {
		// HDF5 refuses a mandatory filter that it lacks, even for chunks that it never has to filter.
		optional := f.Optional || f.inGo() && !f.inLibrary()
		s.int("H5Pset_filter", properties, f.ID, number(optional)*filterOptional, len(f.Params), f.Params)
	}
	if v.fillTime != 0 {
		s.int("H5Pset_fill_time", properties, v.fillTime-1)
	}
	if v.Fill != nil {
		u := unflattener{addresses: w.addresses}
		defer u.free()
		s.int("H5Pset_fill_value", properties, s.handle(v.Type), u.unflatten(s, v.Type, 1, v.Fill))
	}
	if v.Storage.Has(filter.ID) && v.isDense() {
		s.int("H5Fset_libver_bounds", w.id, format110, w.newestFormat)
		defer s.int("H5Fset_libver_bounds", w.id, format18, w.newestFormat)
	}
	return s.id("H5Dcreate_anon", w.id, w.fileType(s, v.Type, v.TypePath), s.createSpace(v.Shape, v.MaxShape, v.Null), properties, 0)
}

func (w *HDF5Writer) writeAttributes(s *session, o *Object) {
	id := s.id("H5Oopen", w.id, o.Path, 0)
	if o.Comment != "" {
		s.int("H5Oset_comment", id, o.Comment)
	}
	for _, a := range o.Attributes {
		s.within("attribute "+a.Name, func(s *session) { w.writeAttribute(s, id, a) })
	}
}

func (w *HDF5Writer) writeAttribute(s *session, object hid, a Attribute) {
	var properties hid
	if a.utf8 {
		properties = s.id("H5Pcreate", global("H5P_CLS_ATTRIBUTE_CREATE_ID"))
		s.int("H5Pset_char_encoding", properties, 1)
	}
	id := s.id("H5Acreate2", object, a.Name, w.fileType(s, a.Type, a.TypePath), s.createSpace(a.Shape, nil, a.Null), properties, 0)
	if len(a.Data) > 0 {
		u := unflattener{addresses: w.addresses}
		defer u.free()
		s.int("H5Awrite", id, s.handle(a.Type), u.unflatten(s, a.Type, a.length(), a.Data))
	}
}

// AddGlobal adds an attribute to the root group, for what is only known once the values have been read.
func (w *HDF5Writer) AddGlobal(a Attribute) error {
	var s session
	w.writeAttribute(&s, s.id("H5Oopen", w.id, "/", 0), a)
	return s.end()
}

// inFile returns the variable as HDF5 has it, which may be under another name than netCDF's.
func (w *HDF5Writer) inFile(v *Variable) *Variable {
	if stored := w.stored[v]; stored != nil {
		return stored
	}
	return v
}

// Write takes flattened values where the type is not flat.
func (w *HDF5Writer) Write(v *Variable, box Box, values []byte) error {
	var s session
	u := unflattener{addresses: w.addresses}
	defer u.free()
	w.transfer(&s, "H5Dwrite", w.inFile(v), box, u.unflatten(&s, v.Type, box.Len(), values))
	return s.end()
}

// WriteChunk stores a whole chunk as it is.
func (w *HDF5Writer) WriteChunk(v *Variable, start []int, stored []byte) error {
	var s session
	s.int("H5Dwrite_chunk", w.openDataset(&s, w.inFile(v).Path), 0, 0, start, len(stored), stored)
	return s.end()
}

// Close implements [Writer].
func (w *HDF5Writer) Close() error {
	var s session
	if s.int("H5Fflush", w.id, 0); s.err != nil {
		return s.err
	}
	if err := w.close(); err != nil {
		return err
	}
	return surround(w.name, w.dataset)
}
