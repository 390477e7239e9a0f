// Package rice is the quick entropy coder for zig-zagged residuals in rows (docs/format.md, "Rice").
//
// The magnitude that package history expects gives each residual a shift. What lies above the shift is its quotient,
// which is small where the expectation was right. The quotient becomes a token in unary, and the bits below the token
// are stored as they are. Tokens and low bits go to separate streams, so the decoder needs no table lookup for each
// value: it finds all tokens from the positions of the set bits, and takes 32 values' low bits at once.
//
// A residual costs at least one bit, and about 1% more than under package rans where it takes three bits or more.
package rice

//go:generate go run -C ../../../../internal/asmgen ./codecs codecs/internal/entropy/rice
