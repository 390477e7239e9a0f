//go:build !noasm

package simd

// detect needs no test, because every arm64 processor has NEON.
func detect() Set { return NEON }
