package convert

import (
	"bytes"
	"errors"
	"io"
	"os"

	"github.com/gridpress/gridpress/internal/ncfile"
)

// kind is what a file's signature says that it is.
type kind int

const (
	otherKind kind = iota
	classicKind
	hdf5Kind
)

const (
	hdf5Signature = "\x89HDF\r\n\x1a\n"
	tarMagicAt    = 257
)

// ErrOtherKind is for a file that is not netCDF, HDF5 or GRIB.
var ErrOtherKind = errors.New("not a netCDF, HDF5 or GRIB file")

func kindOf(path string) (kind, error) {
	info, err := os.Stat(path)
	if err != nil {
		return otherKind, err
	}
	if !info.Mode().IsRegular() { // opening a pipe would hang
		return otherKind, errors.New("not a regular file")
	}
	file, err := os.Open(path)
	if err != nil {
		return otherKind, err
	}
	defer file.Close()
	head := make([]byte, 512)
	if _, err := file.ReadAt(head, 0); err != nil && !errors.Is(err, io.EOF) {
		return otherKind, err
	}
	switch {
	case bytes.HasPrefix(head, []byte("CDF")) && bytes.IndexByte([]byte{1, 2, 5}, head[3]) >= 0:
		return classicKind, nil
	case bytes.HasPrefix(head[tarMagicAt:], []byte("ustar")) && !bytes.HasPrefix(head, []byte(hdf5Signature)):
		return otherKind, nil // its first header would pass for the user block of its first member
	}
	// HDF5's signature may follow a user block of 512 bytes, or twice that, and so on.
	for at := int64(0); at < info.Size(); at = max(512, 2*at) {
		head := make([]byte, len(hdf5Signature))
		if _, err := file.ReadAt(head, at); err != nil && !errors.Is(err, io.EOF) {
			return otherKind, err
		}
		if string(head) == hdf5Signature {
			return hdf5Kind, nil
		}
	}
	return otherKind, nil
}

// Open opens a netCDF, HDF5 or GRIB file. Its errors name the file.
func Open(path string) (d *ncfile.Dataset, err error) {
	k, err := kindOf(path)
	switch {
	case err != nil:
	case k == classicKind:
		d, err = ncfile.OpenClassic(path)
	case k == hdf5Kind:
		d, err = ncfile.OpenHDF5(path)
	case IsGRIB(path):
		if d, err = openGRIB(path); err == nil {
			d.Complete()
		}
	default:
		err = ErrOtherKind
	}
	return d, about(path, err)
}

// openLike opens a file in the same view as a dataset that it is to be compared with.
func openLike(path string, other *ncfile.Dataset) (*ncfile.Dataset, error) {
	if k, _ := kindOf(path); k != hdf5Kind || other.IsHDF5View() { // Open reports the error
		return Open(path)
	}
	d, err := ncfile.OpenNetCDF4(path)
	return d, about(path, err)
}

// OpenPair opens an original and its compressed or restored form, in the same view.
func OpenPair(original, compressed string) (a, b *ncfile.Dataset, err error) {
	if a, err = Open(original); err != nil {
		return nil, nil, err
	}
	if b, err = openLike(compressed, a); err != nil {
		a.Close()
		return nil, nil, err
	}
	if a.IsHDF5View() != b.IsHDF5View() {
		a.Close()
		if a, err = openLike(original, b); err != nil {
			b.Close()
			return nil, nil, err
		}
	}
	return a, b, nil
}
