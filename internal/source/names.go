package source

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// dataExtensions are the endings that only netCDF, HDF5 and GRIB files are given.
var dataExtensions = []string{
	".nc", ".nc3", ".nc4", ".netcdf", ".cdf", ".h5", ".hdf5", ".he5",
	".grib", ".grib1", ".grib2", ".grb", ".grb1", ".grb2", ".gb2",
}

// storeMarkers are the files of which one lies at the top of a Zarr store of format 3 or 2.
var storeMarkers = []string{"zarr.json", ".zgroup", ".zarray"}

// IsNamedAsData reports whether a file's name says that it is netCDF, HDF5 or GRIB, whatever it holds.
func IsNamedAsData(path string) bool {
	// macOS keeps a file's Finder information in a companion whose name is the file's with this prefix.
	if strings.HasPrefix(filepath.Base(path), "._") {
		return false
	}
	return slices.Contains(dataExtensions, strings.ToLower(filepath.Ext(path)))
}

// IsStore reports whether a path is a local folder that holds a Zarr store.
func IsStore(path string) bool {
	return slices.ContainsFunc(storeMarkers, func(marker string) bool {
		_, err := os.Stat(path + "/" + marker)
		return err == nil
	})
}
