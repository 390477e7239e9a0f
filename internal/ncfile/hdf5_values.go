package ncfile

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gridpress/gridpress/internal/element"
)

// hdf5Values reads a dataset.
type hdf5Values struct {
	file     *hdf5File
	v        Variable
	direct   bool // chunks are decoded in Go
	complete func() bool
	written  func() ([]Box, bool)
	flat     *flatValues // nil unless the values are contiguous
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
	} else if h.complete() {
		return errors.New("the index has an entry for every chunk, but none leads here: the file is damaged")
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
