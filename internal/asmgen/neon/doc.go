// Package neon translates kernels from AVX2 to arm64's NEON, so that each is still written once.
//
// It takes avo's functions before their registers are allocated. A 256-bit vector becomes two NEON registers, and each
// instruction becomes a short sequence with exactly the same result. Three steps keep the sequences short:
//
//   - Every result is a new value that never changes (values.go). Equal computations are therefore made once, and
//     those that depend on nothing in a loop move to the function's start.
//   - The contents of constants are known, so any shuffle with a fixed pattern becomes the cheapest NEON instruction
//     that has that pattern (shuffles.go).
//   - Unused results are dropped, and registers are allocated by colouring a graph (allocate.go).
//
// An instruction that has no translation stops the generator with its name. To add one, put it in the table of
// scalars.go, vectors.go or shuffles.go. The kernels' own tests, run under qemu-aarch64, check the translations.
package neon
