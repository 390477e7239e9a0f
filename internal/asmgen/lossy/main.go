// Command lossy generates the kernels of the package under lossy whose folder it is given. Each kernel does what its
// portable twin does, which stands beside the call and is the definition.
package main

import "github.com/gridpress/gridpress/internal/asmgen/vec"

var packages = map[string]func(){"pyramid": pyramidKernels, "tile": tileKernels}

func main() { vec.Main(packages) }
