// Package bytecoder codes bytes with one of six general coders, and integers as planes of their bytes. It is the route
// for whatever is not a smooth field: repeated patterns, categories, and data that is no numeric array.
package bytecoder

import (
	"slices"

	"github.com/gridpress/gridpress/internal/wire"
)

// Coder is a general-purpose coder. The numbers are part of the format.
type Coder uint8

// The coders. Stored keeps the bytes as they are.
const (
	Stored Coder = iota
	Zstd
	Zlib
	Huff
	LZMA2
	RC0
	RC1
)

// Effort trades an encoder's time for size. Decoders do not need it.
type Effort uint8

// The efforts, quickest first.
const (
	Quick Effort = iota
	Normal
	Thorough
)

var names = [...]string{
	Stored: "stored", Zstd: "zstd", Zlib: "zlib", Huff: "huff", LZMA2: "lzma2", RC0: "rc0", RC1: "rc1",
}

// The two directions have a table each, so that a program which only decodes links no encoder.
var (
	encoders = [...]func(dst, src []byte, effort Effort) []byte{
		Stored: appendStored, Zstd: appendZstd, Zlib: appendZlib, Huff: appendHuff, LZMA2: appendLZMA2,
		RC0: appendOrder0, RC1: appendOrder1,
	}
	decoders = [...]func(dst, src []byte) error{
		Stored: decodeStored, Zstd: decodeZstd, Zlib: decodeZlib, Huff: decodeHuff, LZMA2: decodeLZMA2,
		RC0: order(0).decode, RC1: order(1).decode,
	}
)

// Named returns the coder that users call name.
func Named(name string) (Coder, bool) {
	for c := Zstd; c.Valid(); c++ {
		if names[c] == name {
			return c, true
		}
	}
	return Stored, false
}

// Valid reports whether c is one of the coders above.
func (c Coder) Valid() bool { return int(c) < len(names) }

func (c Coder) String() string { return names[c] }

// Append appends src as a section. A section as long as src is src itself, so nothing grows by more than its length.
func (c Coder) Append(dst, src []byte, effort Effort) []byte {
	start := len(dst)
	if len(src) > 0 {
		dst = encoders[c](dst, src, effort)
	}
	if len(dst)-start >= len(src) {
		return wire.AppendSection(dst[:start], src)
	}
	var length [10]byte
	return slices.Insert(dst, start, wire.AppendCount(length[:0], len(dst)-start)...)
}

// Decode fills dst from the section that Append wrote.
func (c Coder) Decode(dst []byte, r *wire.Reader) error {
	src := r.Section()
	if r.Err() != nil {
		return r.Err()
	}
	if len(src) == len(dst) {
		c = Stored
	}
	if err := decoders[c](dst, src); err != nil {
		return wire.Damaged("%s before byte %d: %v", c, r.Offset(), err)
	}
	return nil
}

// AppendSkewed appends src with the quickest coder that suits it: Huffman, or zstd where Huffman's floor of a bit a
// byte would show. An empty src takes no bytes.
func AppendSkewed(dst, src []byte) []byte {
	if len(src) == 0 {
		return dst
	}
	start := len(dst)
	dst = Huff.Append(append(dst, byte(Huff)), src, Quick)
	const (
		nearFloor  = 5   // a ratio that comes near Huffman's limit of 8
		leastBytes = 256 // fewer do not pay for zstd's frame
	)
	if len(dst)-start < len(src)/nearFloor && len(src) > leastBytes {
		middle := len(dst)
		return wire.Shorter(Zstd.Append(append(dst, byte(Zstd)), src, Quick), start, middle)
	}
	return dst
}

// DecodeSkewed fills dst from what AppendSkewed wrote.
func DecodeSkewed(dst []byte, r *wire.Reader) error {
	if len(dst) == 0 {
		return r.Err()
	}
	coder, err := Read(r)
	if err != nil {
		return err
	}
	return coder.Decode(dst, r)
}

// Read reads a coder's number.
func Read(r *wire.Reader) (Coder, error) {
	coder := Coder(r.Byte())
	if !coder.Valid() {
		return Stored, wire.Unsupported("unknown coder %d", uint8(coder))
	}
	return coder, r.Err()
}

func appendStored(dst, src []byte, _ Effort) []byte { return append(dst, src...) }

func decodeStored(dst, src []byte) error {
	if len(src) != len(dst) {
		return errLength
	}
	copy(dst, src)
	return nil
}
