//go:build unix

package main

// #include "loader/posix/memory_limits.h"
import "C"

import "errors"

// heapArena is the step in which the runtime reserves address space.
const heapArena = 64 << 20

// checkHeapCanReach fails if the process's limits would stop the heap from growing to so many bytes.
func checkHeapCanReach(bytes int64) error {
	if !C.memory_is_limited() {
		return nil
	}
	growth := bytes - mappedBytes()
	if growth <= 0 {
		return nil
	}
	var message [C.GRIDPRESS_MESSAGE_SIZE]C.char
	if !C.has_memory_for(C.size_t(growth+heapArena), C.size_t(growth+smallJob), &message[0]) {
		return errors.New(C.GoString(&message[0]))
	}
	return nil
}
