package jpeg2000

import (
	"bytes"
	"crypto/subtle"
	"errors"
	"fmt"
	"slices"

	"github.com/gridpress/gridpress/grib2/internal/choices"
	"github.com/gridpress/gridpress/grib2/internal/pack"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/wire"
)

// Encoder holds the scratch memory of Encode. The zero value is ready for use.
type Encoder struct {
	stream              []byte
	image, coefficients []int32
	blocks              *blockEncoder
}

// Encode writes an image of count samples, which read gives.
//
// Encoders differ in their markers and packet headers, but the standard fixes a code block's bytes up to its last few.
// So the log keeps the codestream with each block's bytes XORed with those that are made here, which leaves zeros.
func (e *Encoder) Encode(out *pack.Writer, log *choices.Log, count int, read func([]uint32)) error {
	if log.Recording() {
		e.stream = append(e.stream[:0], log.Source...)
	} else if err := e.expand(log.Keep(nil), out.Room()); err != nil {
		return err
	}
	c, blocks, err := readImage(e.stream, count)
	if err != nil {
		return err
	}
	if !c.reversible {
		return unsupported("the irreversible wavelet, which cannot be made again")
	}
	if log.Guessing {
		for _, block := range blocks {
			clear(block.data)
		}
	} else {
		e.xorBlocks(c, blocks, read)
	}
	if !log.Recording() {
		out.Bytes(e.stream)
		return nil
	}
	kept := log.Keep(withoutZeros(e.stream))
	out.Bytes(log.Source)
	// Blocks in several layers or tile-parts are copies, so the XOR has left them in the codestream.
	const mostHeaders = 1024
	if len(kept) > len(log.Source)/2+mostHeaders {
		return fmt.Errorf("%w: JPEG 2000 in a form that cannot be made again", errors.ErrUnsupported)
	}
	return nil
}

func (e *Encoder) xorBlocks(c *codestream, blocks []*codeBlock, read func([]uint32)) {
	count := c.width * c.height
	e.image = slices.Grow(e.image[:0], count)[:count]
	e.coefficients = slices.Grow(e.coefficients[:0], count)[:count]
	read(ints.Unsigned(e.image))
	ints.Lower(e.image, 1<<(c.precision-1))
	analyze(e.coefficients, e.image, c.width, c.height, c.levels)
	if e.blocks == nil {
		e.blocks = &blockEncoder{blockDecoder: newBlockDecoder()}
	}
	for _, block := range blocks {
		if block.passes > 0 {
			subtle.XORBytes(block.data, block.data, e.blocks.encode(block, e.coefficients, c.width))
		}
	}
}

// withoutZeros returns sections of data, each followed by the number of zeros that come next.
func withoutZeros(data []byte) (kept []byte) {
	var shortestRun [4]byte
	for len(data) > 0 {
		end := bytes.Index(data, shortestRun[:])
		if end < 0 {
			end = len(data)
		}
		rest := bytes.TrimLeft(data[end:], "\x00")
		kept = wire.AppendSection(kept, data[:end])
		kept = wire.AppendCount(kept, len(data)-end-len(rest))
		data = rest
	}
	return kept
}

// expand undoes withoutZeros into e.stream, up to a limit.
func (e *Encoder) expand(kept []byte, limit int) error {
	r := wire.NewReader(kept)
	e.stream = e.stream[:0]
	for r.Len() > 0 {
		e.stream = append(e.stream, r.Section()...)
		e.stream = append(e.stream, make([]byte, r.Count(limit-len(e.stream)))...)
	}
	return r.Err()
}
