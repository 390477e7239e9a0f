// Command grib generates the kernels of the package under grib2/internal/ that it is given the name of.
package main

import (
	"os"

	"github.com/gridpress/gridpress/internal/asmgen/vec"
)

var packages = map[string]func(){"ccsds": ccsdsKernels, "jpeg2000": jpegKernels, "unpack": unpackKernels}

func main() {
	name := os.Args[1]
	vec.Generate("../../grib2/internal/"+name, name, packages[name])
}
