package main

// #include "gridpress.h"
import "C"

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/internal/chunking"
)

func layoutOf(from *C.gridpress_layout) (gridpress.Layout, error) {
	layout, err := unboundedLayoutOf(from)
	if err != nil {
		return layout, err
	}
	return layout, layout.Validate()
}

// unboundedLayoutOf also takes an array that is too large for one stream.
func unboundedLayoutOf(from *C.gridpress_layout) (gridpress.Layout, error) {
	if from == nil {
		return gridpress.Layout{}, errNull
	}
	if from.rank < 0 || from.rank > C.GRIDPRESS_MAX_RANK || from._type > math.MaxUint8 {
		return gridpress.Layout{}, fmt.Errorf("%w: a layout of type %d and rank %d", gridpress.ErrArgument, from._type, from.rank)
	}
	return gridpress.Layout{
		Type:      gridpress.Type(from._type),
		BigEndian: from.big_endian != 0,
		Shape:     ints(from.shape[:from.rank]),
	}, nil
}

// arrayAt views the caller's array.
func arrayAt(data unsafe.Pointer, from *C.gridpress_layout) ([]byte, gridpress.Layout, error) {
	layout, err := layoutOf(from)
	if err != nil {
		return nil, layout, err
	}
	if data == nil && layout.Size() > 0 {
		return nil, layout, errNull
	}
	return bytesAt(data, C.size_t(layout.Size())), layout, nil
}

func optionsOf(from *C.gridpress_options) (options gridpress.Options, err error) {
	if from == nil {
		return options, nil
	}
	options.Require = C.GoString(from.require)
	options.Model = gridpress.Model(C.GoString(from.model))
	options.Coder = gridpress.Coder(C.GoString(from.coder))
	options.Threads = int(from.threads)
	if from.level != nil {
		err = options.Level.UnmarshalText([]byte(C.GoString(from.level)))
	}
	if from.checksum != nil && err == nil {
		err = options.Checksum.UnmarshalText([]byte(C.GoString(from.checksum)))
	}
	if err != nil && !errors.Is(err, gridpress.ErrArgument) {
		err = fmt.Errorf("%w: %w", gridpress.ErrArgument, err)
	}
	if err != nil {
		return options, err
	}
	return options, options.Validate()
}

//export gridpress_go_max_encoded_size
func gridpress_go_max_encoded_size(message *C.char, cLayout *C.gridpress_layout, cOptions *C.gridpress_options, capacity *C.size_t) C.gridpress_status {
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
func gridpress_go_encode(message *C.char, data unsafe.Pointer, cLayout *C.gridpress_layout, cOptions *C.gridpress_options,
	stream unsafe.Pointer, capacity C.size_t, size *C.size_t,
) C.gridpress_status {
	return status(message, func() error {
		array, layout, err := arrayAt(data, cLayout)
		if err != nil {
			return err
		}
		return encodeInto(stream, capacity, size, cOptions, func(dst []byte, options gridpress.Options) ([]byte, error) {
			return gridpress.AppendEncodeBytes(dst, array, layout, options)
		})
	}, unsafe.Pointer(size))
}

//export gridpress_go_read_layout
func gridpress_go_read_layout(message *C.char, stream unsafe.Pointer, size C.size_t, cLayout *C.gridpress_layout, dataSize *C.size_t) C.gridpress_status {
	return status(message, func() error {
		layout, err := gridpress.ReadLayout(bytesAt(stream, size))
		if err != nil {
			return err
		}
		*cLayout = C.gridpress_layout{_type: C.gridpress_type(layout.Type), rank: C.int(len(layout.Shape))}
		if layout.BigEndian {
			cLayout.big_endian = 1
		}
		for i, length := range layout.Shape {
			cLayout.shape[i] = C.size_t(length)
		}
		if dataSize != nil {
			*dataSize = C.size_t(layout.Size())
		}
		return nil
	}, unsafe.Pointer(cLayout))
}

//export gridpress_go_decode
func gridpress_go_decode(message *C.char, stream unsafe.Pointer, size C.size_t, data unsafe.Pointer, dataSize C.size_t, threads C.int) C.gridpress_status {
	return status(message, func() error {
		return gridpress.DecodeBytes(bytesAt(data, dataSize), bytesAt(stream, size), int(threads))
	})
}

//export gridpress_go_decode_as
func gridpress_go_decode_as(message *C.char, stream unsafe.Pointer, size C.size_t, data unsafe.Pointer, cLayout *C.gridpress_layout, threads C.int) C.gridpress_status {
	return status(message, func() error {
		array, wanted, err := arrayAt(data, cLayout)
		if err != nil {
			return err
		}
		found, err := gridpress.ReadLayout(bytesAt(stream, size))
		if err != nil {
			return err
		}
		if found.Type != wanted.Type || found.BigEndian != wanted.BigEndian || !slices.Equal(found.Shape, wanted.Shape) {
			return errOtherLayout
		}
		return gridpress.DecodeBytes(array, bytesAt(stream, size), int(threads))
	})
}

var errOtherLayout = fmt.Errorf("%w: the stream has another type, byte order or shape", gridpress.ErrArgument)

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
func gridpress_go_detect_lattice(message *C.char, data unsafe.Pointer, cLayout *C.gridpress_layout, step, offset *C.double) C.gridpress_status {
	return status(message, func() error {
		array, layout, err := arrayAt(data, cLayout)
		if err != nil {
			return err
		}
		if layout.BigEndian {
			swapped := make([]byte, len(array))
			layout.Type.Swap(swapped, array)
			array = swapped
		}
		*step, *offset = 0, 0
		if lattice, found := gridpress.DetectLatticeBytes(array, layout.Type); found {
			*step, *offset = C.double(lattice.Step), C.double(lattice.Offset)
		}
		return nil
	}, unsafe.Pointer(step), unsafe.Pointer(offset))
}

//export gridpress_go_choose_chunks
func gridpress_go_choose_chunks(message *C.char, cLayout *C.gridpress_layout, unlimited *C.bool, cOptions *C.gridpress_options, chunk *C.size_t) C.gridpress_status {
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
