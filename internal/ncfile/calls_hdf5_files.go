package ncfile

import "unsafe"

// This file has HDF5's calls on the library itself, and on files, groups, links and attributes.

// Constants of HDF5's.
const (
	// H5I_type_t
	kindGroup   = 2
	kindType    = 3
	kindDataset = 5

	// H5_index_t
	indexByName     = 0
	indexByCreation = 1

	// H5_iter_order_t
	orderIncreasing = 0
	orderAsStored   = 2

	accessReadOnly  = 0 // H5F_ACC_RDONLY
	accessTruncate  = 2 // H5F_ACC_TRUNC
	scopeLocal      = 0 // H5F_SCOPE_LOCAL
	referenceObject = 0 // H5R_OBJECT
)

// Sizes of the buffers that text is read into.
const (
	maxPathSize  = 4096
	maxLinkValue = 1 << 16
)

func (s *session) startHDF5() { s.callInt("H5open") }

// limitFreeBlocks sets how many bytes HDF5 keeps in each list of freed blocks. Its other limits get their usual values.
func (s *session) limitFreeBlocks(bytes int) {
	const allRegular, eachRegular, allArrays, eachArray, allBlocks = 1 << 20, 64 << 10, 4 << 20, 256 << 10, 16 << 20
	s.callInt("H5set_free_list_limits",
		word(allRegular), word(eachRegular), word(allArrays), word(eachArray), word(allBlocks), word(bytes))
}

func (s *session) freeMemory(address uint64) { s.callInt("H5free_memory", word(address)) }

// registerFilter takes a pointer to an H5Z_class2_t.
func (s *session) registerFilter(class unsafe.Pointer) {
	s.callInt("H5Zregister", argument{pointer: class})
}

func (s *session) filterAvailable(id int) bool { return s.callInt("H5Zfilter_avail", word(id)) > 0 }

func (s *session) addPluginFolder(folder string) { s.callInt("H5PLappend", text(folder)) }

func (s *session) pluginFolder(index int) string {
	folder := make([]byte, maxPathSize)
	s.callSize("H5PLget", word(index), array(folder), word(len(folder)))
	return cString(folder)
}

func (s *session) pluginFolders() []string {
	var count uint32
	s.callInt("H5PLsize", result(&count))
	folders := make([]string, count)
	for i := range folders {
		folders[i] = s.pluginFolder(i)
	}
	return folders
}

func (s *session) openFile(name string) hid {
	return s.callHandle("H5Fopen", text(name), word(accessReadOnly), none)
}

func (s *session) createFile(name string, creation, access hid) hid {
	return s.callHandle("H5Fcreate", text(name), word(accessTruncate), word(creation), word(access))
}

func (s *session) flushFile(file hid) { s.callInt("H5Fflush", word(file), word(scopeLocal)) }

// endOfFile returns the offset at which the space that HDF5 has allocated ends.
func (s *session) endOfFile(file hid) (end int64) {
	s.callInt("H5Fget_eoa", word(file), result(&end))
	return end
}

// extendFile allocates space at the end of a file, which HDF5 never uses or moves.
func (s *session) extendFile(file hid, size int64) {
	s.callInt("H5Fincrement_filesize", word(file), word(size))
}

// openObject opens a group, a dataset or a named type.
func (s *session) openObject(location hid, path string) hid {
	return s.callHandle("H5Oopen", word(location), text(path), none)
}

func (s *session) objectKind(object hid) int { return s.callInt("H5Iget_type", word(object)) }

// objectAddress returns the object reference to a path, which identifies the object within its file.
func (s *session) objectAddress(location hid, path string) (address uint64) {
	const noRegion = -1
	s.callInt("H5Rcreate", result(&address), word(location), text(path), word(referenceObject), word(noRegion))
	return address
}

func (s *session) comment(object hid) string {
	length := s.callSize("H5Oget_comment", word(object), none, word(0))
	if length == 0 {
		return ""
	}
	comment := make([]byte, length+1)
	s.callSize("H5Oget_comment", word(object), array(comment), word(len(comment)))
	return cString(comment)
}

func (s *session) setComment(object hid, comment string) {
	s.callInt("H5Oset_comment", word(object), text(comment))
}

// createGroup makes a group that no link leads to yet.
func (s *session) createGroup(file, properties hid) hid {
	return s.callHandle("H5Gcreate_anon", word(file), word(properties), none)
}

// links lists a group's links in the order of their creation, or else of their names.
func (s *session) links(group hid, byCreation bool) []visitedName {
	function := "H5Literate2"
	if !has(function) { // HDF5 1.10
		function = "H5Literate"
	}
	if byCreation {
		return s.iterateNames(function, group, indexByCreation, orderIncreasing)
	}
	return s.iterateNames(function, group, indexByName, orderIncreasing)
}

// linkValue returns what a soft or external link holds, followed by at least two NULs.
func (s *session) linkValue(group hid, name string) []byte {
	value := make([]byte, maxLinkValue+2)
	s.callInt("H5Lget_val", word(group), text(name), array(value), word(maxLinkValue), none)
	return value
}

// linkObject gives a new object its first link.
func (s *session) linkObject(object, file hid, path string, properties hid) {
	s.callInt("H5Olink", word(object), word(file), text(path), word(properties), none)
}

func (s *session) createHardLink(target string, file hid, path string, properties hid) {
	s.callInt("H5Lcreate_hard", word(file), text(target), word(file), text(path), word(properties), none)
}

func (s *session) createSoftLink(target string, file hid, path string, properties hid) {
	s.callInt("H5Lcreate_soft", text(target), word(file), text(path), word(properties), none)
}

func (s *session) createExternalLink(targetFile, target string, file hid, path string, properties hid) {
	s.callInt("H5Lcreate_external", text(targetFile), text(target), word(file), text(path), word(properties), none)
}

// attributes lists an object's attributes in the order of their creation, or else as they are stored.
// Those are the orders in which netCDF shows them.
func (s *session) attributes(object hid, byCreation bool) []visitedName {
	if byCreation {
		return s.iterateNames("H5Aiterate2", object, indexByCreation, orderIncreasing)
	}
	return s.iterateNames("H5Aiterate2", object, indexByName, orderAsStored)
}

func (s *session) hasAttribute(object hid, name string) bool {
	return s.callInt("H5Aexists", word(object), text(name)) > 0
}

func (s *session) openAttribute(object hid, name string) hid {
	return s.callHandle("H5Aopen", word(object), text(name), none)
}

func (s *session) createAttribute(object hid, name string, fileType, space, properties hid) hid {
	return s.callHandle("H5Acreate2", word(object), text(name), word(fileType), word(space), word(properties), none)
}

func (s *session) attributeType(attribute hid) hid {
	return s.callHandle("H5Aget_type", word(attribute))
}

func (s *session) attributeSpace(attribute hid) hid {
	return s.callHandle("H5Aget_space", word(attribute))
}

func (s *session) readAttribute(attribute, memoryType hid, values []byte) {
	s.callInt("H5Aread", word(attribute), word(memoryType), array(values))
}

func (s *session) writeAttribute(attribute, memoryType hid, values []byte) {
	s.callInt("H5Awrite", word(attribute), word(memoryType), array(values))
}
