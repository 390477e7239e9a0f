// Command codecs generates the kernels of the package under codecs/ that it is given the name of. Each kernel does what
// its portable twin does, which stands beside the call and is the definition.
package main

import (
	"os"

	"github.com/gridpress/gridpress/internal/asmgen/vec"
)

var packages = map[string]func(){
	"element":   elementKernels,
	"floatbits": floatbitsKernels,
	"ints":      intsKernels,
	"lattice":   latticeKernels,
	"packed":    packedKernels,
	"predict":   predictKernels,
	"rans":      ransKernels,
	"stripes":   stripesKernels,
}

func main() {
	name := os.Args[1]
	vec.Generate("../../codecs/"+name, name, packages[name])
}
