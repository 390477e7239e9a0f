package ncfile

import (
	"errors"
	"fmt"
	"sync"

	"github.com/gridpress/gridpress/internal/element"
)

// hdf5Values reads a dataset.
type hdf5Values struct {
	reader   *hdf5Reader
	v        Variable      // a copy, since callers edit the description that they were given
	flat     *flatValues   // nil unless the values are contiguous
	direct   bool          // chunks are decoded in Go
	observer ChunkObserver // may be nil

	// These walk the index of chunks once, when they are first needed.
	complete func() bool
	written  func() ([]Box, bool)
}

func newHDF5Values(r *hdf5Reader, v *Variable) *hdf5Values {
	h := &hdf5Values{reader: r, v: *v}
	h.complete = sync.OnceValue(h.hasEveryChunk)
	h.written = sync.OnceValues(h.listWritten)
	return h
}

// ChunkObserver is shown each chunk that is decoded, on many goroutines at once. Decoded is the whole chunk, with
// whatever lies past the variable's edge, and skipped has a bit for each filter that the chunk did not go through.
// It must not keep or change its arguments.
type ChunkObserver func(start []int, stored []byte, skipped uint32, decoded []byte)

// Observe sets the observer of a variable's chunks, before any is read. It reports false if there will be nothing to
// see, because the chunks are not decoded in Go.
func (v *Variable) Observe(observer ChunkObserver) bool {
	h, ok := v.Values.(*hdf5Values)
	if !ok || !h.direct {
		return false
	}
	h.observer = observer
	return true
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
	h.reader.read(&s, &h.v, box, dst)
	err := s.end()
	if err == nil {
		return nil
	}
	for _, f := range h.v.Storage.Filters {
		if !f.inLibrary() {
			return fmt.Errorf("needs HDF5 filter %d: add the folder of its plugin to HDF5_PLUGIN_PATH", f.ID)
		}
	}
	return err
}

// readChunk puts the part of a chunk that lies in the box into dst, which holds the box.
func (h *hdf5Values) readChunk(chunk, box Box, dst []byte) error {
	size := h.v.Type.Size
	stored := Borrow(chunk.Len() * size)
	defer stored.Return()
	skipped, err := h.readStored(chunk.Start, stored)
	if err != nil {
		return err
	}
	if len(stored.Data) == 0 {
		return h.readMissingChunk(chunk.Overlap(box), box, dst)
	}
	first, isRun := chunk.RunWithin(box)
	if isRun {
		return h.decode(dst[first*size:][:chunk.Len()*size], chunk.Start, stored.Data, skipped)
	}
	decoded := Borrow(chunk.Len() * size)
	defer decoded.Return()
	if err := h.decode(decoded.Data, chunk.Start, stored.Data, skipped); err != nil {
		return err
	}
	CopyOverlap(dst, box, decoded.Data, chunk, size)
	return nil
}

func (h *hdf5Values) decode(dst []byte, start []int, stored []byte, skipped uint32) error {
	err := h.v.DecodeChunk(dst, stored, skipped)
	if err == nil && h.observer != nil {
		h.observer(start, stored, skipped, dst)
	}
	return err
}

// readMissingChunk handles the part of a box for which the index gave no chunk.
func (h *hdf5Values) readMissingChunk(part, box Box, dst []byte) error {
	if h.complete() {
		return errors.New("the index has an entry for every chunk, but none leads here: the file is damaged")
	}
	// Only the library's own read can tell a chunk that was never written from an index that fails its checksum.
	values := Borrow(part.Len() * h.v.Type.Size)
	defer values.Return()
	if err := h.readThroughLibrary(part, values.Data); err != nil {
		return err
	}
	CopyOverlap(dst, box, values.Data, part, h.v.Type.Size)
	return nil
}

// readStored reads a chunk as the file holds it, and returns a bit for each filter that it skipped.
// The buffer is left empty if there is no such chunk.
func (h *hdf5Values) readStored(start []int, into *Buffer) (skipped uint32, err error) {
	var s session
	dataset := h.reader.dataset(&s, h.v.Path)
	size := chunkSize(dataset, start)
	if size < 0 || size > maxEncodedSize(h.v.chunkBytes()) {
		s.fail(fmt.Errorf("it claims %d bytes: the file is damaged", size))
		return 0, s.end()
	}
	into.Data = element.Resize(into.Data, size)
	if size > 0 {
		skipped, size = s.readChunk(dataset, start, into.Data)
	}
	if size != len(into.Data) {
		s.fail(errors.New("its index gives two sizes: the file is damaged"))
	}
	return skipped, s.end()
}

// StoredChunk returns the chunk that starts there as the file holds it, or nil if there is none.
func (v *Variable) StoredChunk(start []int) ([]byte, error) {
	h, ok := v.Values.(*hdf5Values)
	if !ok || h.v.Storage.Chunks == nil {
		return nil, nil
	}
	var stored Buffer
	_, err := h.readStored(start, &stored)
	return stored.Data, err
}

// ReadFlattened reads a box of a variable whose type is not flat, in the form that a [Writer] takes.
func (v *Variable) ReadFlattened(box Box) ([]byte, error) {
	var s session
	reader := v.Values.(*hdf5Values).reader
	values := make([]byte, box.Len()*v.Type.Size)
	reader.read(&s, v, box, values)
	if s.err != nil {
		return nil, s.end()
	}
	flat := s.flatten(nil, v.Type, values, reader.paths)
	return flat, s.end()
}
