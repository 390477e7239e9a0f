// Package ncfile reads and writes netCDF and HDF5 files, through the libnetcdf and libhdf5 that it loads at run time.
//
// Opening a file gives a [Dataset]: a description of everything in it, whose variables are read box by box.
// A writer takes such a description, so copying a file is editing its description, and comparing two files needs no
// library. An HDF5 file is described link by link, which carries netCDF-4's own bookkeeping along untouched.
// Chunks pass through the common filters in Go, on many cores; the libraries see one call at a time.
//
// The files named calls_*.go wrap each C function in a typed method of a session. The files named hdf5_*.go read and
// write HDF5's view with them, and netcdf*.go and classic_*.go do so for netCDF's.
package ncfile
