package main

// #include "../filter/plugin/calls.h"
import "C"

import (
	"fmt"
	"unsafe"

	"github.com/gridpress/gridpress/filter"
)

func paramsAt(params *C.uint, count C.size_t) []uint32 {
	return unsafe.Slice((*uint32)(params), count)
}

// allocate gets the result's buffer from HDF5, which will own it.
func allocate(chunk *C.gridpress_chunk, size int) ([]byte, error) {
	if !C.gridpress_allocate_result(chunk, C.size_t(size)) {
		return nil, fmt.Errorf("no memory for a chunk of %d bytes", size)
	}
	return bytesAt(chunk.result, chunk.result_size), nil
}

//export gridpress_go_filter_decode
func gridpress_go_filter_decode(message *C.char, chunk *C.gridpress_chunk) C.gridpress_status {
	return status(message, func() error {
		stored := bytesAt(chunk.data, chunk.size)
		size, err := filter.DecodedSize(stored, paramsAt(chunk.params, chunk.param_count))
		if err != nil {
			return err
		}
		result, err := allocate(chunk, size)
		if err != nil {
			return err
		}
		return unfilter(result, stored)
	})
}
