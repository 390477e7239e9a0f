package ncfile

// This file has HDF5's calls on lists of properties, which say how an object is stored.

// propertyClass is a kind of property list, named by its predefined handle.
type propertyClass string

const (
	fileAccess        propertyClass = "H5P_CLS_FILE_ACCESS_ID"
	fileCreation      propertyClass = "H5P_CLS_FILE_CREATE_ID"
	groupCreation     propertyClass = "H5P_CLS_GROUP_CREATE_ID"
	datasetCreation   propertyClass = "H5P_CLS_DATASET_CREATE_ID"
	typeCreation      propertyClass = "H5P_CLS_DATATYPE_CREATE_ID"
	linkCreation      propertyClass = "H5P_CLS_LINK_CREATE_ID"
	attributeCreation propertyClass = "H5P_CLS_ATTRIBUTE_CREATE_ID"
)

// Constants of HDF5's.
const (
	// H5D_layout_t
	layoutCompact    = 0
	layoutContiguous = 1
	layoutChunked    = 2
	layoutVirtual    = 3

	orderTracked    = 1 // H5P_CRT_ORDER_TRACKED
	orderIndexed    = 2 // H5P_CRT_ORDER_INDEXED
	fillUserDefined = 2 // H5D_FILL_VALUE_USER_DEFINED
	filterOptional  = 1 // H5Z_FLAG_OPTIONAL
	format18        = 1 // H5F_LIBVER_V18
)

// maxFilterParams is the most parameters that H5Pget_filter2 hands out.
const maxFilterParams = 256

func (s *session) newProperties(class propertyClass) hid {
	return s.callHandle("H5Pcreate", word(predefined(string(class))))
}

func (s *session) fileProperties(file hid) hid {
	return s.callHandle("H5Fget_create_plist", word(file))
}

func (s *session) groupProperties(group hid) hid {
	return s.callHandle("H5Gget_create_plist", word(group))
}

func (s *session) typeProperties(named hid) hid {
	return s.callHandle("H5Tget_create_plist", word(named))
}

func (s *session) datasetProperties(dataset hid) hid {
	return s.callHandle("H5Dget_create_plist", word(dataset))
}

// setOldestFormat sets the oldest version of the file format that HDF5 may write, as an H5F_libver_t.
func (s *session) setOldestFormat(access hid, oldest int) {
	var newest int32
	s.callInt("H5Pget_libver_bounds", word(access), none, result(&newest))
	s.callInt("H5Pset_libver_bounds", word(access), word(oldest), word(newest))
}

func (s *session) userBlockSize(properties hid) (size int64) {
	s.callInt("H5Pget_userblock", word(properties), result(&size))
	return size
}

func (s *session) setUserBlockSize(properties hid, size int) {
	s.callInt("H5Pset_userblock", word(properties), word(size))
}

// setIndexNodeSize sets how many entries, an even number, each node has room for in a file's indexes of chunks.
func (s *session) setIndexNodeSize(properties hid, entries int) {
	s.callInt("H5Pset_istore_k", word(properties), word(entries/2))
}

func (s *session) omitTimes(properties hid) {
	s.callInt("H5Pset_obj_track_times", word(properties), flag(false))
}

// setUTF8 says how the name of a link or an attribute is encoded.
func (s *session) setUTF8(properties hid, utf8 bool) {
	s.callInt("H5Pset_char_encoding", word(properties), flag(utf8))
}

func (s *session) tracksLinkOrder(properties hid) bool {
	var order uint32
	s.callInt("H5Pget_link_creation_order", word(properties), result(&order))
	return order&orderTracked != 0
}

func (s *session) trackLinkOrder(properties hid) {
	s.callInt("H5Pset_link_creation_order", word(properties), word(orderTracked|orderIndexed))
}

func (s *session) tracksAttributeOrder(properties hid) bool {
	var order uint32
	s.callInt("H5Pget_attr_creation_order", word(properties), result(&order))
	return order&orderTracked != 0
}

func (s *session) trackAttributeOrder(properties hid) {
	s.callInt("H5Pset_attr_creation_order", word(properties), word(orderTracked|orderIndexed))
}

// setCompactAttributes sets how many attributes an object keeps in its header.
func (s *session) setCompactAttributes(properties hid, most int) {
	s.callInt("H5Pset_attr_phase_change", word(properties), word(most), word(most))
}

// setCompactLinks sets how many links a group keeps in its header.
func (s *session) setCompactLinks(properties hid, most int) {
	s.callInt("H5Pset_link_phase_change", word(properties), word(most), word(most))
}

func (s *session) layout(properties hid) int { return s.callInt("H5Pget_layout", word(properties)) }

func (s *session) setCompact(properties hid) {
	s.callInt("H5Pset_layout", word(properties), word(layoutCompact))
}

func (s *session) hasExternalFiles(properties hid) bool {
	return s.callInt("H5Pget_external_count", word(properties)) > 0
}

func (s *session) chunkShape(properties hid, rank int) []int {
	shape := make([]int, rank)
	s.callInt("H5Pget_chunk", word(properties), word(rank), array(shape))
	return shape
}

func (s *session) setChunkShape(properties hid, shape []int) {
	s.callInt("H5Pset_chunk", word(properties), word(len(shape)), array(shape))
}

// leavesEdgeChunksUnfiltered reports whether the one option that HDF5 has for chunks is set.
func (s *session) leavesEdgeChunksUnfiltered(properties hid) bool {
	var options uint32
	s.callInt("H5Pget_chunk_opts", word(properties), result(&options))
	return options != 0
}

func (s *session) filters(properties hid) (filters []Filter) {
	for i := range s.callInt("H5Pget_nfilters", word(properties)) {
		var flags uint32
		params := make([]uint32, maxFilterParams)
		count := len(params)
		id := s.callInt("H5Pget_filter2", word(properties), word(i), result(&flags), result(&count), array(params),
			word(0), none, none)
		f := Filter{ID: id, Optional: flags&filterOptional != 0}
		f.Params = append(f.Params, params[:min(count, len(params))]...)
		filters = append(filters, f)
	}
	return filters
}

func (s *session) addFilter(properties hid, f Filter) {
	s.callInt("H5Pset_filter", word(properties), word(f.ID), flag(f.Optional), word(len(f.Params)), array(f.Params))
}

// fillTime returns when the fill value is written, as an H5D_fill_time_t.
func (s *session) fillTime(properties hid) (when int32) {
	s.callInt("H5Pget_fill_time", word(properties), result(&when))
	return when
}

func (s *session) setFillTime(properties hid, when int32) {
	s.callInt("H5Pset_fill_time", word(properties), word(when))
}

// fillValue returns nil unless the writer has set a fill value.
func (s *session) fillValue(properties hid, t *Type) []byte {
	var status int32
	s.callInt("H5Pfill_value_defined", word(properties), result(&status))
	if status != fillUserDefined {
		return nil
	}
	fill := make([]byte, t.Size)
	s.callInt("H5Pget_fill_value", word(properties), word(t.id), array(fill))
	return fill
}

func (s *session) setFillValue(properties, memoryType hid, fill []byte) {
	s.callInt("H5Pset_fill_value", word(properties), word(memoryType), array(fill))
}
