// Command codecs generates the kernels of the package whose folder it is given. Each kernel does what
// its portable twin does, which stands beside the call and is the definition.
package main

import "github.com/gridpress/gridpress/internal/asmgen/vec"

var packages = map[string]func(){
	"element":     elementKernels,
	"extrapolate": extrapolateKernels,
	"floatbits":   floatbitsKernels,
	"ints":        intsKernels,
	"lattice":     latticeKernels,
	"mesh":        meshKernels,
	"mask":        maskKernels,
	"packed":      packedKernels,
	"predict":     predictKernels,
	"rans":        ransKernels,
	"rice":        riceKernels,
	"shuffle":     shuffleKernels,
	"stripes":     stripesKernels,
}

func main() { vec.Main(packages) }
