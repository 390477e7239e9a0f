package main

// #include "gridpress.h"
import "C"

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/gridpress/gridpress"
)

//export gridpress_go_read_layout
func gridpress_go_read_layout(
	message *C.char, stream unsafe.Pointer, size C.size_t, cLayout *C.gridpress_layout, dataSize *C.size_t,
) C.gridpress_status {
	return status(message, func() error {
		layout, err := gridpress.ReadLayout(bytesAt(stream, size))
		if err != nil {
			return err
		}
		putLayout(cLayout, layout)
		if dataSize != nil {
			*dataSize = C.size_t(layout.Size())
		}
		return nil
	}, unsafe.Pointer(cLayout))
}

func decode(array, stream []byte, threads int) error {
	return withRoom(decodingMemory(len(array), threads), func() error {
		return gridpress.DecodeBytes(array, stream, threads)
	})
}

//export gridpress_go_decode
func gridpress_go_decode(
	message *C.char, stream unsafe.Pointer, size C.size_t, data unsafe.Pointer, dataSize C.size_t, threads C.int,
) C.gridpress_status {
	return status(message, func() error {
		return decode(bytesAt(data, dataSize), bytesAt(stream, size), int(threads))
	})
}

//export gridpress_go_decode_as
func gridpress_go_decode_as(
	message *C.char, stream unsafe.Pointer, size C.size_t, data unsafe.Pointer, cLayout *C.gridpress_layout,
	threads C.int,
) C.gridpress_status {
	return status(message, func() error {
		array, wanted, err := arrayAt(data, cLayout)
		if err != nil {
			return err
		}
		found, err := gridpress.ReadLayout(bytesAt(stream, size))
		if err != nil {
			return err
		}
		if !sameLayout(found, wanted) {
			return errOtherLayout
		}
		return decode(array, bytesAt(stream, size), int(threads))
	})
}

func sameLayout(a, b gridpress.Layout) bool {
	return a.Type == b.Type && a.BigEndian == b.BigEndian && slices.Equal(a.Shape, b.Shape)
}

// errOtherLayout is made once, because Python guesses each small stream's layout and often has to be told no.
var errOtherLayout = fmt.Errorf("%w: the stream has another type, byte order or shape", gridpress.ErrArgument)
