// Package simd says which vector kernels may run.
//
// A kernel is given whole multiples of Lanes values, and its portable twin does the rest. Where there are no kernels,
// Whole is 0 and the twin does everything.
package simd

import "runtime"

// Lanes is the number of 32-bit values in the widest vector.
const Lanes = 16

// Set is an instruction set. Each includes those before it.
type Set uint8

// The instruction sets.
const (
	Portable Set = iota
	AVX2
	AVX512

	// NEON is the set of arm64. Its kernels are those of AVX2, translated, so they take the same values.
	NEON = AVX2
)

// Active is the set in use. The kernels read it; only tests change it.
var Active = detect()

// OnX86 reports whether the kernels that have no NEON form may run.
func OnX86() bool { return runtime.GOARCH == "amd64" && Active != Portable }

// Whole returns how many of n values a kernel takes.
func Whole(n int) int {
	if Active == Portable {
		return 0
	}
	return n &^ (Lanes - 1)
}

// RoundUp returns the first multiple of Lanes from n on.
func RoundUp(n int) int { return (n + Lanes - 1) &^ (Lanes - 1) }

// Each calls f once for each set that this processor has, with that set active. Portable comes first.
func Each(f func()) {
	best := Active
	defer func() { Active = best }()
	for set := Portable; set <= best; set++ {
		Active = set
		f()
	}
}
