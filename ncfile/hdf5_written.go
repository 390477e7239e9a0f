package ncfile

import (
	"fmt"
	"slices"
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
	space, count := s.id("H5Dget_space", dataset), 0
	if s.int("H5Dget_num_chunks", dataset, space, &count); 2*count*(Box{Count: shape}).Len() >= h.v.Len() {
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
