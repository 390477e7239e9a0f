// Package convert compresses, restores and verifies whole files and folders, as the gridpress command does.
//
// Every source, whether netCDF, HDF5 or GRIB, is first described as one kind of dataset. A conversion edits a copy of
// that description, creates the output from it, and streams the values through on all cores in bounded memory. The
// output is then opened again and compared with the source, and only then takes its name.
//
// Damaged metadata can crash or hang libhdf5, so files are opened in a child process, which [Launch] describes.
package convert

// A call passes through these files:
//
//	calling process                    worker
//	folder.go    each file of a tree
//	crew.go      several at once
//	file.go      checks, a draft   ->  request.go                  serves the request
//	                                   compress.go, decompress.go  plan the target dataset
//	                                   conversion.go, transfer.go  write the draft
//	                                   record.go, rebuild.go       keep and rebuild the source's bytes
//	             publishes it      <-  compare.go, structure.go    read it back
