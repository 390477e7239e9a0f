package gridpress

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"github.com/gridpress/gridpress/internal/wire"
)

const (
	magic = "GP"
	// FormatVersion is the version of the streams that this library writes.
	FormatVersion = 1
)

// The flags that share a byte with the element type.
const (
	typeBits        = 0x0f
	flagBigEndian   = 0x10
	flagSHA256      = 0x20
	flagRequirement = 0x40
	flagReserved    = 0x80
)

// header is what a stream says before its blocks.
type header struct {
	Layout
	checksum Checksum
	require  string // the requirement that the values were encoded to, or empty
}

func (h header) maxSize() int {
	return len(magic) + 3 + binary.MaxVarintLen64*(len(h.Shape)+1) + len(h.require) + 4
}

func (h header) append(dst []byte) []byte {
	start := len(dst)
	flags := byte(h.Type)
	if h.BigEndian {
		flags |= flagBigEndian
	}
	if h.checksum == SHA256 {
		flags |= flagSHA256
	}
	if h.require != "" {
		flags |= flagRequirement
	}
	dst = append(append(dst, magic...), FormatVersion, flags, byte(len(h.Shape)))
	for _, length := range h.Shape {
		dst = wire.AppendCount(dst, length)
	}
	if h.require != "" {
		dst = append(wire.AppendCount(dst, len(h.require)), h.require...)
	}
	return binary.LittleEndian.AppendUint32(dst, uint32(xxh3.Hash(dst[start:])))
}

// readHeader reads and checks the header, and returns a reader at the first block. The shape goes into buffer.
func readHeader(blob []byte, buffer []int) (h header, r wire.Reader, err error) {
	r = wire.NewReader(blob)
	start := r.Bytes(min(len(magic), len(blob)))
	if string(start) != magic[:len(start)] {
		return h, r, wire.Damaged("not a gridpress stream")
	}
	version := r.Byte()
	if version != FormatVersion && r.Err() == nil {
		return h, r, wire.Unsupported("format version %d is from a later release, or damaged", version)
	}
	flags := r.Byte()
	h.Layout = Layout{Type: Type(flags & typeBits), BigEndian: flags&flagBigEndian != 0, Shape: buffer[:0]}
	for range r.Count(MaxRank) {
		h.Shape = append(h.Shape, int(min(r.Uvarint(), MaxBytes+1)))
	}
	if flags&flagSHA256 != 0 {
		h.checksum = SHA256
	}
	if flags&flagRequirement != 0 {
		h.require = string(r.Section())
	}
	check := uint32(xxh3.Hash(blob[:r.Offset()]))
	if uint32(r.Word(4)) != check {
		r.Fail("header checksum mismatch")
	}
	if r.Err() != nil {
		return h, r, r.Err()
	}
	if flags&flagReserved != 0 {
		return h, r, wire.Unsupported("the header has an unknown flag")
	}
	if err := h.Validate(); err != nil {
		return h, r, wire.Unsupported("%v", err)
	}
	return h, r, nil
}
