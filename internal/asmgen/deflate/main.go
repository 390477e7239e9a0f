// Command deflate generates the kernels of internal/restore/deflate. Each does what its portable twin does, on the same
// tables, so the two can take turns within one input.
package main

import "github.com/gridpress/gridpress/internal/asmgen/vec"

func main() { vec.Main(map[string]func(){"deflate": kernels}) }

func kernels() {
	vec.X86Kernel("linkAndRankBMI2", "c *chains, position, end int", linkAndRank)
	vec.X86Kernel("matchQuicklyBMI2", "c *chains, position, stop int", matchQuickly)
	vec.X86Kernel("matchLazilyBMI2", "c *chains, position, stop, tooShort int", matchLazily)
	vec.X86Kernel("adlerVector", "data []byte, sums *[2]uint32", adler)
}
