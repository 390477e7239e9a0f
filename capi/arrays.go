//go:build !reader

package main

// #include "gridpress.h"
import "C"

import (
	"unsafe"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/internal/chunking"
)

//export gridpress_go_max_encoded_size
func gridpress_go_max_encoded_size(
	message *C.char, cLayout *C.gridpress_layout, cOptions *C.gridpress_options, capacity *C.size_t,
) C.gridpress_status {
	return status(message, func() error {
		layout, err := layoutOf(cLayout)
		if err != nil {
			return err
		}
		options, err := optionsOf(cOptions)
		if err != nil {
			return err
		}
		*capacity = C.size_t(gridpress.MaxEncodedSize(layout, options))
		return nil
	}, unsafe.Pointer(capacity))
}

// encodeInto has encode write to the caller's buffer, with the caller's options, and sets size.
func encodeInto(stream unsafe.Pointer, capacity C.size_t, size *C.size_t, cOptions *C.gridpress_options,
	encode func(dst []byte, options gridpress.Options) ([]byte, error),
) error {
	options, err := optionsOf(cOptions)
	if err != nil {
		return err
	}
	buffer := bytesAt(stream, capacity)
	blob, err := encode(buffer[:0], options)
	if err != nil {
		return err
	}
	return putAppended(size, buffer, blob)
}

//export gridpress_go_encode
func gridpress_go_encode(
	message *C.char, data unsafe.Pointer, cLayout *C.gridpress_layout, cOptions *C.gridpress_options,
	stream unsafe.Pointer, capacity C.size_t, size *C.size_t,
) C.gridpress_status {
	return status(message, func() error {
		array, layout, err := arrayAt(data, cLayout)
		if err != nil {
			return err
		}
		encode := func(dst []byte, options gridpress.Options) (blob []byte, err error) {
			err = withRoom(encodingMemory(layout, options), func() error {
				blob, err = gridpress.AppendEncodeBytes(dst, array, layout, options)
				return err
			})
			return blob, err
		}
		return encodeInto(stream, capacity, size, cOptions, encode)
	}, unsafe.Pointer(size))
}

//export gridpress_go_inspect
func gridpress_go_inspect(message *C.char, stream unsafe.Pointer, size C.size_t, json **C.char) C.gridpress_status {
	return status(message, func() error {
		info, err := gridpress.Inspect(bytesAt(stream, size))
		if err != nil {
			return err
		}
		return putJSON(json, info)
	})
}

//export gridpress_go_detect_lattice
func gridpress_go_detect_lattice(
	message *C.char, data unsafe.Pointer, cLayout *C.gridpress_layout, step, offset *C.double,
) C.gridpress_status {
	return status(message, func() error {
		array, layout, err := arrayAt(data, cLayout)
		if err != nil {
			return err
		}
		return withRoom(encodingMemory(layout, gridpress.Options{}), func() error {
			if layout.BigEndian {
				swapped := make([]byte, len(array))
				layout.Type.Swap(swapped, array)
				array = swapped
			}
			lattice, found := gridpress.DetectLatticeBytes(array, layout.Type)
			if !found {
				lattice = gridpress.Lattice{}
			}
			*step = C.double(lattice.Step)
			*offset = C.double(lattice.Offset)
			return nil
		})
	}, unsafe.Pointer(step), unsafe.Pointer(offset))
}

//export gridpress_go_choose_chunks
func gridpress_go_choose_chunks(
	message *C.char, cLayout *C.gridpress_layout, unlimited *C.bool, cOptions *C.gridpress_options, chunk *C.size_t,
) C.gridpress_status {
	return status(message, func() error {
		layout, err := unboundedLayoutOf(cLayout)
		if err != nil {
			return err
		}
		options, err := optionsOf(cOptions)
		if err != nil {
			return err
		}
		var grows []bool
		if unlimited != nil {
			grows = unsafe.Slice((*bool)(unlimited), len(layout.Shape))
		}
		lengths := unsafe.Slice(chunk, len(layout.Shape))
		for axis, length := range chunking.Shape(layout.Shape, grows, options.Level) {
			lengths[axis] = C.size_t(length)
		}
		return nil
	}, unsafe.Pointer(chunk))
}
