//go:build !(amd64 || arm64) || noasm

package simd

func detect() Set { return Portable }
