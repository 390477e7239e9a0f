package ncfile

// This file has HDF5's calls on datasets, their chunks and dataspaces.

// Constants of HDF5's.
const (
	// H5S_class_t
	spaceScalar = 0
	spaceNull   = 2

	selectSet         = 0 // H5S_SELECT_SET
	spaceNotAllocated = 0 // H5D_SPACE_STATUS_NOT_ALLOCATED
)

func (s *session) openDataset(file hid, path string) hid {
	return s.callHandle("H5Dopen2", word(file), text(path), none)
}

// createDataset makes a dataset that no link leads to yet.
func (s *session) createDataset(file, fileType, space, properties hid) hid {
	return s.callHandle("H5Dcreate_anon", word(file), word(fileType), word(space), word(properties), none)
}

func (s *session) datasetType(dataset hid) hid { return s.callHandle("H5Dget_type", word(dataset)) }

func (s *session) datasetSpace(dataset hid) hid { return s.callHandle("H5Dget_space", word(dataset)) }

// storageSize returns the bytes that a dataset's values take in the file.
func (s *session) storageSize(dataset hid) int64 {
	return int64(s.callSize("H5Dget_storage_size", word(dataset)))
}

// contiguousOffset returns where the values of a contiguous dataset start in the file.
func (s *session) contiguousOffset(dataset hid) int64 {
	return int64(s.callSize("H5Dget_offset", word(dataset)))
}

// isAllocated reports whether the file has room for any of a dataset's values.
func (s *session) isAllocated(dataset hid) bool {
	var status int32
	s.callInt("H5Dget_space_status", word(dataset), result(&status))
	return status != spaceNotAllocated
}

// selection is a part of a dataset, with the shape that it has in memory. The zero value is the whole dataset.
type selection struct{ inMemory, inFile hid }

func (s *session) selectBox(dataset hid, box Box) selection {
	if len(box.Count) == 0 {
		return selection{}
	}
	inFile := s.datasetSpace(dataset)
	s.callInt("H5Sselect_hyperslab", word(inFile), word(selectSet), array(box.Start), none, array(box.Count), none)
	return selection{inMemory: s.createSpace(box.Count, nil, false), inFile: inFile}
}

func (s *session) readDataset(dataset, memoryType hid, part selection, values []byte) {
	s.callInt("H5Dread", word(dataset), word(memoryType), word(part.inMemory), word(part.inFile), none, array(values))
}

func (s *session) writeDataset(dataset, memoryType hid, part selection, values []byte) {
	s.callInt("H5Dwrite", word(dataset), word(memoryType), word(part.inMemory), word(part.inFile), none, array(values))
}

// countChunks returns the number of entries in a dataset's index.
func (s *session) countChunks(dataset hid) (count int) {
	s.callInt("H5Dget_num_chunks", word(dataset), word(s.datasetSpace(dataset)), result(&count))
	return count
}

// chunkAt returns an entry of a dataset's index. HDF5 walks the index from its start to find it.
func (s *session) chunkAt(dataset, space hid, rank, index int) Chunk {
	chunk := Chunk{Start: make([]int, rank)}
	s.callInt("H5Dget_chunk_info", word(dataset), word(space), word(index), array(chunk.Start), none,
		result(&chunk.Offset), none)
	return chunk
}

// chunkSize returns the bytes that the chunk which starts there takes in the file. It is 0 where the library finds no
// chunk, which some versions call an error.
func chunkSize(dataset hid, start []int) (size int) {
	var s session
	s.callInt("H5Dget_chunk_storage_size", word(dataset), array(start), result(&size))
	if s.err != nil {
		return 0
	}
	return size
}

// readChunk reads a chunk as the file holds it. It returns a bit for each filter that the chunk skipped, and the
// chunk's size. HDF5 2 reads nothing if the size exceeds the room, and earlier versions do not look.
func (s *session) readChunk(dataset hid, start []int, stored []byte) (skipped uint32, size int) {
	function := "H5Dread_chunk2"
	if !has(function) { // before HDF5 2
		function = "H5Dread_chunk"
	}
	size = len(stored)
	s.callInt(function, word(dataset), none, array(start), result(&skipped), array(stored), result(&size))
	return skipped, size
}

// writeChunk stores a chunk that has been through its filters, but for those that have a bit in skipped.
func (s *session) writeChunk(dataset hid, start []int, skipped uint32, stored []byte) {
	s.callInt("H5Dwrite_chunk", word(dataset), none, word(skipped), array(start), word(len(stored)), array(stored))
}

// createSpace makes a dataspace. MaxShape may be nil.
func (s *session) createSpace(shape, maxShape []int, null bool) hid {
	switch {
	case null:
		return s.callHandle("H5Screate", word(spaceNull))
	case len(shape) == 0:
		return s.callHandle("H5Screate", word(spaceScalar))
	}
	return s.callHandle("H5Screate_simple", word(len(shape)), array(shape), array(maxShape))
}

func (s *session) spaceShape(space hid) (shape, maxShape []int) {
	rank := s.callInt("H5Sget_simple_extent_ndims", word(space))
	shape = make([]int, rank)
	maxShape = make([]int, rank)
	s.callInt("H5Sget_simple_extent_dims", word(space), array(shape), array(maxShape))
	return shape, maxShape
}

func (s *session) isNullSpace(space hid) bool {
	return s.callInt("H5Sget_simple_extent_type", word(space)) == spaceNull
}
