// Package convert compresses, restores and verifies whole files and folders.
//
// Every source, whether netCDF, HDF5 or GRIB, is an [ncfile.Dataset]. A conversion edits that description, creates
// the output from it, and streams the values through on all cores in bounded memory. The output is then opened again
// and compared with the source, and only then takes its name.
//
// Damaged metadata can crash or hang libhdf5, so files are opened in a child process, which [Launch] describes.
package convert
