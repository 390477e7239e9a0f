package pngrows

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/klauspost/compress/flate"

	"github.com/gridpress/gridpress/grib2/internal/choices"
	"github.com/gridpress/gridpress/grib2/internal/pack"
	"github.com/gridpress/gridpress/internal/restore/deflate"
)

// The kinds of choice.
const (
	chooseFilter    = iota // of a row
	chooseChunkSize        // of a data chunk
)

// Encoder holds the scratch memory of Encode. The zero value is ready for use.
type Encoder struct {
	filtered, stream []byte
	row, above       []byte
	integers         []uint32
}

// Encode writes an image of count pixels, which read gives in order. The log keeps every chunk but those of data.
func (e *Encoder) Encode(out *pack.Writer, log *choices.Log, count int, read func([]uint32)) error {
	var source file
	if log.Recording() {
		var err error
		source, err = readChunks(log.Source)
		if err != nil {
			return err
		}
	}
	before := log.Keep(source.before)
	after := log.Keep(source.after)
	if len(before) < headerAt+headerSize {
		return errors.New("the PNG image lacks its header")
	}
	shape, err := readShape(before[headerAt:], count, out.Room())
	if err != nil {
		return err
	}

	var settings deflate.Settings
	if log.Recording() {
		settings, err = e.inflate(source.deflated, shape)
	}
	if err != nil {
		return err
	}
	kept := log.Keep(append(
		[]byte{settings.Level, settings.WindowBits, settings.MemoryLevel, byte(settings.Strategy)},
		source.deflated[:min(len(source.deflated), 2)]...))
	if len(kept) != 6 {
		return errors.New("the settings of the PNG image's deflater are missing")
	}
	settings = deflate.Settings{Level: kept[0], WindowBits: kept[1], MemoryLevel: kept[2]}
	settings.Strategy = deflate.Strategy(kept[3])
	if err := settings.Validate(); err != nil {
		return err
	}
	if err := e.filterRows(log, shape, read); err != nil {
		return err
	}
	stream := source.deflated // which the settings are taken to give
	if !log.Recording() {
		e.stream = deflate.Append(e.stream[:0], e.filtered, settings)
		stream = e.stream
		copy(stream, kept[4:]) // libpng names a smaller window than it used where the image is small
	}
	out.Bytes(before)
	writeData(out, log, stream, source.chunkSizes)
	out.Bytes(after)
	return nil
}

// inflate puts the source's rows in e.filtered, and returns the settings with which zlib makes the stream of them.
func (e *Encoder) inflate(stream []byte, s shape) (deflate.Settings, error) {
	e.filtered = slices.Grow(e.filtered[:0], s.filteredSize())[:s.filteredSize()]
	if _, err := io.ReadFull(flate.NewReader(bytes.NewReader(stream[2:])), e.filtered); err != nil {
		return deflate.Settings{}, err
	}
	// Settings that agree on this much hardly ever differ later, and the caller compares the whole.
	const enough = 48 << 10
	e.stream = append(e.stream[:0], stream[:min(len(stream), enough)]...)
	for _, settings := range likelySettings(stream[0], stream[1]) {
		binary.BigEndian.PutUint16(e.stream, settings.Header())
		if deflate.Begins(e.stream, e.filtered, settings) {
			return settings, nil
		}
	}
	return deflate.Settings{}, fmt.Errorf("%w: a PNG image that zlib did not deflate", errors.ErrUnsupported)
}

// likelySettings returns those that agree with a stream's header, libpng's first.
func likelySettings(method, flags byte) (all []deflate.Settings) {
	levels := [4][]uint8{{1, 0}, {5, 4, 3, 2}, {6}, {9, 8, 7}}[flags>>6]
	strategies := []deflate.Strategy{deflate.Filtered, deflate.Default}
	if flags>>6 == 0 {
		strategies = []deflate.Strategy{deflate.Default, deflate.RunLength, deflate.HuffmanOnly}
	}
	for _, windowBits := range slices.Compact([]uint8{15, min(max(8+method>>4, 9), 15)}) {
		for _, memoryLevel := range []uint8{8, 9} {
			for _, level := range levels {
				for _, strategy := range strategies {
					all = append(all, deflate.Settings{
						Level: level, WindowBits: windowBits, MemoryLevel: memoryLevel, Strategy: strategy,
					})
				}
			}
		}
	}
	return all
}

// filterRows fills e.filtered. In a recording that holds the source's rows already, and only their filters are noted.
func (e *Encoder) filterRows(log *choices.Log, s shape, read func([]uint32)) error {
	e.filtered = slices.Grow(e.filtered[:0], s.filteredSize())[:s.filteredSize()]
	e.above = append(e.above[:0], make([]byte, s.rowSize)...)
	var method uint32
	for dst := range slices.Chunk(e.filtered, 1+s.rowSize) {
		method = log.Lists[chooseFilter].Choose(method, uint32(dst[0]))
		if method > filterPaeth {
			return fmt.Errorf("a row of the PNG image has filter %d", method)
		}
		if log.Recording() {
			continue
		}
		e.packRow(s, read)
		dst[0] = byte(method)
		filter(dst[0], dst[1:], e.row, e.above, (s.bits+7)/8)
		e.row, e.above = e.above, e.row
	}
	return nil
}

func (e *Encoder) packRow(s shape, read func([]uint32)) {
	const batch = 2048 // pixels, which stay in the first-level cache
	e.integers = slices.Grow(e.integers[:0], batch)
	row := pack.NewWriter(e.row[:0], s.rowSize)
	for left := s.width; left > 0; left -= batch {
		integers := e.integers[:min(left, batch)]
		read(integers)
		row.Fixed(integers, s.bits)
	}
	e.row = row.Finish()
}

// writeData cuts the stream into chunks, each of which is expected to be as long as the one before.
func writeData(out *pack.Writer, log *choices.Log, stream []byte, sourceSizes []uint32) {
	size := uint32(8192) // libpng's
	for i := 0; len(stream) > 0 && !out.Overflowed(); i++ {
		var actual uint32
		if log.Recording() {
			actual = sourceSizes[i]
		}
		left := uint32(len(stream))
		size = min(log.Lists[chooseChunkSize].Choose(min(size, left), actual), left)
		out.Put(uint64(size), 32)
		out.Bytes([]byte(dataChunk))
		out.Bytes(stream[:size])
		out.Put(uint64(crc32.Update(crc32.ChecksumIEEE([]byte(dataChunk)), crc32.IEEETable, stream[:size])), 32)
		stream = stream[size:]
	}
}
