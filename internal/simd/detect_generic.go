//go:build !amd64 || noasm

package simd

func detect() Set { return Portable }
