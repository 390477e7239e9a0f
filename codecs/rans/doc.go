// Package rans is the entropy coder of the default level. It takes zig-zagged residuals in rows.
//
// A residual is a token (its length and top bits) and raw low bits. Tokens go through interleaved static rANS, with
// a table chosen by the level: a running mean of the tokens in the rows above. Nothing to the left counts, so a whole
// vector of residuals decodes at once.
package rans

//go:generate go run -C ../../internal/asmgen ./codecs rans
