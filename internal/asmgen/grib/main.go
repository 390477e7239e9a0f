// Command grib generates the kernels of the package under grib2 whose folder it is given.
package main

import "github.com/gridpress/gridpress/internal/asmgen/vec"

var packages = map[string]func(){"ccsds": ccsdsKernels, "jpeg2000": jpegKernels, "unpack": unpackKernels}

func main() { vec.Main(packages) }
