package main

// #include "gridpress.h"
import "C"

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"unsafe"

	"github.com/gridpress/gridpress"
)

// layoutOf converts the layout of an array that fits one stream.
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
		return gridpress.Layout{},
			fmt.Errorf("%w: a layout of type %d and rank %d", gridpress.ErrArgument, from._type, from.rank)
	}
	return gridpress.Layout{
		Type:      gridpress.Type(from._type),
		BigEndian: from.big_endian != 0,
		Shape:     ints(from.shape[:from.rank]),
	}, nil
}

// putLayout is the inverse of layoutOf.
func putLayout(to *C.gridpress_layout, layout gridpress.Layout) {
	*to = C.gridpress_layout{_type: C.gridpress_type(layout.Type), rank: C.int(len(layout.Shape))}
	if layout.BigEndian {
		to.big_endian = 1
	}
	for axis, length := range layout.Shape {
		to.shape[axis] = C.size_t(length)
	}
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

// optionsOf converts and checks the caller's options. A null pointer stands for the defaults.
func optionsOf(from *C.gridpress_options) (gridpress.Options, error) {
	if from == nil {
		return gridpress.Options{}, nil
	}
	options := gridpress.Options{
		Require: C.GoString(from.require),
		Model:   gridpress.Model(C.GoString(from.model)),
		Coder:   gridpress.Coder(C.GoString(from.coder)),
		Threads: int(from.threads),
	}
	if from.level != nil {
		if err := options.Level.UnmarshalText([]byte(C.GoString(from.level))); err != nil {
			return options, asArgumentError(err)
		}
	}
	if from.checksum != nil {
		if err := options.Checksum.UnmarshalText([]byte(C.GoString(from.checksum))); err != nil {
			return options, asArgumentError(err)
		}
	}
	return options, options.Validate()
}

func asArgumentError(err error) error {
	if errors.Is(err, gridpress.ErrArgument) {
		return err
	}
	return fmt.Errorf("%w: %w", gridpress.ErrArgument, err)
}

// ints converts lengths or numbers from C's types.
func ints[T ~int32 | ~uint32 | ~uint64](values []T) []int {
	converted := make([]int, len(values))
	for i, value := range values {
		converted[i] = int(value)
	}
	return converted
}

// bytesAt views the caller's memory. A null pointer holds nothing, whatever size is claimed.
func bytesAt(pointer unsafe.Pointer, size C.size_t) []byte {
	if pointer == nil {
		return nil
	}
	return unsafe.Slice((*byte)(pointer), size)
}

// putAppended gives the size of what was appended to buffer[:0], and makes sure that it is in
// the caller's memory: a draft that outgrew the buffer moves the result elsewhere.
func putAppended(size *C.size_t, buffer, appended []byte) error {
	if len(appended) > len(buffer) {
		return fmt.Errorf("%w: the result takes %d bytes, but the buffer holds %d",
			gridpress.ErrArgument, len(appended), len(buffer))
	}
	if unsafe.SliceData(appended) != unsafe.SliceData(buffer) {
		copy(buffer, appended)
	}
	*size = C.size_t(len(appended))
	return nil
}

// putJSON returns a value as text that the caller releases with gridpress_free.
func putJSON(text **C.char, value any) error {
	if text == nil {
		return errNull
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	*text = C.CString(string(encoded))
	return nil
}
