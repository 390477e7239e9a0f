package main

/*
#cgo CFLAGS: -I${SRCDIR}/../include
#include "gridpress.h"
#include "loader/message.h"
*/
import "C"

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/gridpress/gridpress"
)

// errNull is for a pointer that the caller had to give.
var errNull = fmt.Errorf("%w: a required pointer is null", gridpress.ErrArgument)

// status runs the body of an exported call, and turns its error into a status and a message.
// It first checks the required pointers, because following a null one can kill the host.
func status(message *C.char, body func() error, required ...unsafe.Pointer) (result C.gridpress_status) {
	if slices.Contains(required, nil) {
		return fail(message, errNull)
	}
	defer func() {
		if fault := recover(); fault != nil {
			result = fail(message, fmt.Errorf("internal error: %v", fault))
		}
	}()
	if err := body(); err != nil {
		return fail(message, err)
	}
	return C.GRIDPRESS_OK
}

func fail(message *C.char, err error) C.gridpress_status {
	buffer := unsafe.Slice((*byte)(unsafe.Pointer(message)), C.GRIDPRESS_MESSAGE_SIZE)
	buffer[copy(buffer[:len(buffer)-1], err.Error())] = 0
	switch {
	case errors.Is(err, gridpress.ErrArgument):
		return C.GRIDPRESS_ERROR_ARGUMENT
	case errors.Is(err, gridpress.ErrDamaged):
		return C.GRIDPRESS_ERROR_DAMAGED
	case errors.Is(err, gridpress.ErrUnsupported):
		return C.GRIDPRESS_ERROR_UNSUPPORTED
	default:
		return C.GRIDPRESS_ERROR_OTHER
	}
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
