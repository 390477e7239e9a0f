// Package grib2 reads GRIB files (WMO-No. 306, FM 92) of editions 1 and 2, through the same types.
//
// [Parse], [Scan] and [Open] read headers only and return one [Field] for each two-dimensional field; [OpenAll] and
// [ScanAll] do so for many files as one. A field unpacks its values on request, into the caller's buffer, and its
// [Grid] places them on the Earth. [Group] arranges fields as variables with dimensions. Fields and grids never change,
// so any number of goroutines may use them.
//
// A template that the package does not know is never guessed at: the field is listed, and the call that needs the
// template returns an error with its number that wraps [ErrUnsupported]. Values need only the packing's template.
//
// Comments and code count a section's octets from 1, as the WMO's templates do.
package grib2
