// Package pngrows decodes the PNG images of GRIB's template 5.41 a row at a time, without ever holding the image.
// It also makes their bytes again. A pixel's channels together are one big-endian integer.
package pngrows

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"

	"github.com/klauspost/compress/flate"
)

const (
	signature  = "\x89PNG\r\n\x1a\n"
	dataChunk  = "IDAT"
	headerAt   = len(signature) + 8 // in the first chunk
	headerSize = 13
)

// channels is the number of channels of each colour type: grey, RGB, grey with alpha, and RGB with alpha.
var channels = map[byte]int{0: 1, 2: 3, 4: 2, 6: 4}

// HeadSize is how much of a file's start PixelBits needs.
const HeadSize = int64(headerAt + headerSize)

// PixelBits returns the width of a pixel, from the start of a file, or more than any pixel has.
func PixelBits(head []byte) int {
	if len(head) < int(HeadSize) || string(head[headerAt-4:headerAt]) != "IHDR" {
		return math.MaxInt
	}
	return pixelBits(head[headerAt:])
}

func pixelBits(header []byte) int { return int(header[8]) * channels[header[9]] }

// shape is what an image's header says.
type shape struct {
	width, height int
	bits          int // of a pixel
	rowSize       int // in bytes, without the number of the row's filter
}

func (s shape) filteredSize() int { return (1 + s.rowSize) * s.height }

// readShape reads the header of an image that must have count pixels, and takes deflatedSize bytes at most.
func readShape(header []byte, count, deflatedSize int) (shape, error) {
	width := int(binary.BigEndian.Uint32(header))
	height := int(binary.BigEndian.Uint32(header[4:]))
	depth, colour, interlace := int(header[8]), header[9], header[12]
	bits := pixelBits(header)
	depthIsPowerOfTwo := depth&(depth-1) == 0
	if bits == 0 || bits > 32 || !depthIsPowerOfTwo || interlace != 0 {
		return shape{}, fmt.Errorf("%w: PNG of colour type %d, depth %d and interlace method %d",
			errors.ErrUnsupported, colour, depth, interlace)
	}
	if uint64(width)*uint64(height) != uint64(count) {
		return shape{}, fmt.Errorf("a PNG image of %d x %d for %d values", width, height, count)
	}
	const bestDeflateRatio = 1032
	rowSize := (width*bits + 7) / 8
	if rowSize*height > bestDeflateRatio*deflatedSize {
		return shape{}, errors.New("the PNG data is cut short")
	}
	return shape{width, height, bits, rowSize}, nil
}

// Decode hands each row of an image of count pixels to emit, with its number of pixels and their width in bits.
func Decode(src []byte, count int, emit func(row []byte, pixels, bits int)) error {
	f, err := readChunks(src)
	if err != nil {
		return err
	}
	s, err := readShape(f.header, count, len(f.deflated))
	if err != nil {
		return err
	}
	// The chunks' checksums cover the data, so zlib's header and slower checksum are passed over.
	inflater := flate.NewReader(bytes.NewReader(f.deflated[2:]))
	// Each row starts with the number of its filter.
	row, above := make([]byte, 1+s.rowSize), make([]byte, 1+s.rowSize)
	for y := range s.height {
		if _, err := io.ReadFull(inflater, row); err != nil {
			return fmt.Errorf("row %d of the PNG image: %w", y, err)
		}
		if !unfilter(row[0], row[1:], above[1:], (s.bits+7)/8) {
			return fmt.Errorf("row %d of the PNG image has filter %d", y, row[0])
		}
		emit(row[1:], s.width, s.bits)
		row, above = above, row
	}
	return nil
}

// file is a PNG file taken apart.
type file struct {
	header        []byte
	deflated      []byte   // the data chunks, joined
	chunkSizes    []uint32 // of the data chunks
	before, after []byte   // all that comes before the first data chunk, and after the last
}

func readChunks(src []byte) (file, error) {
	rest, found := bytes.CutPrefix(src, []byte(signature))
	if !found {
		return file{}, errors.New("no PNG signature")
	}
	f := file{deflated: make([]byte, 0, len(rest))}
	// A chunk is its length, its type, its data and a checksum; all but the data take four bytes.
	const emptyChunkSize = 12
	for len(rest) >= emptyChunkSize && string(rest[4:8]) != "IEND" {
		end := 8 + int(binary.BigEndian.Uint32(rest))
		if end+4 > len(rest) || crc32.ChecksumIEEE(rest[4:end]) != binary.BigEndian.Uint32(rest[end:]) {
			return file{}, fmt.Errorf("the PNG chunk %q is cut short or fails its checksum", rest[4:8])
		}
		switch string(rest[4:8]) {
		case "IHDR":
			if f.header == nil {
				f.header = rest[8:end]
			}
		case dataChunk:
			if f.before == nil {
				f.before = src[:len(src)-len(rest)]
			}
			f.deflated = append(f.deflated, rest[8:end]...)
			f.chunkSizes = append(f.chunkSizes, uint32(end-8))
			f.after = rest[end+4:]
		}
		rest = rest[end+4:]
	}
	if len(f.header) != headerSize || len(f.deflated) < 2 {
		return file{}, errors.New("the PNG image lacks its header or data")
	}
	return f, nil
}
