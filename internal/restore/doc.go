// Package restore makes a source file's bytes again from a compressed file's values.
//
// A source is a skeleton and a list of extents. An [Extent] is a run of the source's bytes that a [Recipe] makes from
// parts of variables; the skeleton is every other byte. A [Recorder] proves each extent against the source while the
// file is compressed, and gives a [Record]. That is stored in the output where no reader shows it, and
// [Record.Rebuild] later writes the source from it, in order and without the libraries that first wrote it.
// docs/format-restore.md describes the record.
//
// The recipes are in plain.go, chunk.go and grib.go, each beside the code that finds its extents. A new one needs a
// number and a row in recipes.go.
package restore
