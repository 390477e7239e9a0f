package ncfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"
	"syscall"
)

// maxValueCount keeps the size of any variable within an int64.
const maxValueCount = 1 << 56

// hdf5Reader describes a file in two passes, because an attribute may refer to any object.
type hdf5Reader struct {
	hdf5File
	file  *os.File          // the same file, for values that are read without the library
	paths map[uint64]string // of objects, by address
	found Dataset
	// valuesOnly leaves out what [OpenHDF5Values] does not give.
	valuesOnly bool
}

// OpenHDF5 opens an HDF5 or netCDF-4 file in HDF5's view.
func OpenHDF5(name string) (*Dataset, error) { return new(hdf5Reader).open(name) }

// OpenHDF5Values is [OpenHDF5] for a caller that needs only values and the groups' attributes. Variables other than
// dimension scales lack their attributes and the names of their dimensions, which take most of the time to open a file.
func OpenHDF5Values(name string) (*Dataset, error) { return (&hdf5Reader{valuesOnly: true}).open(name) }

func (r *hdf5Reader) open(name string) (*Dataset, error) {
	if err := Load(); err != nil {
		return nil, err
	}
	file, size, err := openInput(name)
	if err != nil {
		return nil, err
	}
	var s session
	r.file = file
	r.id = s.keep(s.openFile(name))
	if s.err != nil && strings.EqualFold(s.err.Error(), syscall.EWOULDBLOCK.Error()) {
		s.err = errors.New("it is locked by a program that has it open for writing")
	}
	if s.err != nil {
		return nil, fmt.Errorf("cannot be opened as HDF5: %w", errors.Join(s.end(), file.Close()))
	}
	r.found.Release = func() { // Nothing was written, so an error here loses nothing.
		_ = r.close()
		_ = file.Close()
	}
	r.paths = map[uint64]string{s.objectAddress(r.id, "/"): "/"}
	r.find(&s, "/")
	r.readObjects(&s)
	r.readSurroundings(&s, size)
	if s.err == nil {
		r.checkCensus(&s)
		r.findAnnex(size)
		r.found.Root().Remove(censusAttribute, annexAttribute)
	}
	if err := s.end(); err != nil {
		r.found.Close()
		return nil, err
	}
	return &r.found, nil
}

// find is the first pass. It lists the object at a path, and those below it that no earlier link has led to.
func (r *hdf5Reader) find(s *session, at string) {
	var below []string
	s.within(at, func(s *session) {
		id := s.openObject(r.id, at)
		switch s.objectKind(id) {
		case kindGroup:
			below = r.readLinks(s, at, id)
		case kindDataset:
			r.found.Variables = append(r.found.Variables, &Variable{Object: Object{Path: at}})
		case kindType:
			r.found.Types = append(r.found.Types, &NamedType{Object: Object{Path: at}})
		default:
			s.fail(errors.New("this kind of object cannot be carried over"))
		}
	})
	for _, child := range below {
		r.find(s, child)
	}
}

func join(group, name string) string { return strings.TrimSuffix(group, "/") + "/" + name }

// readLinks adds a group to the dataset, and returns the paths of the objects that were not known before.
func (r *hdf5Reader) readLinks(s *session, at string, id hid) (found []string) {
	ordered := s.tracksLinkOrder(s.groupProperties(id))
	g := &Group{Object: Object{Path: at}, Links: []Link{}, unorderedLinks: !ordered}
	r.found.Groups = append(r.found.Groups, g)
	for _, entry := range s.links(id, ordered) {
		link := Link{Name: entry.name, Kind: LinkKind(entry.info[linkKindAt]), utf8: entry.info[linkCharsetAt] != 0}
		switch link.Kind {
		case HardLink:
			address := s.objectAddress(id, link.Name)
			if r.paths[address] == "" {
				r.paths[address] = join(at, link.Name)
				found = append(found, r.paths[address])
			}
			link.Target = r.paths[address]
		case SoftLink:
			link.Target = cString(s.linkValue(id, link.Name))
		case ExternalLink: // It holds a byte of flags, the file's name and the path.
			names := s.linkValue(id, link.Name)[1:]
			link.File = cString(names)
			link.Target = cString(names[len(link.File)+1:])
		default:
			s.fail(fmt.Errorf("the user-defined link %s cannot be carried over", link.Name))
		}
		g.Links = append(g.Links, link)
	}
	return found
}

// readObjects is the second pass. It describes each object that the first pass found.
func (r *hdf5Reader) readObjects(s *session) {
	d := &r.found
	d.Format = HDF5
	for _, g := range d.Groups {
		s.within(g.Path, func(s *session) {
			id := s.openObject(r.id, g.Path)
			r.readObject(s, &g.Object, id, s.groupProperties(id))
		})
	}
	for _, t := range d.Types {
		s.within(t.Path, func(s *session) {
			id := s.openObject(r.id, t.Path)
			t.Type = s.typeOf(s.copyType(id))
			r.readObject(s, &t.Object, id, s.typeProperties(id))
		})
	}
	for _, v := range d.Variables {
		s.within(v.Path, func(s *session) { r.readVariable(s, v) })
		if v.Attribute(dimensionIDAttribute) != nil || d.Root().Attribute(propertiesAttribute) != nil {
			d.Format = NetCDF4
		}
	}
}

func (r *hdf5Reader) readObject(s *session, o *Object, id, properties hid) {
	o.Unordered = !s.tracksAttributeOrder(properties)
	o.Comment = s.comment(id)
	for _, entry := range s.attributes(id, !o.Unordered) {
		s.within("attribute "+entry.name, func(s *session) {
			attribute := s.openAttribute(id, entry.name)
			a := Attribute{Name: entry.name, utf8: entry.info[attributeCharsetAt] != 0}
			a.Type, a.TypePath = r.readType(s, s.attributeType(attribute))
			a.Shape, _, a.Null = s.readSpace(s.attributeSpace(attribute))
			values := make([]byte, a.length()*a.Type.Size)
			if len(values) > 0 {
				s.readAttribute(attribute, a.Type.id, values)
				a.Data = s.flatten(nil, a.Type, values, r.paths)
			}
			o.Attributes = append(o.Attributes, a)
		})
	}
}

// readType describes a type, and returns its path if it is a named one.
func (r *hdf5Reader) readType(s *session, id hid) (t *Type, named string) {
	if s.isNamedType(id) {
		named = r.paths[s.objectAddress(id, ".")]
	}
	return s.typeOf(id), named
}

func (s *session) readSpace(space hid) (shape, maxShape []int, null bool) {
	shape, maxShape = s.spaceShape(space)
	count := 1.0 // A float cannot overflow here.
	for _, length := range shape {
		count *= float64(uint64(length))
	}
	if count > maxValueCount {
		s.fail(fmt.Errorf("the shape %v has more than 2^56 values", shape))
		return nil, nil, true
	}
	return shape, maxShape, s.isNullSpace(space)
}

func (r *hdf5Reader) readVariable(s *session, v *Variable) {
	id := s.openDataset(r.id, v.Path)
	properties := s.datasetProperties(id)
	if !r.valuesOnly || s.hasAttribute(id, classAttribute) {
		r.readObject(s, &v.Object, id, properties)
	}
	v.Type, v.TypePath = r.readType(s, s.datasetType(id))
	v.Shape, v.MaxShape, v.Null = s.readSpace(s.datasetSpace(id))
	v.Dimensions = dimensionNames(v)

	layout := s.layout(properties)
	if layout == layoutVirtual || s.hasExternalFiles(properties) {
		s.fail(errors.New("a virtual or external dataset cannot be carried over: its values lie in other files"))
	}
	v.Storage = Storage{Compact: layout == layoutCompact, Filters: s.filters(properties)}
	if layout == layoutChunked {
		v.Storage.Chunks = s.chunkShape(properties, len(v.Shape))
	}
	s.patience = v.indexPatience()
	v.Stored = s.storageSize(id)
	v.fillTime = new(s.fillTime(properties))
	fill := s.fillValue(properties, v.Type)
	if fill != nil {
		v.Fill = s.flatten(nil, v.Type, fill, r.paths)
	}

	values := newHDF5Values(r, v)
	// Nothing in an unfiltered edge chunk says that it is one, so only the library can read such a variable.
	values.direct = v.CodesInGo() && !s.leavesEdgeChunksUnfiltered(properties)
	if layout == layoutContiguous && v.Type.IsFlat() && v.Stored > 0 && v.Stored == v.Size() {
		values.flat = newFlatValues(r.file, v.Shape, v.Type, Placement{Offset: s.contiguousOffset(id)})
	}
	v.Values = values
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
	items := a.Data[len(names)*a.Type.Size:]
	for axis := range names {
		var scales []byte // a count, that many zeroed references, and the path of each
		scales, items = cutItem(items)
		count, n := binary.Uvarint(scales)
		if count > 0 {
			first, _ := cutItem(scales[n+int(count)*wordSize:])
			names[axis] = path.Base(string(first))
		}
	}
	return names
}

// readSurroundings looks at what precedes and follows HDF5's own part of the file.
func (r *hdf5Reader) readSurroundings(s *session, size int64) {
	start := s.userBlockSize(s.fileProperties(r.id))
	end := s.endOfFile(r.id)
	if s.err == nil && start > 0 {
		r.found.UserBlock = make([]byte, start)
		_, s.err = r.file.ReadAt(r.found.UserBlock, 0)
	}
	if s.err == nil {
		r.found.Trailer, s.err = readTrailer(r.file, end, size)
	}
}
