// Package grib2 reads GRIB files (WMO-No. 306, FM 92): edition 2, and edition 1 with simple packing, through the same
// types.
//
// [Parse] and [Scan] read headers only and return one [Field] for each two-dimensional field. A field unpacks its
// values on request, into the caller's buffer, and its [Grid] places them on the Earth. [Group] arranges fields as
// variables with dimensions. Fields and grids never change, so any number of goroutines may use them.
//
// A template that the package does not know is never guessed at: the field is listed, and the call that needs the
// template returns an error with its number that wraps [ErrUnsupported].
//
// Comments and code count a section's octets from 1, as the WMO's templates do.
package grib2
