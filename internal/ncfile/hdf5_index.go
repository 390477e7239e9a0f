package ncfile

import (
	"bytes"
	"errors"
	"slices"
	"time"
)

// Before version 1.14, HDF5 walks its index anew for each chunk that it lists, so the time grows with the square of
// their number. Listing is given up where it would cost more than going through all of the values.
const (
	// quickToList is a number of chunks that takes a few seconds at worst.
	quickToList = 20000
	// bytesPerStep is how many bytes of values can be handled in the time of one step through the index.
	bytesPerStep = 4
)

var errTooManyChunks = errors.New("listing so many chunks needs HDF5 1.14 or later")

// Chunk is an entry in a variable's index of chunks.
type Chunk struct {
	Start  []int
	Offset int64 // of its bytes in the file
}

// Chunks lists the chunks that an HDF5 file holds of a variable. Some versions of the library give wrong entries for
// some kinds of index, so callers must check what they take from it.
func (v *Variable) Chunks() ([]Chunk, error) {
	h, ok := v.Values.(*hdf5Values)
	if !ok || h.v.Storage.Chunks == nil {
		return nil, nil
	}
	var s session
	chunks := h.listChunks(&s)
	if err := s.end(); err != nil {
		return nil, err
	}
	// Older versions count from the end of the user block.
	base := int64(len(h.reader.found.UserBlock))
	if base > 0 && len(chunks) > 0 && h.liesAt(chunks[0].Start, chunks[0].Offset+base) {
		for i := range chunks {
			chunks[i].Offset += base
		}
	}
	return chunks, nil
}

// liesAt reports whether the file has a chunk's bytes at an offset.
func (h *hdf5Values) liesAt(start []int, offset int64) bool {
	var stored Buffer
	if _, err := h.readStored(start, &stored); err != nil {
		return false
	}
	found := make([]byte, len(stored.Data))
	_, err := h.reader.file.ReadAt(found, offset)
	return err == nil && bytes.Equal(found, stored.Data)
}

func (h *hdf5Values) listChunks(s *session) []Chunk {
	count := h.countChunks(s)
	dataset := h.reader.dataset(s, h.v.Path)
	rank := len(h.v.Shape)
	if count > 0 && canIterateChunks() {
		return s.iterateChunks(dataset, rank)
	}
	if count > quickToList && float64(count)*float64(count)*bytesPerStep > float64(h.v.Size()) {
		s.fail(errTooManyChunks)
		return nil
	}
	space := s.datasetSpace(dataset)
	chunks := make([]Chunk, count)
	for i := range chunks {
		chunks[i] = s.chunkAt(dataset, space, rank, i)
	}
	return chunks
}

// Written lists the chunks of a variable that is mostly unwritten. All else in it is the fill value.
// Callers must not change the list.
func (v *Variable) Written() (chunks []Box, sparse bool) {
	h, ok := v.Values.(*hdf5Values)
	if !ok || v.Len() == 0 {
		return nil, false
	}
	return h.written()
}

// listWritten calls a variable dense whenever it is in doubt, since reading all of it is always right.
func (h *hdf5Values) listWritten() (written []Box, sparse bool) {
	var s session
	written, sparse = h.listIfSparse(&s)
	if s.end() != nil {
		return nil, false
	}
	return slices.Clip(written), sparse
}

func (h *hdf5Values) listIfSparse(s *session) (written []Box, sparse bool) {
	dataset := h.reader.dataset(s, h.v.Path)
	shape := h.v.Storage.Chunks
	if shape == nil {
		return nil, !s.isAllocated(dataset)
	}
	count := h.countChunks(s)
	if 2*count*WholeBox(shape).Len() >= h.v.Len() {
		return nil, false
	}
	// A list that has as many distinct chunks as the index has entries, all of which exist, cannot be wrong.
	seen := map[int]bool{}
	for _, chunk := range h.listChunks(s) {
		number, ok := TileNumber(chunk.Start, shape, h.v.Shape)
		if !ok || seen[number] || chunkSize(dataset, chunk.Start) == 0 {
			return nil, false
		}
		seen[number] = true
		written = append(written, Box{chunk.Start, shape})
	}
	if len(written) != count {
		return nil, false
	}
	return written, true
}

// hasEveryChunk reports whether the index has enough entries for all of the variable's chunks.
func (h *hdf5Values) hasEveryChunk() bool {
	var s session
	count := h.countChunks(&s)
	return s.end() == nil && count >= h.v.chunkCount()
}

func (h *hdf5Values) countChunks(s *session) int {
	s.patience = h.v.indexPatience()
	return s.countChunks(h.reader.dataset(s, h.v.Path))
}

// chunkCount returns how many chunks cover the variable, written or not.
func (v *Variable) chunkCount() int {
	count := 1
	for axis, length := range v.Storage.Chunks {
		count *= (v.Shape[axis] + length - 1) / max(length, 1)
	}
	return count
}

// chunkBytes returns the size of a decoded chunk.
func (v *Variable) chunkBytes() int { return WholeBox(v.Storage.Chunks).Len() * v.Type.Size }

// indexPatience is for a walk of the index, which may visit the place of every chunk, written or not.
func (v *Variable) indexPatience() time.Duration {
	return perChunkPlace * time.Duration(min(v.chunkCount(), int(time.Hour/perChunkPlace)))
}
