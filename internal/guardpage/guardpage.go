//go:build unix

// Package guardpage gives tests slices that touch an unreadable page, so that a kernel that strays from them faults.
package guardpage

import (
	"os"
	"syscall"
	"testing"

	"github.com/gridpress/gridpress/internal/element"
)

// AtEnd returns a copy of values whose last byte is followed by a guard page.
func AtEnd[T element.Number](t testing.TB, values []T) []T {
	data := element.AsBytes(values)
	memory := between(t, len(data))
	return place[T](memory[len(memory)-len(data):], data)
}

// AtStart returns a copy of values whose first byte follows a guard page.
func AtStart[T element.Number](t testing.TB, values []T) []T {
	data := element.AsBytes(values)
	return place[T](between(t, len(data))[:len(data)], data)
}

func place[T element.Number](memory, data []byte) []T {
	copy(memory, data)
	return element.View[T](memory)
}

// between returns whole pages, of at least size bytes, with a guard page on either side.
func between(t testing.TB, size int) []byte {
	t.Helper()
	page := os.Getpagesize()
	size = (size/page + 1) * page
	memory, err := syscall.Mmap(-1, 0, size+2*page, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := syscall.Munmap(memory); err != nil {
			t.Error(err)
		}
	})
	inner := memory[page : page+size : page+size]
	if err := syscall.Mprotect(inner, syscall.PROT_READ|syscall.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	return inner
}
