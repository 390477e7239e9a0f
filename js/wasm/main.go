//go:build wasip1

// Wasm is the decoder as a WebAssembly module, which ../src/decoder.ts calls.
//
// A call has two steps. The host asks for room with [input] and copies a stream there. It then calls [decodeValues] or
// [decodeChunk], and reads the [result] at the address that they return.
package main

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/filter"
)

// maxBytes leaves room for the stream and the working memory in WebAssembly's 4 GiB.
const maxBytes = 1 << 30

// result has only float64 fields, so that the host can view it as one Float64Array.
type result struct {
	failed        float64 // 1 if the output is an error's text
	address, size float64 // of the output
	elementType   float64 // numbered as in docs/format.md
	rank          float64
	shape         [gridpress.MaxRank]float64
}

// These stay referenced between calls, so that the garbage collector leaves them to the host.
var (
	stored []byte
	output []byte
	latest result
)

// input returns the address of room for a stream of that size.
//
//go:wasmexport input
func input(size uint32) unsafe.Pointer {
	stored = resized(stored, int(size))
	return unsafe.Pointer(unsafe.SliceData(stored))
}

// decodeValues gives a stream's values, always little-endian, and their layout.
//
//go:wasmexport decodeValues
func decodeValues() unsafe.Pointer {
	layout, err := gridpress.ReadLayout(stored)
	if err == nil {
		err = reserveOutput(layout.Size())
	}
	if err == nil {
		err = gridpress.DecodeBytes(output, stored, 1)
	}
	if err == nil && layout.BigEndian {
		layout.Type.Swap(output, output)
	}
	return answer(layout, err)
}

// decodeChunk gives the very bytes that the HDF5 filter or the numcodecs codec was given.
//
//go:wasmexport decodeChunk
func decodeChunk() unsafe.Pointer {
	size, err := filter.DecodedSize(stored, nil)
	if err == nil {
		err = reserveOutput(size)
	}
	if err == nil {
		err = filter.Decode(output, stored)
	}
	return answer(gridpress.Layout{}, err)
}

func reserveOutput(size int) error {
	if size > maxBytes {
		return fmt.Errorf("the array has %d bytes, but the limit in WebAssembly is %d", size, maxBytes)
	}
	output = resized(output, size)
	return nil
}

func resized(buffer []byte, size int) []byte {
	return slices.Grow(buffer[:0], size)[:size]
}

func answer(layout gridpress.Layout, err error) unsafe.Pointer {
	latest = result{elementType: float64(layout.Type), rank: float64(len(layout.Shape))}
	for axis, length := range layout.Shape {
		latest.shape[axis] = float64(length)
	}
	if err != nil {
		latest.failed = 1
		output = append(output[:0], err.Error()...)
	}
	latest.address = float64(uintptr(unsafe.Pointer(unsafe.SliceData(output))))
	latest.size = float64(len(output))
	return unsafe.Pointer(&latest)
}

func main() {}
