//go:build !reader

package main

// #include "../filter/plugin/calls.h"
import "C"

import (
	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/filter"
	"github.com/gridpress/gridpress/internal/pool"
)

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

//export gridpress_go_filter_encode
func gridpress_go_filter_encode(message *C.char, chunk *C.gridpress_chunk) C.gridpress_status {
	return status(message, func() error {
		return encodeChunk(chunk, bytesAt(chunk.data, chunk.size), paramsAt(chunk.params, chunk.param_count))
	})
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
