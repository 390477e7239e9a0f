package ncfile

import (
	"errors"
	"sync"
	"time"
)

// maxOpenDatasets bounds the memory that HDF5 gives to each open dataset's cache.
const maxOpenDatasets = 8

// hdf5File is a file that libhdf5 has open, with the datasets that were last used in it.
type hdf5File struct {
	id       hid
	lock     sync.Mutex     // guards datasets
	datasets map[string]hid // by path
}

// dataset returns a handle that lasts at least as long as the session.
func (f *hdf5File) dataset(s *session, path string) hid {
	f.lock.Lock()
	defer f.lock.Unlock()
	id, isOpen := f.datasets[path]
	if isOpen {
		s.open = append(s.open, s.keep(id))
		return id
	}
	if f.datasets == nil || len(f.datasets) == maxOpenDatasets {
		s.fail(f.closeDatasets())
	}
	id = s.keep(s.openDataset(f.id, path))
	if s.err == nil {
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

// read has the library read a box, through the variable's filters.
func (f *hdf5File) read(s *session, v *Variable, box Box, values []byte) {
	dataset := f.dataset(s, v.Path)
	s.patience = v.filterPatience(box)
	s.readDataset(dataset, s.handle(v.Type), s.selectBox(dataset, box), values)
}

// filterPatience is the time that plugins may need for all the chunks that a box touches.
func (v *Variable) filterPatience(box Box) time.Duration {
	if len(v.Storage.Filters) == 0 {
		return 0
	}
	return perFilteredByte * time.Duration(box.Enclosing(v.Storage.Chunks).Len()*v.Type.Size)
}
