package main

// #include "gridpress/chunks.h"
import "C"

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/filter"
	"github.com/gridpress/gridpress/internal/pool"
	"github.com/gridpress/gridpress/internal/selection"
)

//export gridpress_go_unfiltered_size
func gridpress_go_unfiltered_size(
	message *C.char, stored unsafe.Pointer, size C.size_t, dataSize *C.size_t,
) C.gridpress_status {
	return status(message, func() error {
		decodedSize, err := filter.DecodedSize(bytesAt(stored, size), nil)
		*dataSize = C.size_t(decodedSize)
		return err
	}, unsafe.Pointer(dataSize))
}

//export gridpress_go_unfilter
func gridpress_go_unfilter(
	message *C.char, stored unsafe.Pointer, size C.size_t, data unsafe.Pointer, dataSize C.size_t,
) C.gridpress_status {
	return status(message, func() error { return unfilter(bytesAt(data, dataSize), bytesAt(stored, size)) })
}

// unfilter allows for the buffer that a shuffled chunk passes through.
func unfilter(data, stored []byte) error {
	return withRoom(decodingMemory(len(data), 1)+int64(len(data)), func() error { return filter.Decode(data, stored) })
}

// The columns of gridpress_read_chunks's table.
const (
	sizeColumn = iota
	plainColumn
	originColumn
)

//export gridpress_go_read_chunks
func gridpress_go_read_chunks(
	message *C.char, stored unsafe.Pointer, table *C.size_t, count C.size_t, cLayout *C.gridpress_layout,
	axes *C.gridpress_axis, result unsafe.Pointer, threads C.int,
) C.gridpress_status {
	return status(message, func() error {
		reader, err := newChunkReader(cLayout, axes, result, int(threads))
		if err != nil {
			return err
		}
		size := reader.layout.Size()
		columns := originColumn + len(reader.selection)
		return withRoom(decodingMemory(size, int(threads))+int64(size), func() error {
			offset := 0
			for row := range slices.Chunk(intsAt(table, int(count)*columns), columns) {
				chunk := bytesAt(unsafe.Add(stored, offset), C.size_t(row[sizeColumn]))
				offset += len(chunk)
				origin := row[originColumn:]
				if err := reader.read(chunk, row[plainColumn] != 0, origin); err != nil {
					return fmt.Errorf("the chunk at (%s): %w", joinInts(origin), err)
				}
			}
			return nil
		})
	}, stored, unsafe.Pointer(table), unsafe.Pointer(axes), result)
}

// intsAt views the caller's numbers. On every platform that the library builds for, size_t is as wide as int.
func intsAt(numbers *C.size_t, count int) []int {
	return unsafe.Slice((*int)(unsafe.Pointer(numbers)), count)
}

func joinInts(numbers []int) string {
	texts := make([]string, len(numbers))
	for i, number := range numbers {
		texts[i] = strconv.Itoa(number)
	}
	return strings.Join(texts, ", ")
}

// chunkReader decodes chunks of one layout into a selection's result.
type chunkReader struct {
	layout    gridpress.Layout
	selection selection.Selection
	result    []byte
	threads   int
}

func newChunkReader(
	cLayout *C.gridpress_layout, axes *C.gridpress_axis, result unsafe.Pointer, threads int,
) (chunkReader, error) {
	layout, err := layoutOf(cLayout)
	if err != nil {
		return chunkReader{}, err
	}
	if len(layout.Shape) == 0 {
		return chunkReader{}, fmt.Errorf("%w: a chunk needs at least one axis", gridpress.ErrArgument)
	}
	picked := make(selection.Selection, len(layout.Shape))
	for i, axis := range unsafe.Slice(axes, len(picked)) {
		picked[i] = selection.Axis{Count: int(axis.count), Start: int(axis.start), Step: int(axis.step)}
		if axis.listed != nil {
			picked[i].Listed = intsAt(axis.listed, int(axis.count))
		}
	}
	return chunkReader{layout, picked, bytesAt(result, C.size_t(picked.Len()*layout.Type.Size())), threads}, nil
}

// partlyWanted holds buffers for chunks that cannot be decoded in place.
var partlyWanted pool.Of[[]byte]

func (r chunkReader) read(stored []byte, plain bool, origin []int) error {
	chunk := selection.Chunk{Origin: origin, Shape: r.layout.Shape}
	width := r.layout.Type.Size()
	size := r.layout.Size()
	if plain {
		if len(stored) != size {
			return fmt.Errorf("%w: %d bytes of plain values, not %d", gridpress.ErrArgument, len(stored), size)
		}
		r.selection.Copy(r.result, stored, chunk, width)
		return nil
	}
	if start, ok := r.selection.Run(chunk); ok {
		return r.decode(r.result[start*width:][:size], stored)
	}
	values := partlyWanted.Get()
	defer partlyWanted.Put(values)
	*values = slices.Grow((*values)[:0], size)[:size]
	if err := r.decode(*values, stored); err != nil {
		return err
	}
	r.selection.Copy(r.result, *values, chunk, width)
	return nil
}

func (r chunkReader) decode(values, stored []byte) error {
	stream, err := filter.Stream(stored)
	if err != nil {
		return err
	}
	layout, err := gridpress.ReadLayout(stream)
	if err != nil {
		return err
	}
	if layout.Size() != len(values) {
		return fmt.Errorf("%w: the chunk holds %d bytes, but the dataset's chunks hold %d",
			gridpress.ErrDamaged, layout.Size(), len(values))
	}
	return gridpress.DecodeBytes(values, stream, r.threads)
}
