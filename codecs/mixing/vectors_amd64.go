//go:build !noasm

package mixing

import "golang.org/x/sys/cpu"

// vectorBits is the size of the registers that the kernels use, or 0 for the portable ones.
var vectorBits = func() int {
	switch {
	case cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ:
		return 512
	case cpu.X86.HasAVX2:
		return 256
	}
	return 0
}()
