//go:build !noasm

package simd

import "golang.org/x/sys/cpu"

func detect() Set {
	x := &cpu.X86
	switch {
	case !x.HasAVX2 || !x.HasBMI2 || !x.HasPOPCNT:
		return Portable
	// VBMI2 also marks the processors that keep their clock rate on 512-bit work.
	case x.HasAVX512F && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VL && x.HasAVX512VNNI && x.HasAVX512VBMI2:
		return AVX512
	}
	return AVX2
}
