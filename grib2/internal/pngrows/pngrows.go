// Package pngrows decodes the PNG images of GRIB's template 5.41 a row at a time, without ever holding the image.
// A pixel's channels together are one big-endian integer.
package pngrows

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/flate"
)

const signature = "\x89PNG\r\n\x1a\n"

// channels is the number of channels of each colour type: grey, RGB, grey with alpha, and RGB with alpha.
var channels = map[byte]int{0: 1, 2: 3, 4: 2, 6: 4}

// Decode hands each row of an image of count pixels to emit, with its number of pixels and their width in bits.
func Decode(src []byte, count int, emit func(row []byte, pixels, bits int)) error {
	header, deflated, err := readChunks(src)
	if err != nil {
		return err
	}
	width := int(binary.BigEndian.Uint32(header))
	height := int(binary.BigEndian.Uint32(header[4:]))
	depth, colour, interlace := int(header[8]), header[9], header[12]
	bits := depth * channels[colour]
	depthIsPowerOfTwo := depth&(depth-1) == 0
	if bits == 0 || bits > 32 || !depthIsPowerOfTwo || interlace != 0 {
		return fmt.Errorf("%w: PNG of colour type %d, depth %d and interlace method %d",
			errors.ErrUnsupported, colour, depth, interlace)
	}
	if uint64(width)*uint64(height) != uint64(count) {
		return fmt.Errorf("a PNG image of %d x %d for %d values", width, height, count)
	}
	const bestDeflateRatio = 1032
	size := (width*bits + 7) / 8
	if size*height > bestDeflateRatio*len(deflated) {
		return errors.New("the PNG data is cut short")
	}
	// The chunks' checksums cover the data, so zlib's header and slower checksum are passed over.
	inflater := flate.NewReader(bytes.NewReader(deflated[2:]))
	// Each row starts with the number of its filter.
	row, above := make([]byte, 1+size), make([]byte, 1+size)
	for y := range height {
		if _, err := io.ReadFull(inflater, row); err != nil {
			return fmt.Errorf("row %d of the PNG image: %w", y, err)
		}
		if !unfilter(row[0], row[1:], above[1:], (bits+7)/8) {
			return fmt.Errorf("row %d of the PNG image has filter %d", y, row[0])
		}
		emit(row[1:], width, bits)
		row, above = above, row
	}
	return nil
}

// readChunks returns the image header and the joined data chunks.
func readChunks(src []byte) (header, data []byte, err error) {
	src, found := bytes.CutPrefix(src, []byte(signature))
	if !found {
		return nil, nil, errors.New("no PNG signature")
	}
	data = make([]byte, 0, len(src))
	// A chunk is its length, its type, its data and a checksum; all but the data take four bytes.
	const emptyChunkSize, headerSize = 12, 13
	for len(src) >= emptyChunkSize && string(src[4:8]) != "IEND" {
		end := 8 + int(binary.BigEndian.Uint32(src))
		if end+4 > len(src) || crc32.ChecksumIEEE(src[4:end]) != binary.BigEndian.Uint32(src[end:]) {
			return nil, nil, fmt.Errorf("the PNG chunk %q is cut short or fails its checksum", src[4:8])
		}
		switch string(src[4:8]) {
		case "IHDR":
			header = src[8:end]
		case "IDAT":
			data = append(data, src[8:end]...)
		}
		src = src[end+4:]
	}
	if len(header) != headerSize || len(data) < 2 {
		return nil, nil, errors.New("the PNG image lacks its header or data")
	}
	return header, data, nil
}
