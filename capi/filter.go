package main

// #include "../filter/plugin/calls.h"
import "C"

import (
	"unsafe"

	"github.com/gridpress/gridpress/filter"
)

func paramsAt(params *C.uint, count C.size_t) []uint32 {
	return unsafe.Slice((*uint32)(params), count)
}

func ints[T ~int32 | ~uint32 | ~uint64](values []T) []int {
	converted := make([]int, len(values))
	for i, value := range values {
		converted[i] = int(value)
	}
	return converted
}

//export gridpress_go_filter_derive
func gridpress_go_filter_derive(message *C.char, dataset *C.gridpress_dataset, params *C.uint, count *C.size_t) C.gridpress_status {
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

//export gridpress_go_filter_capacity
func gridpress_go_filter_capacity(message *C.char, chunk *C.gridpress_chunk, capacity *C.size_t) C.gridpress_status {
	return status(message, func() (err error) {
		var size int
		params := paramsAt(chunk.params, chunk.param_count)
		if chunk.decoding != 0 {
			size, err = filter.DecodedSize(bytesAt(chunk.data, chunk.size), params)
		} else {
			size, err = filter.MaxEncodedSize(params, int(chunk.size))
		}
		*capacity = C.size_t(size)
		return err
	})
}

//export gridpress_go_filter_run
func gridpress_go_filter_run(message *C.char, chunk *C.gridpress_chunk, out unsafe.Pointer, capacity C.size_t, size *C.size_t) C.gridpress_status {
	return status(message, func() error {
		from, to := bytesAt(chunk.data, chunk.size), bytesAt(out, capacity)
		if chunk.decoding != 0 {
			*size = capacity
			return filter.Decode(to, from)
		}
		stored, err := filter.AppendEncode(to[:0], from, paramsAt(chunk.params, chunk.param_count))
		if err != nil {
			return err
		}
		return putAppended(size, to, stored)
	})
}
