package restore

import (
	"encoding/binary"
	"hash/adler32"
	"slices"
)

// A stored block (RFC 1951, section 3.2.4) has a byte that is 1 in the last block and 0 in any other, its length, and
// the complement of its length. A zlib stream (RFC 1950) has a header before its blocks and a checksum after them.
const (
	zlibHeaderSize  = 2
	blockLengthSize = 2
	blockHeaderSize = 1 + 2*blockLengthSize
	innerBlock      = 0
	lastBlock       = 1
)

// describeStoredBlocks returns a zlib stream's header and the length of each block but the last.
// It returns nil unless all blocks are stored ones.
func describeStoredBlocks(stream []byte) []byte {
	description := slices.Clone(stream[:min(len(stream), zlibHeaderSize)])
	for offset := zlibHeaderSize; offset+blockHeaderSize <= len(stream); {
		switch stream[offset] {
		case lastBlock:
			return description
		case innerBlock:
			length := stream[offset+1:][:blockLengthSize]
			description = append(description, length...)
			offset += blockHeaderSize + int(binary.LittleEndian.Uint16(length))
		default:
			return nil
		}
	}
	return nil
}

// appendStoredBlocks appends the stream that describeStoredBlocks has described, given its contents.
func appendStoredBlocks(dst, src, description []byte) []byte {
	dst = append(dst, description[:zlibHeaderSize]...)
	rest := src
	for lengths := description[zlibHeaderSize:]; len(lengths) > 0; lengths = lengths[blockLengthSize:] {
		length := min(int(binary.LittleEndian.Uint16(lengths)), len(rest))
		dst = appendStoredBlock(dst, innerBlock, rest[:length])
		rest = rest[length:]
	}
	dst = appendStoredBlock(dst, lastBlock, rest)
	return binary.BigEndian.AppendUint32(dst, adler32.Checksum(src))
}

func appendStoredBlock(dst []byte, kind byte, data []byte) []byte {
	dst = append(dst, kind)
	dst = binary.LittleEndian.AppendUint16(dst, uint16(len(data)))
	dst = binary.LittleEndian.AppendUint16(dst, ^uint16(len(data)))
	return append(dst, data...)
}
