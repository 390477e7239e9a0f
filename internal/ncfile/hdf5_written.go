package ncfile

import (
	"fmt"
	"slices"
	"time"
)

// Written lists the chunks of a variable that is mostly unwritten. All else in it is the fill value.
// Callers must not change the list.
func (v *Variable) Written() (chunks []Box, sparse bool) {
	h, ok := v.Values.(*hdf5Values)
	if !ok || v.Len() == 0 {
		return nil, false
	}
	return h.written()
}

func (h *hdf5Values) listWritten() (chunks []Box, sparse bool) {
	var s session
	defer func() { sparse = s.end() == nil && sparse }()
	dataset, shape := h.file.openDataset(&s, h.v.Path), h.v.Storage.Chunks
	if shape == nil {
		status := int32(-1)
		s.int("H5Dget_space_status", dataset, &status)
		return nil, status == 0 // H5D_SPACE_STATUS_NOT_ALLOCATED
	}
	space, count := s.id("H5Dget_space", dataset), h.countChunks(&s)
	if 2*count*(Box{Count: shape}).Len() >= h.v.Len() {
		return nil, false
	}
	// HDF5 walks its index anew for each chunk, so listing many can cost more than going through all values.
	const quickToList, bytesPerStep = 20000, 4
	if count > quickToList && float64(count)*float64(count)*bytesPerStep > float64(h.v.Size()) {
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
	return slices.Clip(chunks), true
}

// hasEveryChunk reports whether the index has as many entries as the variable has chunks.
func (h *hdf5Values) hasEveryChunk() bool {
	var s session
	count := h.countChunks(&s)
	return s.end() == nil && count == h.v.chunkCount()
}

func (v *Variable) chunkCount() int {
	count := 1
	for axis, n := range v.Storage.Chunks {
		count *= (v.Shape[axis] + n - 1) / max(n, 1)
	}
	return count
}

// isDense reports whether most chunks will be written, up to any limit that the shape has.
func (v *Variable) isDense() bool {
	for axis, limit := range v.MaxShape {
		if limit != Unlimited && limit != v.Shape[axis] {
			return false
		}
	}
	_, sparse := v.Written()
	return !sparse
}

// indexPatience is for a walk of the index, which may visit the place of every chunk, written or not.
func (v *Variable) indexPatience() time.Duration {
	return perChunkPlace * time.Duration(min(v.chunkCount(), int(time.Hour/perChunkPlace)))
}

func (h *hdf5Values) countChunks(s *session) (count int) {
	s.patience = h.v.indexPatience()
	dataset := h.file.openDataset(s, h.v.Path)
	s.int("H5Dget_num_chunks", dataset, s.id("H5Dget_space", dataset), &count)
	return count
}
