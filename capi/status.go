package main

/*
#cgo CFLAGS: -I${SRCDIR}/../include
#include "gridpress.h"
#include "loader/message.h"
*/
import "C"

import (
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
	defer noteActivity()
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

// fail writes an error's text to the caller's buffer, cut short if need be, and returns its status.
func fail(message *C.char, err error) C.gridpress_status {
	buffer := unsafe.Slice((*byte)(unsafe.Pointer(message)), C.GRIDPRESS_MESSAGE_SIZE)
	length := copy(buffer[:len(buffer)-1], err.Error())
	buffer[length] = 0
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
