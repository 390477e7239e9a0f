package ncfile

import "slices"

// Writer takes the values of a new file, whose structure is already there. One goroutine uses it at a time.
// After an error the file stays open until the process ends, since HDF5 cannot close what it cannot flush.
type Writer interface {
	// Write stores a box of a variable of the dataset that the file was created from.
	Write(v *Variable, box Box, values []byte) error
	// Close finishes the file.
	Close() error
}

// HDF5Writer is a [Writer] that also takes chunks which have been through their filters.
//
// It writes the format of HDF5 1.8, as libnetcdf does. Readers that are not built on libhdf5, such as pyfive and
// netCDF-Java, do not know the newer indexes of chunks.
type HDF5Writer struct {
	hdf5File
	name       string
	given      *Dataset                // as the caller describes it
	inHDF5View *Dataset                // as the file holds it
	stored     map[*Variable]*Variable // what each variable in netCDF's view became
	addresses  map[string]uint64       // of objects, by path
	compact    []int64                 // the offsets of the headers that were given a higher limit for attributes
	namedTypes map[string]hid          // by path, while the file is being created
}

// CreateHDF5 creates a file with all of a dataset but its variables' values. One in netCDF's view becomes netCDF-4.
func CreateHDF5(name string, d *Dataset) (*HDF5Writer, error) {
	if err := Load(); err != nil {
		return nil, err
	}
	var s session
	w := &HDF5Writer{name: name, given: d, inHDF5View: d, addresses: map[string]uint64{}, namedTypes: map[string]hid{}}
	if !d.IsHDF5View() {
		w.inHDF5View, w.stored = layOutNetCDF4(&s, d)
	}
	access := s.newProperties(fileAccess)
	s.setOldestFormat(access, format18)
	creation := s.propertiesForGroup(fileCreation, w.inHDF5View.Root())
	s.setUserBlockSize(creation, len(d.UserBlock))
	s.setIndexNodeSize(creation, indexNodeSize(d))
	w.id = s.keep(s.createFile(name, creation, access))
	w.createObjects(&s)
	if err := s.end(); err != nil {
		return nil, err
	}
	return w, nil
}

// A node of an index takes its full size however few entries it has: 2 to 4 KB at HDF5's usual 64.
const (
	largestIndexNode = 64
	// smallestIndexNode is the least that works: with 2 entries, each new chunk adds a level, and HDF5 fails at 256.
	smallestIndexNode = 4
	// smallestGrowingNode keeps an index shallow if many chunks are appended later.
	smallestGrowingNode = 8
)

// indexNodeSize returns the number of entries that holds the chunks of an average variable.
func indexNodeSize(d *Dataset) int {
	var indexes, chunks float64
	for _, v := range d.Variables {
		if v.Storage.Chunks != nil {
			indexes++
			chunks += float64(v.chunkCount())
		}
	}
	if indexes == 0 {
		return largestIndexNode // HDF5's usual size is not stored in the file.
	}
	size := smallestIndexNode
	if slices.ContainsFunc(d.Variables, func(v *Variable) bool { return slices.Contains(v.MaxShape, Unlimited) }) {
		size = smallestGrowingNode
	}
	for size < largestIndexNode && float64(size)*indexes < chunks {
		size *= 2
	}
	return size
}

// createObjects makes links in their order, then attributes, which may refer to any object.
func (w *HDF5Writer) createObjects(s *session) {
	d := w.inHDF5View
	var objects []*Object
	makers := map[string]func(*session) hid{} // Each is called when the first link to its object is made.
	for _, t := range d.Types {               // These are stored at once, because a variable may come before its type.
		id := s.copyType(t.Type.id)
		s.commitType(w.id, id, s.propertiesForObject(typeCreation, &t.Object))
		w.namedTypes[t.Path] = id
		objects = append(objects, &t.Object)
		makers[t.Path] = func(*session) hid { return id }
	}
	for _, v := range d.Variables {
		objects = append(objects, &v.Object)
		makers[v.Path] = func(s *session) hid { return w.createVariable(s, v) }
	}
	for _, g := range d.Groups {
		objects = append(objects, &g.Object)
		makers[g.Path] = func(s *session) hid { return s.createGroup(w.id, s.propertiesForGroup(groupCreation, g)) }
	}
	w.addresses["/"] = s.objectAddress(w.id, "/")
	// The groups are in the order that they were found, so an object's second link comes after its first.
	for _, g := range d.Groups {
		for _, link := range g.Links {
			at := join(g.Path, link.Name)
			s.within(at, func(s *session) { w.createLink(s, at, link, makers[at]) })
		}
	}
	for _, o := range objects {
		s.within(o.Path, func(s *session) { w.addAttributes(s, o) })
		if keepsAttributesCompact(o) {
			w.compact = append(w.compact, int64(len(d.UserBlock))+int64(w.addresses[o.Path]))
		}
	}
}

func (w *HDF5Writer) createLink(s *session, at string, link Link, makeObject func(*session) hid) {
	properties := s.newProperties(linkCreation)
	s.setUTF8(properties, link.utf8)
	switch {
	case link.Kind == SoftLink:
		s.createSoftLink(link.Target, w.id, at, properties)
	case link.Kind == ExternalLink:
		s.createExternalLink(link.File, link.Target, w.id, at, properties)
	case link.Target != at:
		s.createHardLink(link.Target, w.id, at, properties)
	default:
		s.linkObject(makeObject(s), w.id, at, properties)
		w.addresses[at] = s.objectAddress(w.id, at)
	}
}

func (s *session) propertiesForObject(class propertyClass, o *Object) hid {
	properties := s.newProperties(class)
	s.omitTimes(properties) // so that the same input gives the same bytes
	if !o.Unordered {
		s.trackAttributeOrder(properties)
	}
	if keepsAttributesCompact(o) {
		s.setCompactAttributes(properties, mostCompactAttributes)
	}
	return properties
}

func (s *session) propertiesForGroup(class propertyClass, g *Group) hid {
	properties := s.propertiesForObject(class, &g.Object)
	if !g.unorderedLinks {
		s.trackLinkOrder(properties)
		s.setCompactLinks(properties, mostCompactLinks)
	}
	return properties
}

// fileType returns the named type at a path, or t if the path is empty.
func (w *HDF5Writer) fileType(s *session, t *Type, path string) hid {
	if path != "" {
		return w.namedTypes[path]
	}
	return s.handle(t)
}

func (w *HDF5Writer) createVariable(s *session, v *Variable) hid {
	properties := s.propertiesForObject(datasetCreation, &v.Object)
	if v.Storage.Compact {
		s.setCompact(properties)
	} else if v.Storage.Chunks != nil {
		s.setChunkShape(properties, v.Storage.Chunks)
	}
	if v.Storage.Has(Blosc) {
		s.fail(mendBlosc())
	}
	for _, f := range v.Storage.Filters {
		// HDF5 refuses a mandatory filter that it lacks, even for chunks that it never has to filter.
		if f.inGo() && !f.inLibrary() {
			f.Optional = true
		}
		s.addFilter(properties, f)
	}
	if v.fillTime != nil {
		s.setFillTime(properties, *v.fillTime)
	}
	if v.Fill != nil {
		u := unflattener{addresses: w.addresses}
		defer u.free()
		s.setFillValue(properties, s.handle(v.Type), u.unflatten(s, v.Type, 1, v.Fill))
	}
	space := s.createSpace(v.Shape, v.MaxShape, v.Null)
	return s.createDataset(w.id, w.fileType(s, v.Type, v.TypePath), space, properties)
}

func (w *HDF5Writer) addAttributes(s *session, o *Object) {
	id := s.openObject(w.id, o.Path)
	if o.Comment != "" {
		s.setComment(id, o.Comment)
	}
	for _, a := range o.Attributes {
		s.within("attribute "+a.Name, func(s *session) { w.addAttribute(s, id, a) })
	}
}

func (w *HDF5Writer) addAttribute(s *session, object hid, a Attribute) {
	var properties hid
	if a.utf8 {
		properties = s.newProperties(attributeCreation)
		s.setUTF8(properties, true)
	}
	if a.StoredAsScalar {
		a.Shape = nil
	}
	space := s.createSpace(a.Shape, nil, a.Null)
	id := s.createAttribute(object, a.Name, w.fileType(s, a.Type, a.TypePath), space, properties)
	if len(a.Data) > 0 {
		u := unflattener{addresses: w.addresses}
		defer u.free()
		s.writeAttribute(id, s.handle(a.Type), u.unflatten(s, a.Type, a.length(), a.Data))
	}
}

// AddGlobal adds an attribute to the root group, for what is only known once the values have been read.
func (w *HDF5Writer) AddGlobal(a Attribute) error {
	var s session
	w.addAttribute(&s, s.openObject(w.id, "/"), a)
	return s.end()
}

// datasetOf returns the handle of a variable, which HDF5 may have under another name than netCDF's.
func (w *HDF5Writer) datasetOf(s *session, v *Variable) hid {
	stored := w.stored[v]
	if stored == nil {
		stored = v
	}
	return w.dataset(s, stored.Path)
}

// Write takes flattened values where the type is not flat.
func (w *HDF5Writer) Write(v *Variable, box Box, values []byte) error {
	var s session
	u := unflattener{addresses: w.addresses}
	defer u.free()
	dataset := w.datasetOf(&s, v)
	s.writeDataset(dataset, s.handle(v.Type), s.selectBox(dataset, box), u.unflatten(&s, v.Type, box.Len(), values))
	return s.end()
}

// WriteChunk stores a whole chunk as it is.
func (w *HDF5Writer) WriteChunk(v *Variable, start []int, stored []byte) error {
	var s session
	const noneSkipped = 0
	s.writeChunk(w.datasetOf(&s, v), start, noneSkipped, stored)
	return s.end()
}

// Close implements [Writer].
func (w *HDF5Writer) Close() error {
	if err := w.closeDatasets(); err != nil { // This writes the chunks that the library has cached.
		return err
	}
	if err := w.recordCensus(); err != nil {
		return err
	}
	var s session
	s.flushFile(w.id)
	if s.err != nil {
		return s.err
	}
	if err := w.close(); err != nil {
		return err
	}
	if err := w.mendHeaders(); err != nil {
		return err
	}
	return surround(w.name, w.given)
}
