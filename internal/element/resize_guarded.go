//go:build guardpages

package element

import (
	"os"
	"syscall"
	"unsafe"
)

// Resize, in tests with this tag, puts each working buffer against an unreadable page: behind it, or before it where
// GUARD_BEFORE is set. A kernel that strays then faults. The buffers hold no pointers, and are never given back.
func Resize[T any](buffer []T, n int) []T {
	if n == 0 || cap(buffer) == n {
		return buffer[:n]
	}
	page := os.Getpagesize()
	size := n * int(unsafe.Sizeof(buffer[0]))
	inner := (size + page - 1) / page * page
	memory, err := syscall.Mmap(-1, 0, inner+2*page, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err == nil {
		err = syscall.Mprotect(memory[page:page+inner], syscall.PROT_READ|syscall.PROT_WRITE)
	}
	if err != nil {
		panic(err)
	}
	if os.Getenv("GUARD_BEFORE") != "" {
		inner = size
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&memory[page+inner-size])), n)
}
