package grib2

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"
)

// File is an open GRIB file. Its fields can be read until it is closed.
type File struct {
	Fields []*Field
	Size   int64
	file   *os.File
}

// Open scans a file. If a message is damaged, it returns the fields before it as well as the error; the caller closes
// any File that is not nil.
func Open(path string) (*File, error) {
	return open(path, func(file *os.File, size int64) ([]*Field, error) { return Scan(file, size) })
}

// OpenField opens a file with only the field at an address.
func OpenField(path string, address Address) (*File, error) {
	return open(path, func(file *os.File, size int64) ([]*Field, error) {
		field, err := ReadField(file, size, address)
		if err != nil {
			return nil, err
		}
		return []*Field{field}, nil
	})
}

func open(path string, scan func(*os.File, int64) ([]*Field, error)) (*File, error) {
	// Without blocking, a pipe cannot hang the call, and Go has no need to ask for that in further system calls.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a regular file", path)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	fields, err := scan(file, info.Size())
	if err != nil {
		err = &fs.PathError{Op: "read", Path: path, Err: err}
	}
	if len(fields) == 0 {
		return nil, errors.Join(err, file.Close())
	}
	return &File{fields, info.Size(), file}, err
}

// Close closes the file.
func (f *File) Close() error { return f.file.Close() }
