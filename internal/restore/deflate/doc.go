// Package deflate makes the same bytes as zlib's deflater, so that a compressed chunk or image can be rebuilt from its
// contents. The output is part of gridpress's format and must never change, which is why no library makes it: the bytes
// of zlib-ng and of Go's deflaters differ from zlib's.
//
// RFC 1950 and RFC 1951 define the stream but leave the encoder free. zlib's choices are these: which earlier strings
// it tries and which match it takes (greedy.go, lazy.go, runs.go), where a block ends and which type it gets
// (block.go), and how ties fall when a Huffman code is built (huffman.go). This package reaches the same choices with
// less work, mostly by proving early that a search would find nothing (chains.go).
//
// A stream from any other deflater is made again with the help of corrections (foreign.go).
package deflate
