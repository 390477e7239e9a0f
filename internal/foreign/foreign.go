// Package foreign recognizes the formats that users are likely to mistake for netCDF, HDF5 or GRIB.
package foreign

import "bytes"

// HeadSize is how many of a file's first bytes [Advice] needs.
const HeadSize = 4

var formats = []struct{ signature, advice string }{
	{"PK\x03\x04", "it is a zip archive, as the Copernicus data stores send whatever the name: " +
		"unzip it, and use the files inside"},
	{"\x0e\x03\x13\x01", "it is HDF4, which gridpress does not read: " +
		"convert it first with h4toh5, or with an nccopy that was built with HDF4"},
	{"\x1f\x8b", "it is wrapped in gzip: unpack it first with gunzip"},
	{"BZh", "it is wrapped in bzip2: unpack it first with bunzip2"},
}

// Advice says what a file with these first bytes is and what to do with it, or returns "".
func Advice(head []byte) string {
	for _, format := range formats {
		if bytes.HasPrefix(head, []byte(format.signature)) {
			return format.advice
		}
	}
	return ""
}
