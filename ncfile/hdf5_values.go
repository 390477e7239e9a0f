package ncfile

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/gridpress/gridpress/codecs/element"
)

const (
	// maxOpenDatasets bounds the memory that HDF5 gives to each open dataset's cache.
	maxOpenDatasets = 8
	// maxListedChunks bounds the time to list a sparse variable's chunks, which HDF5 makes quadratic.
	maxListedChunks = 20000
)

// hdf5File is an open file.
type hdf5File struct {
	id       hid
	paths    map[uint64]string // of objects, by address
	lock     sync.Mutex
	datasets map[string]hid
}

// openDataset returns a handle that lasts as long as the session.
func (f *hdf5File) openDataset(s *session, path string) hid {
	f.lock.Lock()
	defer f.lock.Unlock()
	id, ok := f.datasets[path]
	if ok {
		s.open = append(s.open, s.keep(id))
		return id
	}
	if len(f.datasets) == 0 || len(f.datasets) == maxOpenDatasets {
		s.fail(f.closeDatasets())
	}
	if id = s.keep(s.id("H5Dopen2", f.id, path, 0)); s.err == nil {
		f.datasets[path] = id
	}
	return id
}

func (f *hdf5File) closeDatasets() (err error) {
	for _, id := range f.datasets {
		err = errors.Join(err, release(id))
	}
	f.datasets = map[string]hid{}
	return err
}

func (f *hdf5File) close() error { return errors.Join(f.closeDatasets(), release(f.id)) }

// transfer calls H5Dread or H5Dwrite on a box.
func (f *hdf5File) transfer(s *session, call string, v *Variable, box Box, values []byte) {
	dataset := f.openDataset(s, v.Path)
	var inMemory, inFile hid // H5S_ALL serves a scalar
	if len(box.Count) > 0 {
		inMemory, inFile = s.id("H5Screate_simple", len(box.Count), box.Count, nil), s.id("H5Dget_space", dataset)
		s.int("H5Sselect_hyperslab", inFile, 0, box.Start, nil, box.Count, nil)
	}
	if len(v.Storage.Filters) > 0 {
		filtered := v.Type.Size // the bytes of all chunks that the box may touch
		for axis, n := range v.Storage.Chunks {
			filtered *= ((box.Start[axis]+box.Count[axis]-1)/n - box.Start[axis]/n + 1) * n
		}
		s.patience = perFilteredByte * time.Duration(filtered)
	}
	s.int(call, dataset, s.handle(v.Type), inMemory, inFile, 0, values)
}

// hdf5Values reads a dataset.
type hdf5Values struct {
	file   *hdf5File
	v      Variable
	direct bool        // chunks are decoded in Go
	flat   *flatValues // nil unless the values are contiguous
}

func (h *hdf5Values) Grain() []int { return h.v.Storage.Chunks }

func (h *hdf5Values) Read(box Box, dst []byte) error {
	if h.flat != nil {
		return h.flat.Read(box, dst)
	}
	if !h.direct {
		return h.readThroughLibrary(box, dst)
	}
	for chunk := range box.Tiles(h.v.Storage.Chunks) {
		if err := h.readChunk(chunk, box, dst); err != nil {
			return fmt.Errorf("chunk at %v: %w", chunk.Start, err)
		}
	}
	return nil
}

func (h *hdf5Values) readThroughLibrary(box Box, dst []byte) error {
	// HDF5 leaves dst as it is where nothing was written and the dataset is never filled.
	h.v.FillValues(dst)
	var s session
	h.file.transfer(&s, "H5Dread", &h.v, box, dst)
	if err := s.end(); err != nil {
		if i := slices.IndexFunc(h.v.Storage.Filters, func(f Filter) bool { return !f.inLibrary() }); i >= 0 {
			return fmt.Errorf("needs HDF5 filter %d: add the folder of its plugin to HDF5_PLUGIN_PATH", h.v.Storage.Filters[i].ID)
		}
		return err
	}
	return nil
}

func (h *hdf5Values) readChunk(chunk, box Box, dst []byte) error {
	stored := Borrow(chunk.Len() * h.v.Type.Size)
	defer stored.Return()
	skipped, err := h.readStored(chunk.Start, stored)
	if err != nil {
		return err
	}
	if len(stored.Data) > 0 && chunk.Equal(box) {
		return h.v.DecodeChunk(dst, stored.Data, skipped)
	}
	decoded := Borrow(chunk.Len() * h.v.Type.Size)
	defer decoded.Return()
	if len(stored.Data) > 0 {
		err = h.v.DecodeChunk(decoded.Data, stored.Data, skipped)
	} else { // only the library can tell a chunk that was never written from a damaged index
		chunk = chunk.Overlap(box)
		err = h.readThroughLibrary(chunk, decoded.Data[:chunk.Len()*h.v.Type.Size])
	}
	CopyOverlap(dst, box, decoded.Data, chunk, h.v.Type.Size)
	return err
}

// storedSize is 0 where the library finds no chunk, which some versions call an error.
func storedSize(dataset hid, start []int) (size int) {
	var s session
	if s.int("H5Dget_chunk_storage_size", dataset, start, &size); s.err != nil {
		return 0
	}
	return size
}

// readStored reads a chunk as the file holds it, and returns a bit for each filter that it skipped.
func (h *hdf5Values) readStored(start []int, into *Buffer) (skipped uint32, err error) {
	var s session
	dataset := h.file.openDataset(&s, h.v.Path)
	size := storedSize(dataset, start)
	if size < 0 || size > maxEncodedSize(h.v.Type.Size*(Box{Count: h.v.Storage.Chunks}).Len()) {
		s.fail(fmt.Errorf("it claims %d bytes: the file is damaged", size))
	} else if into.Data = element.Resize(into.Data, size); size > 0 {
		// HDF5 2.0's call succeeds without reading if the room is too small, and only tells by the size.
		if s.int("H5Dread_chunk2|H5Dread_chunk", dataset, 0, start, &skipped, into.Data, &size); size != len(into.Data) {
			s.fail(errors.New("its index gives two sizes: the file is damaged"))
		}
	}
	return skipped, s.end()
}

// StoredChunk returns the chunk that starts there as the file holds it, or nil if there is none.
func (v *Variable) StoredChunk(start []int) ([]byte, error) {
	var stored Buffer
	if h, ok := v.Values.(*hdf5Values); ok && h.v.Storage.Chunks != nil {
		_, err := h.readStored(start, &stored)
		return stored.Data, err
	}
	return nil, nil
}

// Written lists the chunks of a variable that is mostly unwritten. All else in it is the fill value.
func (v *Variable) Written() (chunks []Box, sparse bool) {
	h, ok := v.Values.(*hdf5Values)
	if !ok || v.Len() == 0 {
		return nil, false
	}
	var s session
	defer func() { sparse = s.end() == nil && sparse }()
	dataset, shape := h.file.openDataset(&s, h.v.Path), h.v.Storage.Chunks
	if shape == nil {
		status := int32(-1)
		s.int("H5Dget_space_status", dataset, &status)
		return nil, status == 0 // H5D_SPACE_STATUS_NOT_ALLOCATED
	}
	space, count := s.id("H5Dget_space", dataset), 0
	if s.int("H5Dget_num_chunks", dataset, space, &count); count > maxListedChunks || 2*count*(Box{Count: shape}).Len() >= v.Len() {
		return nil, false
	}
	seen := map[string]bool{}
	for i := range count {
		start := make([]int, len(shape))
		s.int("H5Dget_chunk_info", dataset, space, i, start, nil, nil, nil)
		// Some versions give wrong places for some indexes. So many distinct chunks that exist are all of them.
		if seen[fmt.Sprint(start)] || storedSize(dataset, start) == 0 {
			return nil, false
		}
		seen[fmt.Sprint(start)] = true
		chunks = append(chunks, Box{start, shape})
	}
	return chunks, true
}

// ReadFlattened reads a box of a variable whose type is not flat, in the form that a [Writer] takes.
func (v *Variable) ReadFlattened(box Box) ([]byte, error) {
	var s session
	values, file := make([]byte, box.Len()*v.Type.Size), v.Values.(*hdf5Values).file
	if file.transfer(&s, "H5Dread", v, box, values); s.err != nil {
		return nil, s.end()
	}
	return s.flatten(nil, v.Type, values, file.paths), s.end()
}

// FillValues sets every value in dst to the variable's fill value.
func (v *Variable) FillValues(dst []byte) {
	if v.Fill == nil || !v.Type.IsFlat() {
		clear(dst)
		return
	}
	for n := copy(dst, v.Fill); n < len(dst); n *= 2 {
		copy(dst[n:], dst[:n])
	}
}
