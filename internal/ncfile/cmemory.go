package ncfile

// #include <stdlib.h>
import "C"

import (
	"bytes"
	"unsafe"
)

// The libraries hand over, and take, addresses of C memory inside the bytes of values.

func pointerTo(address uint64) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&address)) }

func stringAt(address uint64) string { return C.GoString((*C.char)(pointerTo(address))) }

func bytesAt(address uint64, size int) []byte { return unsafe.Slice((*byte)(pointerTo(address)), size) }

func allocate(data []byte) uint64 { return uint64(uintptr(C.CBytes(data))) }

func free(address uint64) { C.free(pointerTo(address)) }

// cString returns the text that a library wrote into a buffer, which ends at the first NUL.
func cString(buffer []byte) string {
	before, _, _ := bytes.Cut(buffer, []byte{0})
	return string(before)
}
