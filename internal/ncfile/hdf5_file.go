package ncfile

import (
	"errors"
	"sync"
	"time"
)

// maxOpenDatasets bounds the memory that HDF5 gives to each open dataset's cache.
const maxOpenDatasets = 8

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
