// Command grib generates the kernels of the package under grib2 whose folder it is given.
package main

import "github.com/gridpress/gridpress/internal/asmgen/vec"

var packages = map[string]func(){
	"ccsds":    ccsdsKernels,
	"grouping": groupingKernels,
	"jpeg2000": jpegKernels,
	"pack":     packKernels,
	"unpack":   unpackKernels,
}

func main() { vec.Main(packages) }
