// Package rans is the entropy coder of the default level. It takes zig-zagged residuals in rows.
//
// A residual is a token (its length and top bits) and raw low bits. Tokens go through interleaved static rANS, with a table
// chosen by the level: a running mean of the logarithms of the residuals in the rows above. Nothing to the left counts, and
// a level is one byte, so 64 residuals decode side by side. The raw bits go into package stripes.
package rans

//go:generate go run -C ../../../../internal/asmgen ./codecs codecs/internal/entropy/rans
