package main

// #include "../filter/plugin/calls.h"
import "C"

import (
	"fmt"
	"unsafe"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/filter"
	"github.com/gridpress/gridpress/internal/pool"
)

func paramsAt(params *C.uint, count C.size_t) []uint32 {
	return unsafe.Slice((*uint32)(params), count)
}

//export gridpress_go_filter_derive
func gridpress_go_filter_derive(
	message *C.char, dataset *C.gridpress_dataset, params *C.uint, count *C.size_t,
) C.gridpress_status {
	return status(message, func() error {
		// HDF5 counts all of a filter's parameters, even those that it had no room to copy.
		all := paramsAt(params, filter.MaxParams)
		derived, err := filter.Derive(all[:min(*count, filter.MaxParams)], filter.Dataset{
			Class:     int(dataset.type_class),
			Size:      int(dataset.type_size),
			Signed:    dataset.is_signed != 0,
			BigEndian: dataset.big_endian != 0,
			Chunk:     ints(dataset.chunk[:dataset.rank]),
			Before:    ints(dataset.before[:dataset.before_count]),
		})
		*count = C.size_t(copy(all, derived))
		return err
	})
}

// encoded holds chunks until their size is known. Asking HDF5 for the worst case would put two buffers of a chunk's
// size on the C heap, which is where glibc starts to return pages after every chunk.
var encoded pool.Of[[]byte]

// allocate gets the result's buffer from HDF5, which will own it.
func allocate(chunk *C.gridpress_chunk, size int) ([]byte, error) {
	if !C.gridpress_allocate_result(chunk, C.size_t(size)) {
		return nil, fmt.Errorf("no memory for a chunk of %d bytes", size)
	}
	return bytesAt(chunk.result, chunk.result_size), nil
}

func decodeChunk(chunk *C.gridpress_chunk, stored []byte, params []uint32) error {
	size, err := filter.DecodedSize(stored, params)
	if err != nil {
		return err
	}
	result, err := allocate(chunk, size)
	if err != nil {
		return err
	}
	return unfilter(result, stored)
}

func encodeChunk(chunk *C.gridpress_chunk, values []byte, params []uint32) error {
	stored := encoded.Get()
	defer encoded.Put(stored)
	err := withRoom(filterEncodingMemory(len(values), params), func() (err error) {
		*stored, err = filter.AppendEncode((*stored)[:0], values, params)
		return err
	})
	if err != nil {
		return err
	}
	result, err := allocate(chunk, len(*stored))
	if err != nil {
		return err
	}
	copy(result, *stored)
	return nil
}

// filterEncodingMemory takes a chunk for float32, and allows for a buffer in which it is unshuffled.
func filterEncodingMemory(size int, params []uint32) int64 {
	var options gridpress.Options
	if len(params) > 0 {
		options.Level = gridpress.Level(params[0])
	}
	layout := gridpress.Layout{Type: gridpress.Float32, Shape: []int{size / gridpress.Float32.Size()}}
	return encodingMemory(layout, options) + int64(size)
}

//export gridpress_go_filter_run
func gridpress_go_filter_run(message *C.char, chunk *C.gridpress_chunk) C.gridpress_status {
	return status(message, func() error {
		data := bytesAt(chunk.data, chunk.size)
		params := paramsAt(chunk.params, chunk.param_count)
		if chunk.decoding != 0 {
			return decodeChunk(chunk, data, params)
		}
		return encodeChunk(chunk, data, params)
	})
}
