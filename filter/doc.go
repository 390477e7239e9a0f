// Package filter is the HDF5 filter in pure Go: what its parameters mean, and how the bytes
// of a chunk become a stream.
//
// HDF5 hands a filter nothing but bytes and a short list of numbers. [Derive] writes a
// dataset's element type and chunk shape into that list when the dataset is created, so that
// [AppendEncode] can see the bytes as an array. The list is only ever a hint: any bytes of any
// length come back exactly, and a stored chunk describes itself.
//
// [DecodedSize] and [Decode] give a chunk back as HDF5 expects it. [Stream] serves a reader
// that runs no other filters. [ID], [Name] and [Params] are what a writer asks HDF5 for.
//
// The C code that HDF5 calls is in the plugin folder.
package filter
