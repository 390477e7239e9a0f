// Package source opens a netCDF, HDF5 or GRIB file as an [ncfile.Dataset], whatever its name.
// It works in the calling process, which a damaged file can crash or hang: see package worker.
package source

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/gridpress/gridpress/grib2"
	"github.com/gridpress/gridpress/internal/fileerror"
	"github.com/gridpress/gridpress/internal/foreign"
	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/seal"
)

// ErrOtherKind is for a file that is not netCDF, HDF5 or GRIB.
var ErrOtherKind = errors.New("not a netCDF, HDF5 or GRIB file")

// Open opens a netCDF, HDF5 or GRIB file. Its errors name the file.
func Open(path string) (*ncfile.Dataset, error) { return open(path, ncfile.OpenHDF5) }

// OpenValues is a quicker [Open] for a caller that does not look at the variables' attributes or dimensions.
func OpenValues(path string) (*ncfile.Dataset, error) { return open(path, ncfile.OpenHDF5Values) }

func open(path string, openHDF5 func(string) (*ncfile.Dataset, error)) (d *ncfile.Dataset, err error) {
	kind, err := KindOf(path)
	if err != nil {
		return nil, fileerror.About(path, err)
	}
	switch {
	case kind == Classic:
		d, err = ncfile.OpenClassic(path)
	case kind == HDF5:
		d, err = withoutSeal(openHDF5(path))
	case kind == GRIB || grib2.SniffFile(path): // KindOf does not look inside gzip or bzip2
		d, err = OpenGRIB(path)
	default:
		err = WhyOtherKind(path)
	}
	return d, fileerror.About(path, err)
}

// WhyOtherKind returns [ErrOtherKind], with what the file is and what to do if its format is easily mistaken for those.
func WhyOtherKind(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, foreign.HeadSize)) // KindOf has read these bytes already.
	if advice := foreign.Advice(head); advice != "" {
		return fmt.Errorf("%w: %s", ErrOtherKind, advice)
	}
	return ErrOtherKind
}

// OpenLike opens a file in the same view, netCDF's or HDF5's, as a dataset that it is to be compared with.
func OpenLike(path string, other *ncfile.Dataset) (*ncfile.Dataset, error) {
	kind, _ := KindOf(path) // Open reports the error.
	if kind != HDF5 || other.IsHDF5View() {
		return Open(path)
	}
	return OpenNetCDF4(path)
}

// OpenNetCDF4 opens an HDF5 file in netCDF's view.
func OpenNetCDF4(path string) (*ncfile.Dataset, error) {
	d, err := withoutSeal(ncfile.OpenNetCDF4(path))
	return d, fileerror.About(path, err)
}

// withoutSeal keeps a compressed file's seal from counting as part of its contents.
func withoutSeal(d *ncfile.Dataset, err error) (*ncfile.Dataset, error) {
	if err != nil {
		return nil, err
	}
	d.Trailer, err = seal.Strip(d.Trailer)
	if err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// OpenPair opens an original and its compressed or restored form, in the same view.
func OpenPair(original, compressed string) (a, b *ncfile.Dataset, err error) {
	a, err = Open(original)
	if err != nil {
		return nil, nil, err
	}
	b, err = OpenLike(compressed, a)
	if err != nil {
		a.Close()
		return nil, nil, err
	}
	if a.IsHDF5View() == b.IsHDF5View() {
		return a, b, nil
	}
	a.Close()
	a, err = OpenLike(original, b)
	if err != nil {
		b.Close()
		return nil, nil, err
	}
	return a, b, nil
}

// Name returns what users call a variable: its path without the root's slash.
func Name(v *ncfile.Variable) string { return v.Path[1:] }

// InVariable puts a variable's name before an error, unless the error is nil or is about a whole file.
func InVariable(v *ncfile.Variable, err error) error {
	if err == nil || fileerror.NamesFile(err) {
		return err
	}
	return fmt.Errorf("%s: %w", Name(v), err)
}
