package ncfile

import (
	"fmt"

	"github.com/zeebo/xxh3"
)

// netCDF-Java and pyfive read only HDF5's oldest index of chunks, the B-tree, which has no checksum. Damage to an entry
// still shows: its chunk fails to decode, or cannot be found in an index that has an entry for every chunk. But entries
// that are lost look just like chunks that were never written. So a file that uses our filter records their number.

// censusAttribute is the global attribute that holds a census. Readers and writers keep it out of the Dataset.
const (
	censusAttribute = "gridpress_chunks"
	censusFormat    = "%d in layout %x"
)

// census counts the chunks of a file.
type census struct {
	chunks int
	// layout is a hash of the address and the shapes of each variable that has chunks. Other programs copy attributes
	// to files of their own, and resize variables; the count then says nothing.
	layout uint64
}

func (f *hdf5File) takeCensus(s *session, variables []*Variable) (c census) {
	for _, v := range variables {
		if v.Storage.Chunks == nil {
			continue
		}
		s.within(v.Path, func(s *session) {
			s.patience = v.indexPatience()
			c.chunks += s.countChunks(f.dataset(s, v.Path))
			c.layout += xxh3.HashString(fmt.Sprint(s.objectAddress(f.id, v.Path), v.Shape, v.Storage.Chunks))
		})
	}
	return c
}

func (w *HDF5Writer) recordCensus() error {
	if !w.given.usesFilter() {
		return nil
	}
	var s session
	c := w.takeCensus(&s, w.inHDF5View.Variables)
	if err := s.end(); err != nil {
		return err
	}
	return w.AddGlobal(TextAttribute(censusAttribute, fmt.Sprintf(censusFormat, c.chunks, c.layout)))
}

// checkCensus fails if the file has lost chunks. It may have gained some, from a program that wrote to it.
func (r *hdf5Reader) checkCensus(s *session) {
	var recorded census
	_, err := fmt.Sscanf(r.found.Root().Text(censusAttribute), censusFormat, &recorded.chunks, &recorded.layout)
	if err != nil {
		return
	}
	now := r.takeCensus(s, r.found.Variables)
	if now.layout == recorded.layout && now.chunks < recorded.chunks {
		s.fail(fmt.Errorf("its indexes list %d chunks, but %d were written: the file is damaged",
			now.chunks, recorded.chunks))
	}
}
