// Package vec lets a kernel be written once, as expressions on vectors, and generates it for every instruction set.
//
// A generator is a command that passes [Main] a function for each package. That function calls [Kernel] with each
// kernel's name, its Go parameters and a body. The body runs once for each vector width and emits instructions
// through this package or, where this package has no name for one, through avo:
//
//	vec.Kernel("addVector", "out, a, b []uint32", func() {
//		out, a, b := vec.Base("out"), vec.Base("a"), vec.Base("b")
//		vec.Each("out", func(i reg.Register) {
//			vec.Store(vec.At(out, i, 4), vec.Add(vec.Load(vec.At(a, i, 4)), vec.At(b, i, 4)))
//		})
//	})
//
// The NEON form is the AVX2 form, translated by package neon.
//
// The parameters may name the package's own types. [Struct], [Offset] and [Size] take their layout from the Go source,
// and [Assert] ties a generator's constant to the package's.
//
// A kernel returns nothing; it reports through a pointer. The package calls it only where package simd says that
// kernels may run, and keeps a portable twin beside the call, which defines what the kernel must do.
package vec
