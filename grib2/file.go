package grib2

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"
)

// File is one or more open GRIB files. Its fields can be read until it is closed.
type File struct {
	Fields []*Field
	Size   int64 // on disk, of all the files

	open []*os.File // what Close has to close
}

// Open scans a file, which may be wrapped in gzip or bzip2. If messages are damaged, it returns the fields of the
// others as well as the error; the caller closes any File that is not nil.
func Open(path string) (*File, error) { return OpenAll([]string{path}) }

// OpenAll is [Open] for many files as one, on the terms of [ScanAll].
//
// Wrapped files are unpacked into a temporary file without a name, so that they take no memory.
func OpenAll(paths []string) (*File, error) {
	file := new(File)
	sources, err := file.openSources(paths)
	if err == nil {
		file.Fields, err = ScanAll(sources)
	}
	if len(file.Fields) == 0 {
		return nil, errors.Join(err, file.Close())
	}
	return file, err
}

// OpenField opens a file with only the field at an address.
func OpenField(path string, address Address) (*File, error) {
	file := new(File)
	sources, err := file.openSources([]string{path})
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	field, err := sources[0].Field(address)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	file.Fields = []*Field{field}
	return file, nil
}

// Close closes the files.
func (f *File) Close() error {
	var faults []error
	for _, file := range f.open {
		faults = append(faults, file.Close())
	}
	return errors.Join(faults...)
}

// mostKeptOpen is how many files stay open. The others are opened for each read, which is slower but lets a run have
// more files than a process may have descriptors.
const mostKeptOpen = 64

func (f *File) openSources(paths []string) ([]Source, error) {
	if len(paths) == 0 {
		return nil, errors.New("no GRIB file was given")
	}
	sources := make([]Source, len(paths))
	var wrapped []*Source
	for i, path := range paths {
		file, info, err := openRegular(path)
		if err != nil {
			return nil, err
		}
		f.Size += info.Size()
		sources[i] = Source{Name: path, Reader: file, Size: info.Size()}
		if unwrapperOf(file) != nil {
			wrapped = append(wrapped, &sources[i])
		}
		if len(f.open) < mostKeptOpen {
			f.open = append(f.open, file)
			continue
		}
		sources[i].Reader = closedFile{path, info}
		if err := file.Close(); err != nil {
			return nil, err
		}
	}
	return sources, f.unwrap(wrapped)
}

func openRegular(path string) (*os.File, fs.FileInfo, error) {
	// Without blocking, a pipe cannot hang the call, and Go has no need to ask for that in further system calls.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a regular file", path)
	}
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, info, nil
}

// closedFile opens a file for each read.
type closedFile struct {
	path string
	info fs.FileInfo // from when it was first opened
}

func (c closedFile) ReadAt(dst []byte, offset int64) (int, error) {
	file, info, err := openRegular(c.path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	if !os.SameFile(info, c.info) || !info.ModTime().Equal(c.info.ModTime()) {
		return 0, errChanged
	}
	return file.ReadAt(dst, offset)
}
