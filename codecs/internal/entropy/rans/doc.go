// Package rans is an entropy coder for zig-zagged residuals in rows (docs/format.md, "rANS").
//
// A residual is a token, which holds its length and top bits, and raw low bits. Tokens go through interleaved static
// rANS, with a table chosen by the magnitude that package history expects, so 64 residuals decode side by side. The raw
// bits go into package stripes. A residual can cost far less than a bit, which suits fields that are mostly flat.
package rans

//go:generate go run -C ../../../../internal/asmgen ./codecs codecs/internal/entropy/rans
