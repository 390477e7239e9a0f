// Package block codes one block exactly, by chaining the other stages.
package block

import (
	"github.com/gridpress/gridpress/codecs/bytecoder"
	"github.com/gridpress/gridpress/codecs/element"
	"github.com/gridpress/gridpress/codecs/wire"
)

// MaxValues bounds a block, and with it the working memory. Larger blocks have more planes to predict from.
const MaxValues = 1 << 22

// FirstLossyMethod is the lowest first byte of a payload that belongs to package lossy.
const FirstLossyMethod = 128

// Array is a block's values, in C order and little-endian.
type Array struct {
	Type  element.Type
	Shape []int
	Data  []byte
}

// Append appends a's payload, which is at most one byte longer than a.Data.
func Append(dst []byte, a Array, _ Options) []byte {
	start := len(dst)
	dst = bytecoder.Zstd.Append(append(dst, 1), a.Data, bytecoder.Quick)
	if len(dst)-start > len(a.Data) {
		return append(append(dst[:start], 0), a.Data...)
	}
	return dst
}

// Decode fills a.Data from a payload.
func Decode(a Array, src []byte) error {
	r := wire.NewReader(src)
	if r.Byte() == 0 {
		copy(a.Data, r.Bytes(len(a.Data)))
		return r.Err()
	}
	return bytecoder.Zstd.Decode(a.Data, &r)
}

// Describe reads how a payload of that type and shape was coded.
func Describe(_ element.Type, _ []int, _ []byte) (Description, error) {
	return Description{Method: "bytes", Coder: "zstd"}, nil
}
