package filter

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"

	"github.com/gridpress/gridpress"
)

const (
	envelopeMagic = "wrap"
	fletcherSize  = 4
	// The magic, the shuffling, the tail's length, the tail and a CRC-32 of all that.
	maxEnvelopeSize = len(envelopeMagic) + 2 + fletcherSize + crc32.Size
)

// envelope goes ahead of a stream when other filters have been at the chunk first.
type envelope struct {
	shuffling shuffling
	tail      []byte // what follows the array: nothing, or fletcher32's checksum
}

func (e envelope) appendTo(dst []byte) []byte {
	if e.shuffling == notShuffled && len(e.tail) == 0 {
		return dst
	}
	start := len(dst)
	dst = append(dst, envelopeMagic...)
	dst = append(dst, byte(e.shuffling), byte(len(e.tail)))
	dst = append(dst, e.tail...)
	return binary.LittleEndian.AppendUint32(dst, crc32.ChecksumIEEE(dst[start:]))
}

// openEnvelope splits a stored chunk into its envelope, which may be empty, and its stream.
func openEnvelope(stored []byte) (e envelope, stream []byte, err error) {
	rest, found := bytes.CutPrefix(stored, []byte(envelopeMagic))
	if !found {
		return envelope{}, stored, nil
	}
	if len(rest) < 2 || len(rest) < 2+int(rest[1])+crc32.Size {
		return e, nil, fmt.Errorf("%w: the chunk ends inside its envelope", gridpress.ErrDamaged)
	}
	e = envelope{shuffling: shuffling(rest[0]), tail: rest[2:][:rest[1]]}
	end := len(envelopeMagic) + 2 + len(e.tail)
	if binary.LittleEndian.Uint32(stored[end:]) != crc32.ChecksumIEEE(stored[:end]) {
		return e, nil, fmt.Errorf("%w: checksum mismatch in the chunk's envelope", gridpress.ErrDamaged)
	}
	if e.shuffling > shuffledWithTail {
		return e, nil, fmt.Errorf("%w: shuffling %d in the chunk's envelope", gridpress.ErrUnsupported, e.shuffling)
	}
	return e, stored[end+crc32.Size:], nil
}
